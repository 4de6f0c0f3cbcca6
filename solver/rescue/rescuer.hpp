#pragma once

#include "core/support/function_ref.hpp"
#include "solver/blocks/single_equations.hpp"
#include "solver/rescue/chain.hpp"
#include "solver/roots/trivial.hpp"

namespace qrcuda::rescue {

// How a block came by its root, where there is more to say than that Newton found it.
struct Review {
  std::string method;
  bool is_singular = false;
  bool is_replaced = false;  // Newton's method, or a rescue, found another first.
  Triviality::Kind triviality = Triviality::Kind::None;
  std::vector<Index> trivial_variables;  // By the System's numbers.
};

// Searches for the roots of blocks, within one allowance of effort for a whole solve. Only searches
// in vain are charged to it, so any number of hard blocks can be solved.
class Rescuer {
 public:
  Rescuer(Workspace& work, const Schedule& schedule, BatchPacker& packer, cpu::CpuBackend& cpu,
          Judge& judge);

  // Solves these blocks as one, with a share of what is left of the allowance. On success their
  // values are its root.
  std::optional<Root> solve(std::span<const Index> blocks, double share,
                            bool may_have_left_basin = false);
  // Notes in a failure if the block has a root just beyond its bounds, where IPOPT would accept it.
  void look_beyond_bounds(Failure& failure);
  // Replaces a root that is trivial, or that a leap has led to, if it finds a better one.
  Review review(Index block, bool may_have_left_basin, bool is_singular);
  // Gives a solved block one other root after another, until `visit` returns true or none is found.
  // The visitor must leave the block's inputs as they are.
  void visit_other_roots(Index block, FunctionRef<bool()> visit);

  bool may_try() const;
  void charge(double effort) {
    allowance_ -= effort;
    spent_ += effort;
  }
  // In vain or not, in the units of the option.
  double effort_spent() const;

 private:
  Block pack(std::span<const Index> blocks);
  Vector start_of(const Block& block) const;
  std::optional<Root> leave_trivial_root(Block& block, const Vector& start, const Vector& trivial,
                                         const Triviality& triviality);

  Workspace& work_;
  const Schedule& schedule_;
  BatchPacker& packer_;
  cpu::CpuBackend& cpu_;
  Judge& judge_;
  double allowance_, spent_ = 0;
};

}  // namespace qrcuda::rescue
