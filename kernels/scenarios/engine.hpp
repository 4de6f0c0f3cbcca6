#pragma once

#include "core/support/function_ref.hpp"
#include "kernels/scenarios/plan.hpp"
#include "kernels/scenarios/work.hpp"

namespace qrcuda::scenarios {

// Holds some tiles of scenarios, on the CPU or a GPU. The plan must outlive it.
class Engine {
 public:
  Engine(int scenarios, int tile_width, int input_count)
      : capacity(scenarios), width(tile_width), scalar_count(ScalarCount + input_count) {}
  virtual ~Engine() = default;

  // Sends the scalars of so many scenarios and the lanes that fill their last tile, and predicts.
  // The starts last until the next call.
  void begin(int scenarios, std::span<const Predictor> starts);
  // Gives turns until every tile is done, and fetches the scalars.
  void iterate(FunctionRef<bool()> should_stop);

  // Narrows evaluate() and run() to the tiles that hold these scenarios, or widens them again. The
  // other tiles keep their numbers and their scalars.
  void choose(FunctionRef<bool(int scenario)> is_wanted);
  void evaluate(Need need);
  // After CheckSolve, it fetches the scalars.
  void run(Phase phase, int input = 0);
  // Puts these slots' numbers where each of the first scenarios has its results, unless that is
  // null.
  virtual void read(std::span<const int> slots, std::span<double* const> results) = 0;

  // Of a tile's scenarios, side by side.
  double* scalars(int tile, int item) {
    return &scalars_[(size_t(tile) * scalar_count + item) * width];
  }
  double& scalar(int scenario, int item) {
    return scalars(scenario / width, item)[scenario % width];
  }

  const int capacity;  // In whole tiles.
  const int width;
  const int scalar_count;
  Work work;

 protected:
  virtual void send(std::span<const Predictor> starts) = 0;
  virtual void fetch_scalars() = 0;
  // On the chosen tiles. Their progress is up to date on return.
  virtual void evaluate_chosen(Need need) = 0;
  virtual void run_chosen(Phase phase, int input) = 0;

  int tile_count() const { return (scenario_count_ + width - 1) / width; }
  std::int64_t chosen_scenarios() const;

  std::span<double> scalars_;
  std::span<Progress> progress_;
  std::vector<int> chosen_;  // Ascending.

 private:
  template <class Test>
  bool choose_tiles(const Test& is_wanted);

  int scenario_count_ = 0;
};

}  // namespace qrcuda::scenarios
