#include "kernels/scenarios/engine.hpp"

#include <algorithm>

namespace qrcuda::scenarios {

template <class Test>
bool Engine::choose_tiles(const Test& is_wanted) {
  chosen_.clear();
  for (int tile = 0, count = tile_count(); tile < count; ++tile) {
    if (is_wanted(tile)) chosen_.push_back(tile);
  }
  return !chosen_.empty();
}

void Engine::choose(FunctionRef<bool(int)> is_wanted) {
  choose_tiles([&](int tile) {
    for (int k = tile * width; k < std::min((tile + 1) * width, scenario_count_); ++k) {
      if (is_wanted(k)) return true;
    }
    return false;
  });
}

std::int64_t Engine::chosen_scenarios() const {
  const bool has_last = !chosen_.empty() && chosen_.back() == tile_count() - 1;
  return std::ssize(chosen_) * width - (has_last ? tile_count() * width - scenario_count_ : 0);
}

void Engine::begin(int scenarios, std::span<const Predictor> starts) {
  scenario_count_ = scenarios;
  send(starts);
  choose_tiles([](int) { return true; });
  run(Predict);
}

void Engine::iterate(FunctionRef<bool()> should_stop) {
  while (!should_stop()) {
    for (const Need need : {Residuals, Slopes, Sizes, Jacobian}) {
      if (!choose_tiles([&](int tile) { return progress_[tile].need == need; })) continue;
      evaluate(need);
      if (has_slopes(need)) work.factorizations += chosen_scenarios();
    }
    if (!choose_tiles([&](int tile) { return progress_[tile].need != Nothing; })) break;
    run(Iterate);
  }
  fetch_scalars();
  // A lane that has been confirmed stands at its probe until the whole tile is done.
  choose_tiles([&](int tile) { return progress_[tile].need != Nothing; });
  for (const int tile : chosen_) std::fill_n(scalars(tile, Standing), width, double{Open});
}

void Engine::evaluate(Need need) {
  if (!has_slopes(need)) work.residual_passes += chosen_scenarios();
  if (!chosen_.empty()) evaluate_chosen(need);
}

void Engine::run(Phase phase, int input) {
  if (phase == Factor) work.factorizations += chosen_scenarios();
  if (!chosen_.empty()) run_chosen(phase, input);
  if (phase == CheckSolve) fetch_scalars();
}

}  // namespace qrcuda::scenarios
