#include "solver/sweep/flight.hpp"

#include <algorithm>
#include <map>
#include <numeric>

namespace qrcuda::sweep {
namespace {

using scenarios::Engine, scenarios::Plan;

std::vector<int> run_of_slots(int first, int count) {
  std::vector<int> slots(count);
  std::iota(slots.begin(), slots.end(), first);
  return slots;
}

class Flight {
 public:
  Flight(Study& study, const Plan& plan, Engine& engine, const Scenarios& scenarios)
      : study_(study),
        plan_(plan),
        batch_(plan.batch),
        engine_(engine),
        scenarios_(scenarios),
        point_slots_(run_of_slots(plan.at.point, batch_.point_size())) {}

  std::vector<Ending> run() && {
    predict();
    endings_ = run_in_lockstep(engine_, count(), study_.request.options,
                               [&] { return study_.should_stop(); });
    if (!study_.reach.checked.empty()) check_other_equations();
    choose_new_starts();
    if (new_starts_.empty()) return std::move(endings_);
    read_outputs();
    find_derivatives();
    for (auto& [scenario, start] : new_starts_) {
      if (endings_[scenario] == Ending::Solved) study_.starts.add(std::move(start));
    }
    return std::move(endings_);
  }

 private:
  int count() const { return scenarios_.count(); }

  // The lanes that fill the last tile repeat the last scenario, and stay where they are.
  void predict() {
    const std::vector<Start> starts = study_.starts.all();
    std::map<size_t, size_t> numbers;
    std::vector<const double*> used;
    for (int k = 0; k < count() || k % engine_.width != 0; ++k) {
      const std::span<const double> inputs = scenarios_.part(std::min(k, count() - 1), 1).inputs;
      const auto [entry, is_new] =
          numbers.try_emplace(study_.starts.nearest(starts, inputs), used.size());
      if (is_new) used.push_back(starts[entry->first]->data());
      engine_.mail(k, scenarios::Start) = double(entry->second);
      engine_.mail(k, scenarios::Length) = 0;
      for (int input = 0; input < batch_.input_count; ++input)
        engine_.mail(k, scenarios::MailCount + input) = inputs[input];
    }
    engine_.begin(count(), used);
    engine_.run(scenarios::Predict);
  }

  void check_other_equations() {
    std::vector<double> point(point_slots_.size());
    for (int k = 0; k < count(); ++k) {
      if (endings_[k] != Ending::Solved) continue;
      engine_.read(point_slots_, k, 1, point);
      if (!study_.holds(study_.reach.checked, point)) endings_[k] = Ending::Hard;
    }
  }

  // The last solved scenario of each stretch.
  void choose_new_starts() {
    constexpr int most_starts = 8;
    const int stretch = std::max(engine_.width, count() / most_starts);
    for (int first = 0; first < count(); first += stretch) {
      int k = std::min(first + stretch, count()) - 1;
      while (k >= first && endings_[k] != Ending::Solved) --k;
      if (k < first) continue;
      std::vector<double>& start = new_starts_[k];
      start.resize(plan_.start_size());
      engine_.read(point_slots_, k, 1, std::span(start).first(point_slots_.size()));
    }
  }

  // A scenario by output, for the outputs that are unknowns; the others have slot `zero`.
  std::vector<double> read_unknown_outputs(int array) {
    std::vector<int> slots;
    for (const Index output : study_.request.outputs) {
      slots.push_back(is_unknown(output) ? array + study_.reach.place[output] : plan_.at.zero);
    }
    std::vector<double> values(slots.size() * count());
    engine_.read(slots, 0, count(), values);
    return values;
  }

  bool is_unknown(Index variable) const {
    return study_.reach.place[variable] >= 0 && study_.reach.place[variable] < batch_.size();
  }
  // Negative or past the last for a variable that is no input.
  Index input_of(Index variable) const { return study_.reach.place[variable] - batch_.size(); }

  void read_outputs() {
    const std::vector<Index>& outputs = study_.request.outputs;
    const std::vector<double> values = read_unknown_outputs(plan_.at.point);
    for (int k = 0; k < count(); ++k) {
      const Scenarios own = scenarios_.part(k, 1);
      for (size_t i = 0; i < outputs.size(); ++i) {
        const Index input = input_of(outputs[i]);
        own.outputs[i] = is_unknown(outputs[i]) ? values[k * outputs.size() + i]
                         : input >= 0 && input < batch_.input_count
                             ? own.inputs[input]
                             : study_.request.state.value[outputs[i]];
      }
    }
  }

  // For a start, the last factors are near enough. Sensitivities need those of the solution.
  void find_derivatives() {
    if (!scenarios_.sensitivities.empty()) {
      engine_.evaluate(true);
      engine_.run(scenarios::Factor);
    }
    const std::vector<int> slots = run_of_slots(plan_.at.correction, batch_.size());
    for (int input = 0; input < batch_.input_count; ++input) {
      engine_.run(scenarios::Tangent, input);
      for (auto& [scenario, start] : new_starts_) {
        const auto slopes =
            std::span(start).subspan(batch_.point_size() + input * slots.size(), slots.size());
        engine_.read(slots, scenario, 1, slopes);
        for (double& slope : slopes) slope = -slope;
      }
      if (!scenarios_.sensitivities.empty()) read_sensitivities(input);
    }
  }

  void read_sensitivities(int input) {
    engine_.run(scenarios::CheckSolve);
    const std::vector<Index>& outputs = study_.request.outputs;
    const std::vector<double> negated = read_unknown_outputs(plan_.at.correction);
    for (int k = 0; k < count(); ++k) {
      if (endings_[k] == Ending::Solved && !has_small_backward_error(engine_, k))
        endings_[k] = Ending::PoorPivots;
      for (size_t i = 0; i < outputs.size(); ++i) {
        scenarios_.part(k, 1).sensitivities[i * batch_.input_count + input] =
            double(input_of(outputs[i]) == input) - negated[k * outputs.size() + i];
      }
    }
  }

  Study& study_;
  const Plan& plan_;
  const Batch& batch_;
  Engine& engine_;
  const Scenarios& scenarios_;
  std::vector<int> point_slots_;
  std::vector<Ending> endings_;
  std::map<int, std::vector<double>> new_starts_;  // By scenario.
};

}  // namespace

std::vector<Ending> fly(Study& study, const Plan& plan, Engine& engine,
                        const Scenarios& scenarios) {
  return Flight(study, plan, engine, scenarios).run();
}

}  // namespace qrcuda::sweep
