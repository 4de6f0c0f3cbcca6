#pragma once

#include "kernels/linearization.hpp"
#include "solver/parametric/engine_pool.hpp"
#include "solver/parametric/search_budget.hpp"
#include "solver/solver.hpp"

namespace qrcuda::parametric {

// Solves one system for many values of some fixed variables: in tiles, from the nearest solved
// points, and alone where that fails.
class Sweeper {
 public:
  // Solves the base case. Throws InputError if the system is not square, and gpu::Error if a GPU is
  // demanded in vain.
  Sweeper(const System& system, const Names& names, Solver& solver, Request request);

  void solve(const Scenarios& scenarios);

  // For another sweeper of the same request; null while nothing is solved.
  Start latest_start() const { return study_.starts.latest(); }
  void add_start(std::span<const double> start);

  int chunk() const { return pool_.chunk(); }
  bool is_on_gpu() const { return pool_.is_on_gpu(); }
  std::int64_t solved_alone() const { return solved_alone_; }
  scenarios::Work work() const { return pool_.work() += work_alone_; }
  const std::vector<std::string>& notes() const { return notes_; }

 private:
  // A scenario whose search was shortened, and what that had to work with.
  struct GivenUp {
    Scenarios scenario;
    Start start;
    double effort;
  };

  Start nearest_start(std::span<const double> inputs) const;
  Report solve_from_nearest(std::span<const double> inputs, double effort,
                            std::vector<double>& start);
  Report search(const Scenarios& scenario);
  void solve_alone(const Scenarios& scenario);
  void retry_given_up();
  void solve_together(const Scenarios& scenarios);
  void retry_hard_ones(const Scenarios& scenarios, std::vector<Ending>& endings);
  void choose_pivots();
  void note_kink();
  void note_failure(std::span<const double> inputs, const Report& report);

  const Names& names_;
  Solver& solver_;
  Study study_;
  std::vector<std::string> notes_;
  cpu::CpuBackend cpu_;
  Linearization linear_;        // At the point that was last solved alone...
  bool is_linearized_ = false;  // ...if its Jacobian is defined.
  EnginePool pool_;
  SearchBudget budget_;
  std::vector<GivenUp> given_up_;  // Of the chunk at hand.
  bool has_noted_shortening_ = false;
  bool has_solution_ = false;  // Of the blocks that no input reaches.
  bool may_use_tiles_ = true;
  bool has_noted_kink_ = false;
  std::int64_t solved_alone_ = 0;
  scenarios::Work work_alone_;
  int failures_ = 0;
};

}  // namespace qrcuda::parametric
