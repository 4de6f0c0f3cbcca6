#pragma once

#include "solver/parametric/chunks.hpp"

namespace qrcuda::parametric {

// Solves one system for many values of some fixed variables. Each scenario gets the root that its
// path from the base case leads to.
class Sweeper {
 public:
  // Solves the base case. Throws InputError if the system is not square, and gpu::Error if a GPU is
  // demanded in vain.
  Sweeper(const System& system, const Names& names, Solver& solver, Request request);

  void solve(const Scenarios& scenarios);

  // A solved row, for another sweeper of the same request; empty while there is none.
  std::vector<double> latest_start() const;
  void add_start(std::span<const double> start);

  // If so, the first scenario that has a regular root will take the base case's place.
  bool lacks_base() const { return !chunks_ && !solves_again_ && batch_.free_size() > 0; }
  int chunk() const { return steps_.pool.chunk(); }
  bool is_on_gpu() const { return steps_.pool.is_on_gpu(); }
  std::int64_t solved_alone() const { return steps_.solved_alone; }
  scenarios::Work work() const { return steps_.work(); }
  const std::vector<std::string>& notes() const { return notes_; }

 private:
  int solve_again(const Scenarios& scenarios);
  bool take_as_base(std::span<const double> values, const Route& route);
  Report search(std::span<const double> inputs, std::vector<double>& values, bool explains);
  void solve_without_base(const Scenarios& scenarios);
  void solve_by_paths(const Scenarios& scenarios);
  std::string spell(std::span<const double> inputs) const;
  void explain_failures(const Scenarios& scenarios);
  void note_kink();

  const Names& names_;
  Study study_;
  const Batch& batch_;
  std::vector<std::string> notes_;
  Steps steps_;
  std::optional<Chunks> chunks_;
  std::vector<double> own_start_;  // If the base case's root is trivial.
  AnchorPointer latest_;
  std::uint64_t searches_in_vain_ = 0;  // Without a base.
  int explained_ = 0;
  bool has_noted_kink_ = false;
  bool solves_again_ = false;  // From the base case for each row, in place of anchors.
};

}  // namespace qrcuda::parametric
