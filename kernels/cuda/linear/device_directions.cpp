#include <fmt/core.h>

#include <list>

#include "core/support/module.hpp"
#include "kernels/cuda/linear/batched_qr.hpp"
#include "kernels/cuda/linear/scaled_equations.hpp"

namespace qrcuda::gpu {
namespace {

constexpr int most_refinements = 3;
// A method that has failed so often on a block loses it.
constexpr int most_failures = 3;

std::unique_ptr<DeviceSolver> make_cudss(const SparseBlock& block) {
  if (QRCUDA_HAS_CUDSS == 0) throw Error("this build has no cuDSS");
  void* entry = nullptr;
  try {
    entry = module_symbol("libqrcuda_cudss.so", "qrcuda_new_cudss");
  } catch (const std::runtime_error& error) {
    throw Error(fmt::format("cuDSS cannot be loaded ({})", error.what()));
  }
  return std::unique_ptr<DeviceSolver>(
      reinterpret_cast<decltype(&qrcuda_new_cudss)>(entry)(&block));
}

double backward_error(const ScaledEquations::Measures& m) {
  // A solution so much larger than the right side comes of a pivot that is rounding error.
  if (!(linear::least_pivot_ratio * m[device::LargestSolution] <= m[device::LargestRightSide])) {
    return infinity;
  }
  return m[device::LargestRemainder] /
         (m[device::LargestSolution] + m[device::LargestRightSide] + 1e-300);
}

class Directions : public DeviceDirections {
 public:
  explicit Directions(const Parts& parts)
      : batch_(parts.batch),
        kernels_(parts.kernels, parts.stream),
        sparse_(make_sparse(parts.stream)),
        equations_(parts, kernels_, sparse_.get()),
        chances_(batch_.block_count(), 0) {}

  void set_box(const Box& box) override { equations_.set_box(box); }
  bool has(Index block) const override { return chances_[block] > 0; }

  void assign(const std::vector<Index>& blocks, DeviceLinear method) override {
    tasks_.push_back({blocks, method});
    for (const Index block : blocks) chances_[block] = most_failures;
  }

  void find(Flags& wanted, std::span<Direction> directions, Effort& effort) override {
    attempt(wanted, wanted, directions, effort);
    // A matching that was chosen for earlier values may be what failed.
    Flags again(wanted.size(), 0);
    for (Task& task : tasks_) {
      const Index block = task.blocks.front();
      if (wanted[block] != 0 && task.solver && is_defined(block) &&
          task.solver->forget_analysis()) {
        again[block] = 1;
      }
    }
    if (std::ranges::count(again, 1) > 0) attempt(again, wanted, directions, effort);
  }

  void solve_again(Flags blocks, std::span<const double> right_side, Effort& effort) override {
    equations_.choose(blocks);
    equations_.set_right_side(right_side);
    solve(blocks, effort);
  }

  void blame(Index block, Effort& effort) override {
    const auto task = std::ranges::find_if(
        tasks_, [&](const Task& some) { return std::ranges::binary_search(some.blocks, block); });
    if (!task->solver) return;  // It has been given up, with a note.
    --chances_[block];
    effort.notes.insert(fmt::format("The CPU solved with a Jacobian that was badly solved by {}.",
                                    task->solver->name()));
  }

 private:
  struct Task {
    std::vector<Index> blocks;
    DeviceLinear method;
    std::unique_ptr<DeviceSolver> solver;
  };

  // Clears the flags in `wanted` of the blocks that it solves.
  void attempt(Flags open, Flags& wanted, std::span<Direction> directions, Effort& effort) {
    equations_.choose(open);
    equations_.scale();
    for_tasks(open, effort, [&](Task& task) {
      if (!task.solver) task.solver = make_solver(task);
      if (!task.solver->factor()) open[task.blocks.front()] = 0;
    });
    solve(open, effort);
    for (const Task& task : tasks_) {
      for (const Index block : task.blocks) {
        if (open[block] == 0) continue;
        wanted[block] = 0;
        ++effort.factorizations[std::string(task.solver->name())];
        directions[block] = direction_of(block);
      }
    }
  }

  // Solves and refines, and clears the flags of the blocks whose solutions are poor.
  void solve(Flags& open, Effort& effort) {
    const device::Step& arrays = equations_.arrays();
    for_tasks(open, effort,
              [&](Task& task) { task.solver->solve(arrays.right_side, arrays.solution); });
    equations_.measure();
    Flags inexact = open;
    for (int k = 0; k < most_refinements && keep_inexact(inexact); ++k) {
      for_tasks(inexact, effort,
                [&](Task& task) { task.solver->solve(arrays.remainder, arrays.correction); });
      equations_.choose(inexact);
      equations_.add_correction();
      equations_.measure();
    }
    for (Index block = 0; block < batch_.block_count(); ++block) {
      if (open[block] != 0 && !(has(block) && is_good(block))) open[block] = 0;
    }
  }

  std::unique_ptr<DeviceSolver> make_solver(const Task& task) {
    const Index first = task.blocks.front();
    if (task.method == DeviceLinear::Cudss) return make_cudss(equations_.block(first));
    if (!blas_) blas_ = make_blas(kernels_.stream());
    std::vector<Index> first_rows = task.blocks;
    for (Index& block : first_rows) block = batch_.block_start[block];
    return make_batched_qr(first_rows, batch_.block_start[first + 1] - batch_.block_start[first],
                           equations_.pattern(), equations_.arrays().matrix, blas_.get(), kernels_);
  }

  // Runs the tasks that have an open block. One that fails passes to the host.
  template <class Action>
  void for_tasks(Flags& open, Effort& effort, const Action& action) {
    for (Task& task : tasks_) {
      if (std::ranges::none_of(task.blocks, [&](Index block) { return open[block] != 0; }))
        continue;
      try {
        action(task);
      } catch (const Error& error) {
        effort.notes.insert(
            fmt::format("The CPU factors a block for the GPU, as {}.", error.what()));
        task.solver.reset();
        for (const Index block : task.blocks) chances_[block] = open[block] = 0;
      }
    }
  }

  // Returns whether any block is worth refining.
  bool keep_inexact(Flags& open) const {
    for (Index block = 0; block < batch_.block_count(); ++block) {
      if (open[block] == 0) continue;
      const double error = backward_error(equations_.measures_of(block));
      if (!(error > linear::good_backward_error && error < infinity)) open[block] = 0;
    }
    return std::ranges::count(open, 1) > 0;
  }

  // The host knows what to make of undefined values.
  bool is_defined(Index block) const {
    const ScaledEquations::Measures m = equations_.measures_of(block);
    return std::isfinite(m[device::Norm] + m[device::WorstResidual]);
  }

  bool is_good(Index block) const {
    const ScaledEquations::Measures m = equations_.measures_of(block);
    return is_defined(block) && backward_error(m) <= linear::poor_backward_error &&
           std::isfinite(m[device::WorstCorrection]);
  }

  Direction direction_of(Index block) const {
    const ScaledEquations::Measures m = equations_.measures_of(block);
    const Errors errors{m[device::WorstResidual], m[device::WorstCorrection],
                        m[device::WorstUnsettled], m[device::StrictResidual]};
    return {{true, m[device::Norm], errors}, linear::Quality::Exact, m[device::Norm]};
  }

  const Batch& batch_;
  StepKernels kernels_;
  Sparse sparse_;
  Blas blas_;
  ScaledEquations equations_;
  std::list<Task> tasks_;
  std::vector<int> chances_;  // By block.
};

}  // namespace
}  // namespace qrcuda::gpu

qrcuda::gpu::DeviceDirections* qrcuda_new_directions(
    const qrcuda::gpu::DeviceDirections::Parts* parts) {
  return new qrcuda::gpu::Directions(*parts);
}
