// What a Launcher reads back from its engine.
#include <algorithm>
#include <numeric>

#include "solver/parametric/launch.hpp"

namespace qrcuda::parametric {
namespace {

std::vector<int> slots_from(int first, int size) {
  std::vector<int> slots(size);
  std::iota(slots.begin(), slots.end(), first);
  return slots;
}

}  // namespace

// For each lane, `place(k)` is where its numbers go, or null.
template <class Place>
void Launcher::read(std::span<const int> slots, const Place& place) {
  places_.resize(count());
  for (int k = 0; k < count(); ++k) places_[k] = place(k);
  engine_.read(slots, places_);
}

// Lane by lane, for those that have results.
std::span<const double> Launcher::read(std::span<const int> slots) {
  values_.resize(std::max(values_.size(), slots.size() * count()));
  read(slots, [&](int k) { return has_results(k) ? values_.data() + k * slots.size() : nullptr; });
  return values_;
}

// Of the variables in an array of this size, or else of 0.
std::vector<int> Launcher::slots_of(int array, std::span<const Index> variables, Index size) const {
  std::vector<int> slots;
  for (const Index variable : variables) {
    const Index place = study_.downstream.place[variable];
    slots.push_back(place >= 0 && place < size ? array + place : plan_.at.zero);
  }
  return slots;
}

void Launcher::read_results(const Scenarios& scenarios) {
  const std::vector<Index>& outputs = study_.request.outputs;
  const size_t width = outputs.size(), each = result_slots_.size();
  const auto outputs_of = [&, all = scenarios.outputs.data()](int k) {
    return has_results(k) ? all + rows_[k] * width : nullptr;
  };
  if (study_.downstream.checked.empty()) {
    read(result_slots_, outputs_of);
  } else {
    const std::span<const double> values = read(result_slots_);
    for (int k = 0; k < count(); ++k) {
      if (!has_results(k)) continue;
      std::copy_n(values.data() + k * each, width, outputs_of(k));
      if (!holds_other_equations(values.subspan(k * each + width, each - width)))
        endings_[k] = Ending::Hard;
    }
  }
  for (const size_t i : unmoved_outputs_) {
    for (int k = 0; k < count(); ++k) {
      if (has_results(k)) outputs_of(k)[i] = study_.request.state.value[outputs[i]];
    }
  }
  for (int k = 0; k < count() && sample.empty(); ++k) {
    if (!has_results(k)) continue;
    sample.resize(batch_.point_size());
    read(slots_from(plan_.at.point, batch_.point_size()),
         [&](int lane) { return lane == k ? sample.data() : nullptr; });
  }
}

bool Launcher::holds_other_equations(std::span<const double> values) {
  const Downstream& downstream = study_.downstream;
  if (!verifier_)
    verifier_.emplace(study_.system, study_.request.state, study_.request.state.value);
  verifier_->point().move(downstream.behind_checked.variables, values,
                          downstream.behind_checked.rows);
  return verifier_->check(downstream.checked, check_slack * study_.request.options.tolerance)
      .violations.empty();
}

void Launcher::begin_anchors(std::span<Step> steps) {
  read(slots_from(plan_.at.point, batch_.point_size()), [&](int k) -> double* {
    if (endings_[k] != Ending::Solved) return nullptr;
    const Anchor& from = *steps[k].from;
    steps[k].anchor = std::make_shared<Anchor>(Anchor{
        std::vector<double>(batch_.point_size()),
        std::vector<double>(scenarios::tangents_size(batch_)), from.route, from.sign, from.margin});
    return steps[k].anchor->point.data();
  });
}

// The anchors' tangents and the rows' sensitivities. Those, and a row's tangents if it `refactors`,
// are from factors at its root.
void Launcher::read_slopes(std::span<Step> anchored, const Scenarios& scenarios, bool refactors) {
  if (anchored.empty() && scenarios.sensitivities.empty()) return;
  bool has_rows = false;
  for (int k = 0; k < count(); ++k) has_rows = has_rows || has_results(k);
  const bool wants_sensitivities = has_rows && !scenarios.sensitivities.empty();
  if (anchored.empty() && !wants_sensitivities) return;
  if (wants_sensitivities || (has_rows && refactors)) {
    engine_.choose([&](int k) { return has_results(k); });
    engine_.evaluate(scenarios::Jacobian);
    engine_.run(scenarios::Factor);
  }
  engine_.choose([&](int k) { return endings_[k] == Ending::Solved; });
  if (wants_sensitivities) engine_.run(scenarios::Weigh);
  for (int input = 0; input < batch_.input_count; ++input) {
    engine_.run(scenarios::Tangent, input);
    if (!anchored.empty()) read_tangents(input, anchored);
    if (wants_sensitivities) read_sensitivities(input, scenarios);
  }
  if (wants_sensitivities) blank_kinks(scenarios);
}

// An intermediate that no branch uses may have none, and then stays where it is.
void Launcher::read_tangents(int input, std::span<Step> steps) {
  const size_t size = batch_.size();
  read(slots_from(plan_.at.correction, batch_.size()),
       [&](int k) { return steps[k].anchor ? &steps[k].anchor->tangents[input * size] : nullptr; });
  for (double* negated : places_) {
    for (double& slope : std::span(negated, negated != nullptr ? size : 0))
      slope = std::isfinite(slope) ? -slope : 0;
  }
}

void Launcher::read_sensitivities(int input, const Scenarios& scenarios) {
  engine_.run(scenarios::CheckSolve);
  const std::vector<Index>& outputs = study_.request.outputs;
  const std::span<const double> negated =
      read(slots_of(plan_.at.correction, outputs, batch_.size()));
  for (int k = 0; k < count(); ++k) {
    if (!has_results(k)) continue;
    if (!has_small_backward_error(k)) endings_[k] = Ending::PoorPivots;
    const std::span<double> slopes = scenarios.part(rows_[k], 1).sensitivities;
    for (size_t i = 0; i < outputs.size(); ++i) {
      const bool is_input = study_.downstream.place[outputs[i]] == batch_.size() + input;
      slopes[i * batch_.input_count + input] = double(is_input) - negated[k * outputs.size() + i];
    }
  }
}

void Launcher::blank_kinks(const Scenarios& scenarios) {
  const std::vector<Index>& variables = study_.kinks->variables();
  if (variables.empty()) return;
  const std::span<const double> values =
      read(slots_of(plan_.at.point, variables, batch_.point_size()));
  for (int k = 0; k < count(); ++k) {
    if (!has_results(k)) continue;
    study_.kinks->blank(values.subspan(k * variables.size(), variables.size()),
                        scenarios.part(rows_[k], 1).sensitivities);
  }
}

}  // namespace qrcuda::parametric
