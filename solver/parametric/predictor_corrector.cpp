#include "solver/parametric/predictor_corrector.hpp"

#include <algorithm>
#include <numeric>

#include "solver/verification.hpp"

namespace qrcuda::parametric {
namespace {

using scenarios::Engine, scenarios::Plan;

class PredictorCorrector {
 public:
  PredictorCorrector(const Study& study, const Plan& plan, Engine& engine, std::span<Step> steps,
                     const Scenarios& scenarios)
      : study_(study),
        plan_(plan),
        batch_(plan.batch),
        engine_(engine),
        steps_(steps),
        scenarios_(scenarios) {}

  void run(Anchors wanted) && {
    predict();
    run_in_lockstep(engine_, plan_, steps_, study_.request.options,
                    [&] { return study_.should_stop(); });
    const bool has_rows = std::ranges::any_of(steps_, has_results);
    if (has_rows) read_results();
    if (std::ranges::count(steps_, Ending::Solved, &Step::ending) == 0) return;
    const bool wants_sensitivities = has_rows && !scenarios_.sensitivities.empty();
    if (wants_sensitivities || (has_rows && wanted == Anchors::Exact)) {
      engine_.evaluate(true);
      engine_.run(scenarios::Factor);
    }
    if (wants_sensitivities) engine_.run(scenarios::Weigh);
    if (wanted != Anchors::None) begin_anchors();
    for (int input = 0;
         input < batch_.input_count && (wants_sensitivities || wanted != Anchors::None); ++input) {
      engine_.run(scenarios::Tangent, input);
      if (wanted != Anchors::None) read_tangents();
      if (wants_sensitivities) read_sensitivities(input);
    }
    if (wants_sensitivities) blank_kinks();
  }

 private:
  int count() const { return static_cast<int>(steps_.size()); }
  static bool has_results(const Step& step) {
    return step.ending == Ending::Solved && step.row != Step::no_row;
  }

  // The lanes that fill the last tile repeat the last step, and stay where they are.
  void predict() {
    const double* zeros = study_.zeros.data();
    const Step* last = nullptr;
    for (int k = 0; k < count() || k % engine_.width != 0; ++k) {
      const Step& step = steps_[std::min(k, count() - 1)];
      if (last == nullptr || step.from != last->from || step.bend != last->bend) {
        starts_.push_back({step.from->point.data(),
                           step.from->tangents.empty() ? zeros : step.from->tangents.data(),
                           step.bend == nullptr ? zeros : step.bend});
      }
      last = &step;
      engine_.scalar(k, scenarios::Start) = double(starts_.size() - 1);
      engine_.scalar(k, scenarios::Length) = 0;
      for (int input = 0; input < batch_.input_count; ++input)
        engine_.scalar(k, scenarios::ScalarCount + input) = step.inputs[input];
    }
    engine_.begin(count(), starts_);
    engine_.run(scenarios::Predict);
  }

  // The outputs and the variables of the inequalities come back together, for all steps.
  void read_results() {
    const std::vector<Index>& outputs = study_.request.outputs;
    std::vector<Index> wanted = outputs;
    std::ranges::copy(study_.downstream.behind_checked.variables, std::back_inserter(wanted));
    const std::vector<double> values = read(plan_.at.point, wanted, batch_.point_size());
    std::optional<Verifier> verifier;
    for (int k = 0; k < count(); ++k) {
      if (!has_results(steps_[k])) continue;
      const auto own = std::span(values).subspan(k * wanted.size(), wanted.size());
      for (size_t i = 0; i < outputs.size(); ++i) {
        scenarios_.outputs[steps_[k].row * outputs.size() + i] =
            study_.downstream.place[outputs[i]] >= 0 ? own[i]
                                                     : study_.request.state.value[outputs[i]];
      }
      if (study_.downstream.checked.empty()) continue;
      if (!verifier)
        verifier.emplace(study_.system, study_.request.state, study_.request.state.value);
      if (!holds_other_equations(*verifier, own.subspan(outputs.size())))
        steps_[k].ending = Ending::Hard;
    }
  }

  bool holds_other_equations(Verifier& verifier, std::span<const double> values) const {
    const Downstream& downstream = study_.downstream;
    verifier.point().move(downstream.behind_checked.variables, values,
                          downstream.behind_checked.rows);
    return verifier.check(downstream.checked, check_slack * study_.request.options.tolerance)
        .violations.empty();
  }

  // Step by step, the numbers in these slots.
  std::vector<double> read(std::span<const int> slots) {
    std::vector<double> values(slots.size() * count());
    engine_.read(slots, 0, count(), values);
    return values;
  }

  std::vector<double> read_array(int first, int size) {
    std::vector<int> slots(size);
    std::iota(slots.begin(), slots.end(), first);
    return read(slots);
  }

  // The variables' numbers in an array of this size, or else 0.
  std::vector<double> read(int array, std::span<const Index> variables, Index size) {
    std::vector<int> slots;
    for (const Index variable : variables) {
      const Index place = study_.downstream.place[variable];
      slots.push_back(place >= 0 && place < size ? array + place : plan_.at.zero);
    }
    return read(slots);
  }

  void begin_anchors() {
    const ptrdiff_t size = batch_.point_size();
    const std::vector<double> points = read_array(plan_.at.point, batch_.point_size());
    for (int k = 0; k < count(); ++k) {
      if (steps_[k].ending != Ending::Solved) continue;
      const Anchor& from = *steps_[k].from;
      steps_[k].anchor = std::make_shared<Anchor>(
          Anchor{{points.begin() + k * size, points.begin() + (k + 1) * size},
                 {},
                 from.route,
                 from.sign,
                 from.margin});
      steps_[k].anchor->tangents.reserve(scenarios::tangents_size(batch_));
    }
  }

  // An intermediate that no branch uses may have none, and then stays where it is.
  void read_tangents() {
    const ptrdiff_t size = batch_.size();
    const std::vector<double> negated = read_array(plan_.at.correction, batch_.size());
    for (int k = 0; k < count(); ++k) {
      if (!steps_[k].anchor) continue;
      std::transform(negated.begin() + k * size, negated.begin() + (k + 1) * size,
                     std::back_inserter(steps_[k].anchor->tangents),
                     [](double slope) { return std::isfinite(slope) ? -slope : 0; });
    }
  }

  // Negative or past the last for a variable that is no input.
  Index input_of(Index variable) const { return study_.downstream.place[variable] - batch_.size(); }

  std::span<double> sensitivities_of(int k) const {
    return scenarios_.part(steps_[k].row, 1).sensitivities;
  }

  void blank_kinks() {
    const std::vector<Index>& variables = study_.kinks->variables();
    const std::vector<double> values = read(plan_.at.point, variables, batch_.point_size());
    for (int k = 0; k < count() && !variables.empty(); ++k) {
      if (!has_results(steps_[k])) continue;
      study_.kinks->blank(std::span(values).subspan(k * variables.size(), variables.size()),
                          sensitivities_of(k));
    }
  }

  void read_sensitivities(int input) {
    engine_.run(scenarios::CheckSolve);
    const std::vector<Index>& outputs = study_.request.outputs;
    const std::vector<double> negated = read(plan_.at.correction, outputs, batch_.size());
    for (int k = 0; k < count(); ++k) {
      if (!has_results(steps_[k])) continue;
      if (!has_small_backward_error(engine_, k)) steps_[k].ending = Ending::PoorPivots;
      for (size_t i = 0; i < outputs.size(); ++i) {
        sensitivities_of(k)[i * batch_.input_count + input] =
            double(input_of(outputs[i]) == input) - negated[k * outputs.size() + i];
      }
    }
  }

  const Study& study_;
  const Plan& plan_;
  const Batch& batch_;
  Engine& engine_;
  std::span<Step> steps_;
  const Scenarios& scenarios_;
  std::vector<scenarios::Predictor> starts_;
};

}  // namespace

void predict_and_correct(const Study& study, const Plan& plan, Engine& engine,
                         std::span<Step> steps, const Scenarios& scenarios, Anchors wanted) {
  PredictorCorrector(study, plan, engine, steps, scenarios).run(wanted);
}

}  // namespace qrcuda::parametric
