#pragma once

#include "kernels/cpu/machine.hpp"
#include "kernels/cpu/tape_cache.hpp"
#include "solver/newton/scalar_newton.hpp"
#include "solver/verdict/verdict.hpp"

namespace qrcuda {

// The fast path for blocks of one equation, which are most of a process model. Those that share a
// form and a slot go through SIMD tiles together: first a direct formula where there is one, then
// damped Newton, and for the few that are left a search for sign changes.
class SingleEquations {
 public:
  enum class Outcome : std::uint8_t { Open, Direct, Iterated, Undefined };
  struct Equation {
    Index form, slot, instance, row, variable, block;
    Outcome outcome = Outcome::Open;
  };
  using Tile = std::span<Equation>;
  // Independent blocks, sorted into tiles. It may be moved, but not copied.
  struct List {
    std::vector<Equation> equations;
    std::vector<Tile> tiles;
    size_t work = 0;  // An estimate.
  };

  SingleEquations(Workspace& work, const Schedule& schedule, cpu::TapeCache& tapes, Judge& judge)
      : work_(work), schedule_(schedule), tapes_(tapes), judge_(judge) {}

  List prepare(std::span<const Index> blocks) const;
  void solve(List& list, Report& report, std::vector<Failure>& failures);
  // Returns whether the block was solved.
  bool try_alone(Index block);
  // Of a solved block, nearest first; its value stays as it is.
  std::vector<double> other_roots(Index block);

 private:
  Equation describe(Index block) const;
  void solve_tile(Tile tile);
  void solve_directly(Tile tile, const codegen::Tape& tape);
  void iterate(Tile tile, bool within_bounds);
  std::vector<double> candidates(Equation& equation, bool within_bounds);
  ScalarNewton::Limits limits_of(const Equation& equation, bool within_bounds) const;
  bool search(Equation& equation, bool within_bounds);
  std::optional<Failure> explain(Equation& equation);
  double residual_at(Equation& equation, double value);
  cpu::Machine& load(Tile tile, const codegen::Tape& tape) const;
  const codegen::Tape& slope_tape(const Equation& equation);

  Workspace& work_;
  const Schedule& schedule_;
  cpu::TapeCache& tapes_;
  Judge& judge_;
};

}  // namespace qrcuda
