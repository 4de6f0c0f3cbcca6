#include "solver/studies/design/search.hpp"

#include <algorithm>

#include "solver/studies/design/local_model.hpp"

namespace qrcuda::studies {
namespace {

using End = SearchResult::End;

// In the scales of the decisions.
constexpr double first_radius = 0.5, least_radius = 1e-4, settled_step = 1e-8;
// Parts of the objective: a gain that does not count, and a slope that does not.
constexpr double negligible_gain = 1e-10, negligible_slope = 1e-6;

class Search {
 public:
  Search(Program& program, const std::vector<Index>& decisions, const Vector& root,
         std::int64_t most_rounds)
      : program_(program),
        most_rounds_(most_rounds),
        space_(std::make_unique<ReducedSpace>(program, decisions, root)),
        here_(space_->settle(root)),
        weights_(program.limits.size(), 0) {}

  SearchResult run() && {
    if (here_) {
      first_ = here_;
      result_.end = iterate();
    }
    result_.design = std::move(feasible_ && !is_feasible() ? feasible_ : here_);
    result_.decisions = space_->decisions;
    result_.obstacle = space_->obstacle.words;
    return std::move(result_);
  }

 private:
  End iterate() {
    const Setting& setting = program_.setting;
    while (result_.rounds++ < most_rounds_ && !setting.stop_reason()) {
      if (has_run_off()) return End::Unbounded;
      space_->obstacle.words.clear();
      const Design origin = *here_;
      if (is_feasible()) feasible_ = here_;
      const LocalModel model(*space_, origin, radius_);
      update_weights(model);
      const bool is_stationary = has_settled(model) && is_critical(model);
      if (!is_stationary && improve(model)) {
        rebase(model.step().prices);
      } else if (!is_stationary && !is_critical(model)) {
        if (!probe(model, moves_along_axes())) return End::Stalled;
      } else if (!probe(model, model.doubtful_moves())) {
        return is_on_asymptote(model) ? End::Unbounded : finish(model);
      }
    }
    return End::CutShort;
  }

  bool is_feasible() const { return here_->is_feasible(); }

  bool has_run_off() const {
    return std::ranges::any_of(program_.variables, [&](Index v) {
      return std::fabs(here_->values[v]) > 1e20 * program_.scale_of(v, first_->values[v]) &&
             (here_->values[v] > 0 ? program_.state.upper[v] : -program_.state.lower[v]) ==
                 infinity;
    });
  }

  // Whether further steps would add no digits.
  bool has_settled(const LocalModel& model) {
    const double length = model.step().length, last = std::exchange(last_length_, length);
    return length <= settled_step || length > 0.8 * last;
  }

  // The first-order conditions. A short step is no proof by itself, as a kink passes for a great
  // curvature; nor is a small slope, as it may go on for long.
  bool is_critical(const LocalModel& model) {
    const LocalModel::Step& step = model.step();
    if (!is_feasible() || step.is_partial || step.is_cut) return false;
    const double size = std::fabs(here_->objective());
    const bool is_short = step.length <= settled_step;
    if (!is_short && std::fabs(step.gain) > negligible_gain * size + noise()) return false;
    const double slope = model.lagrangian_slope() - noise();
    if (slope <= negligible_slope * std::max(size, model.objective_slope())) return true;
    // Where the objective vanishes, its size is no measure of a slope.
    return is_short &&
           slope <= std::max(1e-11 * model.curvature(), 1e-10 * std::fabs(first_->objective())) &&
           rises_beyond(model);
  }

  // Before a fold or a pole the curvature is as great as at a sharp minimum, but nothing rises.
  bool rises_beyond(const LocalModel& model) {
    const LocalModel::Step& step = model.step();
    if (step.length == 0) return true;
    const auto beyond = trial(model, scaled(100 * settled_step / step.length, step.move));
    return beyond && merit(*beyond) >= merit(*here_) - noise();
  }

  double noise() const { return 1e-14 * here_->sizes[0]; }

  // Powell's rule, by which they fall only slowly.
  void update_weights(const LocalModel& model) {
    const Vector wanted = model.penalties();
    for (size_t i = 0; i < weights_.size(); ++i)
      weights_[i] = std::max(wanted[i], std::min((weights_[i] + wanted[i]) / 2, 10 * wanted[i]));
  }

  double merit(const Design& design) const {
    double sum = design.objective();
    for (size_t i = 0; i < weights_.size(); ++i)
      sum += weights_[i] * std::max(design.excess(i) - 1e-13 * design.sizes[i + 1], 0.0);
    return sum;
  }

  std::optional<Design> trial(const LocalModel& model, std::span<const double> move) {
    ++result_.evaluations;
    return space_->reach(*here_, model.decisions_after(move));
  }

  bool improve(const LocalModel& model) { return search_line(model) || run_slsqp(model); }

  // A short run, as its estimate of the Hessian is soon worse than a new one.
  bool run_slsqp(const LocalModel& model) {
    const Design origin = *here_;
    const Vector zero(space_->decisions.size(), 0);
    const int last = result_.evaluations + 6;
    Evaluation functions = model.in_coordinates(origin, zero);
    double length = 0;
    const auto function = [&](std::span<const double> coordinates) -> Answer {
      if (std::ranges::equal(coordinates, zero)) return {&functions};
      const Vector move = model.move_of(coordinates);
      std::optional<Design> design = trial(model, move);
      const bool is_over = result_.evaluations >= last || program_.setting.stop_reason();
      if (!design) return {nullptr, is_over};
      functions = model.in_coordinates(*design, coordinates);
      const double gain = merit(*here_) - merit(*design);
      if (gain > noise()) {
        here_ = std::move(design);
        length = linear::largest_magnitude(move);
      }
      return {&functions, is_over || std::fabs(gain) < 1e-6 * (merit(origin) - merit(*here_))};
    };
    libraries().slsqp(function, functions.values.size(), zero.size());
    if (length > 0) radius_ = std::max(radius_, length);
    return length > 0;
  }

  bool search_line(const LocalModel& model) {
    constexpr int tries = 20;
    const LocalModel::Step& step = model.step();
    const double before = merit(*here_), promised = step.gain + model.relief(step, weights_);
    // Where the gain would be lost in rounding, it is enough that nothing is lost.
    const double slack = promised <= 1e3 * noise() ? 1e3 * noise() : 0;
    double share = 1;
    for (int count = 0; count < tries && share * step.length > 1e-14; ++count) {
      const auto is_good = [&](const std::optional<Design>& design) {
        return design && merit(*design) < before - 1e-2 * share * promised + slack;
      };
      std::optional<Design> design = trial(model, scaled(share, step.move));
      if (design && count == 0) correct(model, promised, *design);
      if (is_good(design)) {
        const bool is_as_promised = before - merit(*design) + slack > promised / 2;
        if (count > 0) radius_ = std::max(share * step.length, least_radius);
        if (count == 0 && is_as_promised) radius_ = std::max(radius_, 3 * step.length);
        here_ = std::move(design);
        return true;
      }
      if (program_.setting.stop_reason()) break;
      share *= design ? shortening(share * promised, merit(*design) - before) : retreat(count);
    }
    return false;
  }

  // Second-order corrections, for as long as it is the limits' curving that spoils a full step.
  void correct(const LocalModel& model, double promised, Design& design) {
    Vector move = model.step().move;
    for (int count = 0; count < 5; ++count) {
      const double penalty = merit(design) - design.objective();
      if (merit(design) <= merit(*here_) - promised / 2 || penalty <= std::fabs(promised) / 4)
        return;
      move = model.corrected(move, design);
      std::optional<Design> next = trial(model, move);
      if (!next || !(merit(*next) < merit(design))) return;
      design = std::move(*next);
      if (merit(design) - design.objective() > penalty / 2) return;
    }
  }

  // To the lowest point of a parabola.
  static double shortening(double promised, double rise) {
    return std::clamp(promised / (promised + rise + std::fabs(promised)), 0.1, 0.5);
  }

  // Often only the very end is singular, as where a flow vanishes on its bound.
  double retreat(int count) const {
    const double reach = space_->obstacle.reach;
    return reach > 0.99 && count == 0 ? 0.95 : std::clamp(0.7 * reach, 0.01, 0.5);
  }

  Dense moves_along_axes() const {
    Dense moves = identity(space_->decisions.size());
    for (size_t k = 0; k < moves.columns; ++k) moves.add_row(scaled(-1, moves[k]));
    return moves;
  }

  // The binding limits count at their prices, as a step along them leaves them where they curve.
  double lagrangian(const LocalModel& model, const Design& design) const {
    const Vector& prices = model.step().prices;
    double sum = merit(design);
    for (size_t i = 0; i < prices.size() && is_feasible(); ++i) {
      if (prices[i] > 0)
        sum += prices[i] * design.excess(i) - weights_[i] * std::max(design.excess(i), 0.0);
    }
    return sum;
  }

  double least_gain() const {
    return 10 * negligible_gain * std::fabs(here_->objective()) + 100 * noise();
  }

  // Tries real steps where the derivatives prove nothing: at a saddle, or on a plateau.
  bool probe(const LocalModel& model, const Dense& moves) {
    const double before = lagrangian(model, *here_);
    if (probed_ && before > *probed_ - least_gain())
      return false;  // The last escape came to nothing.
    for (size_t k = 0; k < moves.rows && !program_.setting.stop_reason(); ++k) {
      if (!probe_along(model, scaled(1 / norm(moves[k]), moves[k]))) continue;
      probed_ = before;
      result_.is_flat = false;
      result_.tests.clear();
      return true;
    }
    return false;
  }

  // The objective still falls, if by nothing that counts, and no limit ends that way. On a true
  // plateau it has no slope, or is as flat behind as ahead.
  bool is_on_asymptote(const LocalModel& model) {
    const LocalModel::Step& step = model.step();
    if (!result_.is_flat || step.length <= settled_step || !(step.gain > 0)) return false;
    const auto move = [&](double length) { return scaled(length / step.length, step.move); };
    if (model.decisions_after(move(1e9)) == model.decisions_after(move(2e9))) return false;
    const double level = here_->objective() + least_gain();
    const std::optional<Design> ahead = trial(model, move(10)), behind = trial(model, move(-1));
    return ahead && ahead->is_feasible() && ahead->objective() <= level &&
           (!behind || behind->objective() > level);
  }

  bool probe_along(const LocalModel& model, const Vector& direction) {
    constexpr double near = 3e-3, middle = 0.1;
    const double before = lagrangian(model, *here_), least = least_gain();
    std::optional<Design> design;
    // NaN if it cannot be reached. If it is a gain, the search is there.
    const auto rise_at = [&](double length) {
      design = trial(model, scaled(length, direction));
      const double rise = design ? lagrangian(model, *design) - before : not_a_number;
      if (rise < -least) {
        here_ = design;
        radius_ = std::max(radius_, length);
      }
      return rise;
    };
    const double rise = rise_at(middle);
    if (rise < -least) return true;
    const std::optional<Design> aside = design;
    const double near_rise = rise_at(near);
    if (near_rise < -least) return true;
    // With no curvature of its own, it may be the side of a valley that bends away downhill.
    if (rise > least && near_rise < 0.1 * rise * std::pow(near / middle, 2))
      result_.tests.push_back(aside->values);
    if (!(rise <= least)) return false;
    result_.is_flat = true;
    return std::ranges::any_of(std::array{0.5, 1.0, 2.0, 10.0},
                               [&](double length) { return rise_at(length) < -least; });
  }

  // Decisions that the solver has chosen give way to others before a fold, and to variables that
  // meet their bounds, which are then never crossed.
  void rebase(std::span<const double> prices) {
    const size_t named = program_.problem.decisions.size();
    std::vector<Index> decisions = space_->decisions;
    if (decisions.size() == named) return;
    Vector preferences(here_->values.size(), 1);
    Dense tangents(0, here_->tangents.columns);
    for (size_t k = named; k < decisions.size(); ++k) {
      preferences[decisions[k]] = 5;
      tangents.add_row(here_->tangents[k]);
    }
    for (size_t i = 0; i < prices.size(); ++i) {
      const Index v = program_.limits[i].term.variable;
      if (prices[i] > 0 && v >= 0) preferences[v] *= 100;
    }
    const std::vector<Index> chosen =
        choose_decisions(program_, tangents, here_->values, preferences);
    std::ranges::copy(chosen, decisions.begin() + std::ptrdiff_t(named));
    if (decisions == space_->decisions) return;
    auto space = std::make_unique<ReducedSpace>(program_, decisions, here_->values);
    std::optional<Design> design = space->settle(here_->values);
    if (!design) return;
    // The round's model still refers to the old one.
    retired_ = std::exchange(space_, std::move(space));
    here_ = std::move(design);
  }

  void find_other_starts(const LocalModel& model) {
    const Dense moves = model.releasing_moves();
    for (size_t k = 0; k < moves.rows; ++k) {
      auto design = trial(model, scaled(first_radius, moves[k]));
      if (!design) design = trial(model, scaled(first_radius * retreat(1), moves[k]));
      if (design) result_.other_starts.push_back(std::move(design->values));
    }
  }

  // The last step is too short to change the verdict, but it gives the binding limits their digits.
  End finish(const LocalModel& model) {
    if (program_.setting.stop_reason()) return End::CutShort;
    const LocalModel::Step& step = model.step();
    result_.prices = step.prices;
    std::optional<ReducedSpace::Adjoint> adjoint = space_->adjoint(*here_, step.prices);
    if (!adjoint) return End::Stalled;
    result_.multipliers = std::move(adjoint->multipliers);
    find_other_starts(model);
    if (step.length == 0 || step.length > settled_step) return End::Optimal;
    std::optional<Design> last = trial(model, step.move);
    if (!last || merit(*last) > merit(*here_) + 100 * noise()) return End::Optimal;
    std::swap(here_, last);
    if (!is_feasible()) std::swap(here_, last);
    return End::Optimal;
  }

  Program& program_;
  std::int64_t most_rounds_;
  std::unique_ptr<ReducedSpace> space_, retired_;
  std::optional<Design> here_, first_, feasible_;  // The last that was.
  Vector weights_;                                 // Of the violations in the merit, by limit.
  double radius_ = first_radius, last_length_ = infinity;
  std::optional<double> probed_;  // The Lagrangian where a probe last found a way on.
  SearchResult result_;
};

}  // namespace

// The first optimum is often a corner that the search ran into, with a better one just beyond a
// ridge. So it searches again from where each binding limit is left, for a modest number of rounds.
SearchResult search(Program& program, const FirstRoot& root) {
  const int iterations = program.setting.options.max_iterations;
  const auto most_rounds = iterations * (1 + std::ssize(root.decisions));
  SearchResult best = Search(program, root.decisions, root.values, most_rounds).run();
  for (int spare = iterations / 2; best.end == End::Optimal && best.rounds < most_rounds;) {
    const bool is_test = !best.tests.empty();
    std::vector<Vector>& starts = is_test ? best.tests : best.other_starts;
    if (starts.empty() || (!is_test && spare <= 0)) break;
    SearchResult other =
        Search(program, best.decisions, starts.back(), is_test ? iterations : spare).run();
    starts.pop_back();
    spare -= is_test ? 0 : other.rounds;
    other.rounds = best.rounds += other.rounds;
    other.evaluations = best.evaluations += other.evaluations;
    if ((other.end == End::Optimal || is_test) && other.design && other.design->is_feasible() &&
        other.design->objective() < best.design->objective() - 1e-7 * best.design->sizes[0])
      best = std::move(other);
  }
  return best;
}

}  // namespace qrcuda::studies
