#pragma once

#include "solver/parametric/rounds.hpp"

namespace qrcuda::parametric {

// Sends each row of a chunk the cheapest way to the root of its path: one step from the base case,
// into a region that earlier rows have covered, or through rounds of cells.
class Chunks {
 public:
  // The first two must outlive it.
  Chunks(const Study& study, Steps& steps, std::shared_ptr<Anchor> base);

  // Returns the anchor of a late row, if any has one.
  AnchorPointer solve(const Scenarios& scenarios);
  void forget_regions() { atlases_.clear(); }

  OwnPaths paths;

 private:
  bool repays_cells(size_t rows) const;
  bool may_set_out_from_base(const Scenarios& scenarios) const;
  void walk(std::span<const int> rows, const Scenarios& scenarios);
  void solve_in_cells(std::vector<int> rows, const Scenarios& scenarios);
  size_t look_up(Atlas& atlas, std::vector<int>& rows, const Scenarios& scenarios);
  std::vector<int> take_sample(std::vector<int>& rows, const Scenarios& scenarios) const;
  std::vector<Region> survey(std::span<const int> rows, const Scenarios& scenarios);

  const Study& study_;
  const Batch& batch_;
  Steps& steps_;
  std::vector<Atlas> atlases_;  // Each is of rows that those before it have left.
  AnchorPointer last_;
};

}  // namespace qrcuda::parametric
