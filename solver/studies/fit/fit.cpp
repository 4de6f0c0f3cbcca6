#include "solver/studies/fit/fit.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/support/text.hpp"
#include "solver/diagnosis/wording.hpp"
#include "solver/studies/fit/experiments.hpp"
#include "solver/studies/fit/regression.hpp"

namespace qrcuda::studies {
namespace {

// A minimum is where a Gauss-Newton step would remove no more than these parts of the errors and of
// the measurements. The first is Bates and Watts's relative offset.
constexpr double least_offset = 1e-6, rounding_offset = 1e-11;

class Fitter {
 public:
  Fitter(const Setting& setting, const State& state, const FitProblem& problem)
      : setting_(setting),
        state_(state),
        problem_(problem),
        count_(problem.parameters.size()),
        experiments_(setting, state, problem) {
    for (const Index v : problem.parameters) start_.push_back(state.value[v]);
    start_ = within_bounds(start_);
    if (experiments_.measurement_count() >= count_) return;
    throw InputError(fmt::format("{} cannot determine {}",
                                 counted(experiments_.measurement_count(), "measurement"),
                                 counted(count_, "parameter")));
  }

  Fitting run() && {
    const Prediction first = best_ = experiments_.predict(start_);
    Prediction least = first;
    // A first step that is too long lands on a plateau, and one that is too short in a side valley.
    for (const double reach : {1.0, 0.01, 100.0}) {
      best_ = first;
      const bool is_sound = descend(reach) && !has_lost_effect(first);
      if (is_sound || improves(best_, least)) least = best_;
      if (is_sound || failures(least) > 0 || setting_.stop_reason()) break;
    }
    best_ = std::move(least);
    return conclude();
  }

 private:
  static std::ptrdiff_t failures(const Prediction& at) {
    return std::ssize(at.statuses) - std::ranges::count(at.statuses, Status::Converged);
  }
  static bool improves(const Prediction& trial, const Prediction& best) {
    return failures(trial) < failures(best) ||
           (trial.statuses == best.statuses && trial.sum_of_squares() < best.sum_of_squares());
  }

  double lower(size_t k) const { return state_.lower[problem_.parameters[k]]; }
  double upper(size_t k) const { return state_.upper[problem_.parameters[k]]; }
  double scale(size_t k) const {
    const double size = std::max(std::fabs(best_.parameters[k]), std::fabs(start_[k]));
    return size > 0 ? size : state_.nominal[problem_.parameters[k]];
  }
  Vector within_bounds(Vector values) const {
    for (size_t k = 0; k < count_; ++k) values[k] = std::clamp(values[k], lower(k), upper(k));
    return values;
  }
  bool is_barred(const Prediction& at, size_t k, double move) const {
    return move != 0 && at.parameters[k] == (move > 0 ? upper(k) : lower(k));
  }

  // Those on a bound that the errors press against.
  Flags pressed(const Prediction& at) const {
    const Vector gradient = combination(at.errors.slopes, at.errors.values);
    Flags flags(count_);
    for (size_t k = 0; k < count_; ++k) flags[k] = is_barred(at, k, -gradient[k]) ? 1 : 0;
    return flags;
  }

  Regression regression(const Prediction& at, const Flags& is_held) const {
    Vector noise(count_);
    for (size_t k = 0; k < count_; ++k) noise[k] = 1e-14 * experiments_.size() / scale(k);
    return {at.errors, is_held, noise};
  }

  // At most 1 at a minimum.
  double distance(const Prediction& at) const {
    const double offset = regression(at, pressed(at)).offset();
    return offset == 0 ? 0
                       : offset / (least_offset * norm(at.errors.values) +
                                   rounding_offset * experiments_.size());
  }

  bool has_lost_effect(const Prediction& first) const {
    const Regression before = regression(first, Flags(count_)),
                     now = regression(best_, Flags(count_));
    return now.rank() < before.rank();
  }

  bool may_go_on() const {
    return experiments_.evaluations < last_evaluation_ && !setting_.stop_reason();
  }

  // Returns whether it has come to a minimum.
  bool descend(double reach) {
    last_evaluation_ = experiments_.evaluations +
                       std::int64_t{setting_.options.max_iterations} * std::int64_t(count_ + 2);
    while (may_go_on()) {
      const Vector before = best_.parameters;
      if (distance(best_) > 1) search(reach);
      polish();
      if (distance(best_) <= 1 ? !leave_saddle() : best_.parameters == before) break;
    }
    return failures(best_) == 0 && distance(best_) <= 1;
  }

  // MINPACK knows no bounds. So it moves those parameters that none holds back, until one meets its
  // bound, or a row that had failed is solved.
  void search(double reach) {
    Flags is_held = pressed(best_);
    const Vector step = regression(best_, is_held).step();
    std::vector<size_t> moving;
    Vector start;
    for (size_t k = 0; k < count_; ++k) {
      if (is_held[k] != 0 || is_barred(best_, k, step[k])) continue;
      moving.push_back(k);
      start.push_back(best_.parameters[k]);
    }
    Evaluation errors;
    const auto function = [&](std::span<const double> point) -> Answer {
      Vector wanted = best_.parameters;
      for (size_t j = 0; j < moving.size(); ++j) wanted[moving[j]] = point[j];
      const Prediction trial =
          wanted == best_.parameters ? best_ : experiments_.predict(within_bounds(wanted));
      const bool has_same_rows = trial.statuses == best_.statuses;
      if (improves(trial, best_)) {
        best_ = trial;
        if (!has_same_rows || trial.parameters != wanted || distance(best_) <= 1)
          return {.ends_search = true};
      }
      if (!has_same_rows || !std::isfinite(trial.sum_of_squares())) return {nullptr, !may_go_on()};
      errors = {trial.errors.values, Dense(trial.errors.values.size(), moving.size())};
      for (size_t i = 0; i < errors.values.size(); ++i) {
        for (size_t j = 0; j < moving.size(); ++j)
          errors.slopes(i, j) = trial.errors.slopes(i, moving[j]);
      }
      return {&errors, !may_go_on()};
    };
    if (!moving.empty())
      libraries().levenberg_marquardt(function, experiments_.measurement_count(), start, reach);
  }

  // The sum of squares is too flat to show the last digits, but its gradient shows them.
  void polish() {
    constexpr double near = 1e4, enough = 1e-3;
    for (double now = distance(best_); now > enough && now < near && may_go_on();) {
      Vector next = best_.parameters;
      add_multiple(next, 1, regression(best_, pressed(best_)).step());
      Prediction trial = experiments_.predict(within_bounds(next));
      const double then = trial.statuses == best_.statuses ? distance(trial) : infinity;
      if (!(then < now) || trial.sum_of_squares() > best_.sum_of_squares() + sum_noise()) return;
      best_ = std::move(trial);
      if (then > std::exchange(now, then) / 2 && then <= 1) return;
    }
  }

  double sum_noise() const {
    const double noise = rounding_offset * experiments_.size();
    return noise * (noise + 2 * norm(best_.errors.values)) + 1e-10 * best_.sum_of_squares();
  }

  // Slopes say nothing of a direction in which they are 0, as for a * b at a = b = 0.
  bool leave_saddle() {
    Dense directions = regression(best_, pressed(best_)).open_directions();
    if (directions.rows > 1) {
      Vector weights(directions.rows, 1);
      const Vector together = combination(directions, weights);
      weights[0] = -1;
      directions.add_row(combination(directions, weights));
      directions.add_row(together);
    }
    for (size_t i = 0; i < directions.rows; ++i) {
      double size = 0;
      for (size_t k = 0; k < count_; ++k)
        size = std::max(size, std::fabs(directions(i, k)) / scale(k));
      for (const double length : {0.01, -0.01, 0.9, -0.9}) {
        Vector next = best_.parameters;
        add_multiple(next, length / size, directions[i]);
        Prediction trial = experiments_.predict(within_bounds(next));
        if (!improves(trial, best_) ||
            trial.sum_of_squares() > best_.sum_of_squares() - sum_noise())
          continue;
        best_ = std::move(trial);
        return true;
      }
    }
    return false;
  }

  Fitting conclude() const {
    Fitting result{.estimates = best_.parameters,
                   .standard_errors = Vector(count_, not_a_number),
                   .correlations = Vector(count_ * count_, not_a_number),
                   .computed = best_.computed,
                   .evaluations = experiments_.evaluations};
    if (failures(best_) == 0) result.sum_of_squares = best_.sum_of_squares();
    judge(result.report);
    if (result.report.status == Status::Converged) add_errors(result);
    result.report.seconds.total = setting_.clock.seconds();
    return result;
  }

  void judge(Report& report) const {
    const auto fail = [&](Status status, const std::string& kind, const std::string& message) {
      report.status = status;
      report.diagnosis.push_back({kind, message});
    };
    if (const auto reason = setting_.stop_reason())
      return fail(*reason, "cut_short", "The fit was cut short.");
    std::vector<std::string> rows;
    for (size_t row = 0; row < best_.statuses.size(); ++row) {
      if (best_.statuses[row] == Status::Converged) continue;
      if (rows.empty()) report.status = best_.statuses[row];
      rows.push_back(std::to_string(row + 1));
    }
    if (!rows.empty()) {
      report.notes = experiments_.notes();
      return fail(
          report.status, "unsolved_experiments",
          fmt::format("The model has no solution for {} ({}). Correct or remove them, or "
                      "start from other values of the parameters.",
                      counted(rows.size(), "experiment"), diagnosis::listed(rows, rows.size())));
    }
    if (distance(best_) <= 1) return void(report.status = Status::Converged);
    fail(experiments_.evaluations < last_evaluation_ ? Status::Stalled : Status::IterationLimit,
         "no_minimum",
         "The search ended where the sum of squares still falls. The best parameters may be "
         "infinite, or beyond where the model has a solution. Try other starts, or bounds.");
  }

  void add_errors(Fitting& result) const {
    const Regression all = regression(best_, Flags(count_));
    const Dense covariance = all.covariance();
    result.degrees_of_freedom = int(experiments_.measurement_count() - all.rank());
    const double variance = result.degrees_of_freedom > 0
                                ? result.sum_of_squares / result.degrees_of_freedom
                                : not_a_number;
    for (size_t i = 0; i < count_; ++i) {
      result.standard_errors[i] =
          all.is_open(i) ? infinity : std::sqrt(variance * covariance(i, i));
      for (size_t j = 0; j < count_ && !all.is_open(i); ++j) {
        if (all.is_open(j)) continue;
        result.correlations[i * count_ + j] =
            i == j ? 1 : covariance(i, j) / std::sqrt(covariance(i, i) * covariance(j, j));
      }
    }
    add_notes(all, result);
  }

  void add_notes(const Regression& all, Fitting& result) const {
    const diagnosis::Wording wording(setting_.system, setting_.names);
    const auto note = [&](std::string_view words, FunctionRef<bool(size_t)> applies) {
      std::vector<Index> variables;
      for (size_t k = 0; k < count_; ++k) {
        if (applies(k)) variables.push_back(problem_.parameters[k]);
      }
      if (variables.empty()) return;
      result.report.notes.push_back(
          fmt::format(fmt::runtime(words), wording.variable_list(variables)));
    };
    const auto has_twin = [&](size_t k) {
      return std::ranges::count_if(std::span(result.correlations).subspan(k * count_, count_),
                                   [](double r) { return std::fabs(r) > 0.999; }) > 1;
    };
    note("No measurement depends on {}.", [&](size_t k) { return !all.has_effect(k); });
    note("The data cannot tell {} apart: other values of them fit as well.",
         [&](size_t k) { return all.has_effect(k) && all.is_open(k); });
    note("The data barely tell {} apart: a correlation is beyond 0.999.", has_twin);
    const Flags is_held = pressed(best_);
    note("A bound holds {} back, which the standard errors do not allow for.",
         [&](size_t k) { return is_held[k] != 0; });
    if (result.degrees_of_freedom == 0)
      result.report.notes.emplace_back("No measurement is left over for standard errors.");
  }

  const Setting& setting_;
  const State& state_;
  const FitProblem& problem_;
  size_t count_;
  Experiments experiments_;
  Vector start_;
  Prediction best_;
  std::int64_t last_evaluation_ = 0;
};

}  // namespace

Fitting fit(const Setting& setting, const State& state, const FitProblem& problem) {
  return Fitter(setting, state, problem).run();
}

}  // namespace qrcuda::studies
