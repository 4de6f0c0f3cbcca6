#pragma once

#include "kernels/evaluator.hpp"
#include "kernels/scenarios/elimination.hpp"
#include "kernels/scenarios/work.hpp"
#include "support/function_ref.hpp"

namespace qrcuda::scenarios {

// The sizes of a Predictor's arrays.
inline size_t tangents_size(const Batch& batch) { return size_t(batch.input_count) * batch.size(); }
inline size_t bend_size(const Batch& batch) {
  return batch.input_count + bend_terms * size_t(batch.size());
}

// What all the scenarios of a sweep have in common: one block, with its inputs and pivots.
struct Plan {
  Plan(const Batch& of, const Box& limits);

  // With host pointers, and without the starts.
  Layout layout() const;

  const Batch& batch;
  const Box& box;
  Slots at{};  // Its count leaves the elimination's own out.
  std::vector<int> intermediates, stage_start{0};
  Elimination elimination;
};

// Holds some tiles of scenarios, on the CPU or a GPU. The plan must outlive it.
class Engine {
 public:
  Engine(int scenarios, int tile_width, int input_count)
      : capacity(scenarios), width(tile_width), scalar_count(ScalarCount + input_count) {}
  virtual ~Engine() = default;

  // The calls below work on the tiles of the first `scenarios`. The starts last until the next
  // call.
  virtual void begin(int scenarios, std::span<const Predictor> starts) = 0;
  // Narrows evaluate() and run() to the tiles that hold these scenarios, or widens them again. The
  // other tiles keep their numbers and their scalars.
  virtual void choose(FunctionRef<bool(int scenario)> is_wanted) = 0;
  virtual void evaluate(bool with_jacobian) = 0;
  // Sends the scalars, and has the answers on return.
  virtual void run(Phase phase, int input = 0) = 0;
  // For `count` scenarios from `first` on, a stretch of these slots' numbers.
  virtual void read(std::span<const int> slots, int first, int count,
                    std::span<double> results) = 0;

  double& scalar(int scenario, int item) {
    return scalars_[(size_t(scenario / width) * scalar_count + item) * width + scenario % width];
  }

  const int capacity;  // In whole tiles.
  const int width;
  const int scalar_count;
  Work work;

 protected:
  std::span<double> scalars_;
};

}  // namespace qrcuda::scenarios
