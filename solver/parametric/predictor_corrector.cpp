#include "solver/parametric/predictor_corrector.hpp"

#include <algorithm>
#include <map>
#include <numeric>

#include "solver/verification.hpp"

namespace qrcuda::parametric {
namespace {

using scenarios::Engine, scenarios::Plan;

std::vector<int> run_of_slots(int first, int count) {
  std::vector<int> slots(count);
  std::iota(slots.begin(), slots.end(), first);
  return slots;
}

class PredictorCorrector {
 public:
  PredictorCorrector(const Study& study, Starts& starts, const Plan& plan, Engine& engine,
                     const Scenarios& scenarios)
      : study_(study),
        starts_(starts),
        plan_(plan),
        batch_(plan.batch),
        engine_(engine),
        scenarios_(scenarios),
        point_slots_(run_of_slots(plan.at.point, batch_.point_size())) {}

  std::vector<Ending> run(bool more_follow) && {
    predict();
    Corrections corrections = run_in_lockstep(engine_, count(), study_.request.options,
                                              [&] { return study_.should_stop(); });
    endings_ = std::move(corrections.endings);
    read_results();
    if (more_follow && starts_suffice(corrections.prediction_error)) return std::move(endings_);
    choose_new_starts();
    if (new_starts_.empty()) return std::move(endings_);
    find_derivatives();
    for (auto& [scenario, start] : new_starts_) {
      if (endings_[scenario] == Ending::Solved) starts_.add(std::move(start));
    }
    return std::move(endings_);
  }

 private:
  int count() const { return scenarios_.count(); }

  // The lanes that fill the last tile repeat the last scenario, and stay where they are.
  void predict() {
    std::map<const double*, size_t> numbers;
    std::vector<const double*> used;
    for (int k = 0; k < count() || k % engine_.width != 0; ++k) {
      const std::span<const double> inputs = scenarios_.part(std::min(k, count() - 1), 1).inputs;
      const auto [entry, is_new] =
          numbers.try_emplace(starts_.nearest(inputs)->data(), used.size());
      if (is_new) used.push_back(entry->first);
      engine_.scalar(k, scenarios::Start) = double(entry->second);
      engine_.scalar(k, scenarios::Length) = 0;
      for (int input = 0; input < batch_.input_count; ++input)
        engine_.scalar(k, scenarios::ScalarCount + input) = inputs[input];
    }
    engine_.begin(count(), used);
    engine_.run(scenarios::Predict);
  }

  // The outputs and the variables of the inequalities come back together, for all scenarios.
  void read_results() {
    const std::vector<Index>& outputs = study_.request.outputs;
    std::vector<Index> wanted = outputs;
    std::ranges::copy(study_.downstream.behind_checked.variables, std::back_inserter(wanted));
    const std::vector<double> values = read(plan_.at.point, wanted, batch_.point_size());
    std::optional<Verifier> verifier;
    for (int k = 0; k < count(); ++k) {
      const auto own = std::span(values).subspan(k * wanted.size(), wanted.size());
      for (size_t i = 0; i < outputs.size(); ++i) {
        scenarios_.part(k, 1).outputs[i] = study_.downstream.place[outputs[i]] >= 0
                                               ? own[i]
                                               : study_.request.state.value[outputs[i]];
      }
      if (endings_[k] != Ending::Solved || study_.downstream.checked.empty()) continue;
      if (!verifier)
        verifier.emplace(study_.system, study_.request.state, study_.request.state.value);
      if (!holds_other_equations(*verifier, own.subspan(outputs.size())))
        endings_[k] = Ending::Hard;
    }
  }

  bool holds_other_equations(Verifier& verifier, std::span<const double> values) const {
    const Downstream& downstream = study_.downstream;
    verifier.point().move(downstream.behind_checked.variables, values,
                          downstream.behind_checked.rows);
    return verifier.check(downstream.checked, check_slack * study_.request.options.tolerance)
        .violations.empty();
  }

  // Step control: at twice the distance along a bend, the error of a prediction is at most
  // twelvefold.
  bool starts_suffice(double prediction_error) const {
    constexpr double small_error = 1.0 / 32;
    return prediction_error <= small_error && scenarios_.sensitivities.empty() &&
           std::ranges::count(endings_, Ending::Solved) == count() &&
           starts_.is_within_bend(scenarios_.part(count() - 1, 1).inputs);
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
      start.reserve(plan_.start_size());
      start.resize(scenarios::bend_place(batch_));
      engine_.read(point_slots_, k, 1, std::span(start).first(point_slots_.size()));
    }
  }

  // Scenario by scenario, the variables' numbers in an array of this size, or else 0.
  std::vector<double> read(int array, std::span<const Index> variables, Index size) {
    std::vector<int> slots;
    for (const Index variable : variables) {
      const Index place = study_.downstream.place[variable];
      slots.push_back(place >= 0 && place < size ? array + place : plan_.at.zero);
    }
    std::vector<double> values(slots.size() * count());
    engine_.read(slots, 0, count(), values);
    return values;
  }

  // Negative or past the last for a variable that is no input.
  Index input_of(Index variable) const { return study_.downstream.place[variable] - batch_.size(); }

  // For a start, the last factors are near enough. Sensitivities need those of the solution.
  void find_derivatives() {
    if (!scenarios_.sensitivities.empty()) {
      engine_.evaluate(true);
      engine_.run(scenarios::Factor);
      engine_.run(scenarios::Weigh);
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
    if (!scenarios_.sensitivities.empty()) blank_kinks();
  }

  void blank_kinks() {
    const std::vector<Index>& variables = study_.kinks->variables();
    const std::vector<double> values = read(plan_.at.point, variables, batch_.point_size());
    for (int k = 0; k < count() && !variables.empty(); ++k) {
      if (endings_[k] != Ending::Solved) continue;
      study_.kinks->blank(std::span(values).subspan(k * variables.size(), variables.size()),
                          scenarios_.part(k, 1).sensitivities);
    }
  }

  void read_sensitivities(int input) {
    engine_.run(scenarios::CheckSolve);
    const std::vector<Index>& outputs = study_.request.outputs;
    const std::vector<double> negated = read(plan_.at.correction, outputs, batch_.size());
    for (int k = 0; k < count(); ++k) {
      if (endings_[k] == Ending::Solved && !has_small_backward_error(engine_, k))
        endings_[k] = Ending::PoorPivots;
      for (size_t i = 0; i < outputs.size(); ++i) {
        scenarios_.part(k, 1).sensitivities[i * batch_.input_count + input] =
            double(input_of(outputs[i]) == input) - negated[k * outputs.size() + i];
      }
    }
  }

  const Study& study_;
  Starts& starts_;
  const Plan& plan_;
  const Batch& batch_;
  Engine& engine_;
  const Scenarios& scenarios_;
  std::vector<int> point_slots_;
  std::vector<Ending> endings_;
  std::map<int, std::vector<double>> new_starts_;  // By scenario.
};

}  // namespace

std::vector<Ending> predict_and_correct(const Study& study, Starts& starts, const Plan& plan,
                                        Engine& engine, const Scenarios& scenarios,
                                        bool more_follow) {
  return PredictorCorrector(study, starts, plan, engine, scenarios).run(more_follow);
}

}  // namespace qrcuda::parametric
