#include "kernels/refinement.hpp"

#include <algorithm>
#include <bit>
#include <numeric>
#include <tuple>
#include <utility>

namespace qrcuda {
namespace {

constexpr double resolution = 0x1p-90;  // Of an unknown: what two doubles hold, with bits to spare.
constexpr int regular_steps = 3;        // A regular root needs no more.

// Only a trace has any. Else the endless slope at the end of a domain would excuse any residual.
double underflow_of(double value) {
  return resolution * std::fabs(value) < least_size ? least_size : 0;
}

// A trace under a high power gains only a bit or so in each step. Large blocks get fewer.
int most_steps(const Batch& batch) {
  return std::clamp(1'000'000 / (batch.entry_count() + 1), 12, 600);
}

// Enough for terms at both ends of the range of doubles to cancel, unless that takes too long.
int most_precision(const Batch& batch) { return is_large(batch) ? 384 : 3072; }

Flags rows_with_callbacks(const Batch& batch) {
  Flags flags(batch.size(), 0);
  for (const Group& group : batch.groups) {
    for (const Index row : group.rows) {
      if (batch.system->forms[group.form].callback) flags[row] = 1;
      for (Index k = batch.row_start[row]; k < batch.row_start[row + 1]; ++k) {
        if (batch.assigned[batch.columns[k]] != 0) flags[row] |= flags[batch.columns[k]];
      }
    }
  }
  return flags;
}

// How much the rows change with the leading digits of the point. A callback's size comes from the
// slopes that it reports, so without this a wrong slope would excuse any residual.
std::vector<double> responses_at(Linearization& linear, std::span<const double> point) {
  constexpr double change = 1e-6;
  linear.move_to(point);
  const std::vector<double> at_point(linear.at.residual.begin(), linear.at.residual.end());
  std::vector<double> responses(at_point.size(), 0);
  for (int trial = 0; trial < 4; ++trial) {
    std::vector<double> near(point.begin(), point.end());
    for (Index j = 0; j < std::ssize(near); ++j)
      near[j] *= 1 + change * random_factor(4 * j + trial);
    const std::span<const double> found = linear.evaluator->residuals_at(near, {1});
    for (size_t i = 0; i < responses.size(); ++i)
      responses[i] = std::fmax(responses[i], std::fabs(found[i] - at_point[i]) / change);
  }
  return responses;
}

// Watches the corrections. They shrink steadily towards a multiple root, and swing about a cusp.
class Pace {
 public:
  // Each unknown's correction is in its own scale.
  void note(std::vector<double> correction, bool has_gained, double error) {
    const double length = largest(correction), ratio = length / length_;
    const bool has_turned =
        std::inner_product(last_.begin(), last_.end(), correction.begin(), 0.0) < 0;
    if (has_turned && ratio > 0.9 && ratio < 10) damping_ = std::max(damping_ / 2, 0.125);
    is_steady_ = !has_turned && ratio > 0.45 && ratio < 0.96 && std::fabs(ratio - ratio_) < 0.003;
    idle = has_gained ? 0 : idle + 1;
    const bool is_same = std::fabs(error - std::exchange(error_, error)) <= 1e-3 * error;
    is_at_rest = !has_gained && !has_turned && is_same;
    strides = has_gained && ratio > 0.98 && length > resolution ? strides + 1 : 0;
    std::tie(last_, length_, ratio_) = std::tuple(std::move(correction), length, ratio);
  }

  // Of the next step. Aitken's sums up a steady series, unless that could take a trace to 0.
  double factor(double largest_relative_change) const {
    const double whole = damping_ / (1 - ratio_);
    return is_steady_ && whole * largest_relative_change < 0.5 ? whole : damping_;
  }

  // In a row: steps that gain nothing, and steps that gain but do not shrink.
  int idle = 0, strides = 0;
  bool is_at_rest = false;  // The last step changed nothing, and the next would be like it.

 private:
  static double largest(std::span<const double> values) {
    double most = 0;
    for (const double value : values) most = std::max(most, std::fabs(value));
    return most;
  }

  std::vector<double> last_;
  double length_ = infinity, ratio_ = 0, damping_ = 1, error_ = infinity;
  bool is_steady_ = false;
};

// Knuth's: the rounded sum, and exactly what it leaves out.
std::pair<double, double> two_sum(double a, double b) {
  const double sum = a + b, part = sum - a;
  return {sum, (a - (sum - part)) + (b - part)};
}

}  // namespace

Refinement::Refinement(Linearization& linear, const Box& box, double tolerance,
                       std::function<bool()> should_stop)
    : linear_(linear),
      batch_(linear.batch),
      box_(box),
      tolerance_(tolerance),
      should_stop_(std::move(should_stop)),
      free_size_(batch_.free_size()),
      has_callback_(rows_with_callbacks(batch_)),
      was_moving_(batch_.size(), 0),
      rows_(batch_.size()),
      is_open_(batch_.size(), 0),
      is_slow_(is_open_) {}

Refinement::Ending Refinement::run(std::span<const double> start) {
  start_.assign(start.begin(), start.end());
  if (std::ranges::count(has_callback_, 1) > 0) responses_ = responses_at(linear_, start);
  best_ = {start_, std::vector<double>(batch_.size(), 0)};
  Ending ending = iterate(best_);
  // LU may have taken a rounding error for a pivot, and leapt along a family of roots.
  if (ending == Ending::Stalled && least_error_ > 0 && quality_ == linear::Quality::Exact &&
      free_size_ > 1) {
    linear_.solver_of(0).use_least_squares();
    ending = iterate(best_);
  }
  // Least squares moves each unknown in its own scale, and so cannot take one that is noise to 0.
  if (ending == Ending::Stalled && least_error_ > 0 && quality_ != linear::Quality::Exact) {
    if (Point cleared = without_noise(); cleared != best_) iterate(std::move(cleared));
  }
  if (x_ != best_) move_to(best_);
  if (error_ == 0 && find_correction()) try_round_numbers();
  if (x_ != best_) move_to(best_);
  if (is_defined() && has_outrun_slopes()) return Ending::Moving;
  return error_ == 0 && ending != Ending::Moving ? Ending::Converged : ending;
}

// Far out on an asymptote an unknown's slopes fall below what any row resolves, so it seems at
// rest.
bool Refinement::has_outrun_slopes() {
  std::vector<double> steepest(batch_.size(), 0);
  for (size_t k = 0; k < batch_.columns.size(); ++k) {
    double& slope = steepest[batch_.columns[k]];
    slope = std::max(slope, std::fabs(linear_.at.jacobian[k]));
  }
  bool has_outrun = false;
  for (Index j = 0; j < free_size_; ++j) {
    const bool has_faded = steepest[j] > 0 && steepest[j] < least_size;
    if (!has_faded || std::fabs(x_.values[j]) <= box_.nominal[j]) continue;
    was_moving_[j] = 1;
    has_outrun = true;
  }
  return has_outrun;
}

// How much a row changes when its unknowns move by a part of themselves, or underflow.
double Refinement::reach_of(Index row, double relative) const {
  double reach = 0;
  for (Index k = batch_.row_start[row]; k < batch_.row_start[row + 1]; ++k) {
    const Index j = batch_.columns[k];
    const double slope = std::fabs(linear_.at.jacobian[k]);
    if (slope == 0) continue;
    reach += slope *
             (relative * (j < free_size_ ? std::fabs(x_.values[j]) : linear_.scales.variable[j]) +
              underflow_of(x_.values[j]));
  }
  return reach;
}

// What a row may be left with. An unknown at a round number has room for a far finer tail than
// others have, and under a huge slope, as in (1 - x) exp(75), that room would hide a contradiction.
double Refinement::resolution_of(Index row) const {
  double finest = resolution * box_.row_nominal[row];
  for (Index k = batch_.row_start[row]; k < batch_.row_start[row + 1]; ++k) {
    const Index j = batch_.columns[k];
    const double slope = std::fabs(linear_.at.jacobian[k]);
    if (slope == 0) continue;
    const double tail =
        j < free_size_ ? 0x1p53 * std::fabs(x_.tails[j]) : linear_.scales.variable[j];
    finest += slope * (resolution * tail + underflow_of(x_.values[j]));
  }
  return std::min(finest, reach_of(row, resolution));
}

double Refinement::callback_size(Index row) const {
  return std::min(linear_.scales.size[row], 100 * responses_[row]);
}

// The precision rises until each residual has digits, or is known to be negligible.
void Refinement::enclose_rows() {
  Flags moved(batch_.size(), 1);
  for (Index j = 0; j < std::ssize(enclosed_at_.tails); ++j)
    moved[j] =
        x_.values[j] != enclosed_at_.values[j] || x_.tails[j] != enclosed_at_.tails[j] ? 1 : 0;
  enclosed_at_ = x_;
  for (;; precision_ *= 2, std::ranges::fill(moved, 1)) {
    balls::update_rows(batch_, request(), moved, rows_);
    sharpen_slopes();
    bool is_sharp = true;
    for (Index i = 0; i < free_size_ && is_sharp; ++i) {
      is_sharp = rows_[i].radius <= 1e-6 * std::max(std::fabs(rows_[i].value), resolution_of(i));
    }
    if (is_sharp || precision_ >= most_precision(batch_)) return;
  }
}

// Near a multiple root or a hole, the slopes in doubles are all rounding. In a large block, only
// the rows that are slow to hold repay better ones.
void Refinement::sharpen_slopes() {
  if (is_large(batch_) && steps_ < regular_steps) return;
  if (is_large(batch_)) find_open_rows();
  for (Index i = 0; i < batch_.size(); ++i) is_slow_[i] |= is_large(batch_) ? is_open_[i] : 1;
  balls::Request finer = request();
  finer.precision *= 2;
  balls::sharpen_slopes(batch_, finer, is_slow_, linear_.at.jacobian);
}

void Refinement::weigh_rows() {
  for (Index i = 0; i < free_size_; ++i) {
    double row_norm = 0;
    for (Index k = batch_.row_start[i]; k < batch_.row_start[i + 1]; ++k)
      row_norm += std::fabs(linear_.at.jacobian[k]) * linear_.scales.variable[batch_.columns[k]];
    linear_.scales.weight[i] = row_weight(row_norm, 0, 1);
  }
}

double Refinement::find_open_rows() {
  double worst = 0;
  for (Index i = 0; i < free_size_; ++i) {
    const double residual = std::fabs(rows_[i].value);
    if (!std::isfinite(residual)) return infinity;
    if (has_callback_[i] != 0 && steps_ >= regular_steps &&
        residual <= tolerance_ * callback_size(i))
      rows_[i].value = 0;
    is_open_[i] = std::fabs(rows_[i].value) <= resolution_of(i) ? 0 : 1;
    if (is_open_[i] != 0)
      worst = std::max(worst, std::clamp(residual / linear_.scales.size[i], 1e-300, 1e300));
  }
  return worst;
}

void Refinement::move_to(Point x) {
  x_ = std::move(x);
  error_ = infinity;
  if (!linear_.move_to(x_.values).defined) return;
  std::copy(linear_.at.point.begin() + free_size_, linear_.at.point.begin() + batch_.size(),
            x_.values.begin() + free_size_);
  enclose_rows();
  error_ = find_open_rows();
  weigh_rows();
  if (error_ <= least_error_) std::tie(least_error_, best_) = std::tie(error_, x_);
}

std::vector<double> Refinement::residuals() const {
  std::vector<double> values(batch_.size());
  std::ranges::transform(rows_, values.begin(), &balls::Enclosure::value);
  return values;
}

bool Refinement::find_correction() {
  quality_ = linear_.solve(0, residuals(), linear_.direction);
  for (double& entry : linear_.direction) entry = -entry;
  return std::ranges::all_of(linear_.direction, [](double entry) { return std::isfinite(entry); });
}

// Empty if that would be a leap, and no refinement.
std::optional<Refinement::Point> Refinement::corrected(double factor) const {
  Point next = x_;
  for (Index j = 0; j < free_size_; ++j) {
    const double step = factor * linear_.direction[j], lower = box_.lower[j], upper = box_.upper[j];
    const auto [sum, rest] = two_sum(x_.values[j], step);
    auto [value, tail] = two_sum(sum, rest + x_.tails[j]);
    if (value - lower + tail < 0 || value - upper + tail > 0)
      std::tie(value, tail) = std::pair(bounded_step(x_.values[j], step, lower, upper), 0);
    if (std::fabs(value - start_[j]) > 2 * variable_scale(start_[j], box_.nominal[j]))
      return std::nullopt;
    // Least squares leaks into every unknown, and would revive those that were set to 0.
    if (x_.values[j] == 0 && quality_ != linear::Quality::Exact &&
        std::fabs(value) < linear_.scales.variable[j])
      continue;
    next.values[j] = value;
    next.tails[j] = tail;
  }
  return next;
}

// Whether some open row is well below the least that it has been.
bool Refinement::has_gained(std::vector<double>& least) const {
  bool gained = false;
  for (Index i = 0; i < free_size_; ++i) {
    if (is_open_[i] == 0 || std::fabs(rows_[i].value) > 0.7 * least[i]) continue;
    least[i] = std::fabs(rows_[i].value);
    gained = true;
  }
  return gained;
}

Refinement::Ending Refinement::iterate(Point start) {
  constexpr int most_idle_steps = 4, most_strides = 20;
  std::vector<double> least(free_size_, infinity);
  Pace pace;
  move_to(std::move(start));
  for (int step = 1; error_ > 0 && is_defined() && find_correction(); ++step, ++steps_) {
    std::vector<double> correction(free_size_);
    double largest_change = 0;
    for (Index j = 0; j < free_size_; ++j) {
      correction[j] = linear_.direction[j] / variable_scale(start_[j], box_.nominal[j]);
      was_moving_[j] = std::fabs(correction[j]) > 1e-6 ? 1 : 0;
      largest_change =
          std::max(largest_change, relative_error(linear_.direction[j], std::fabs(x_.values[j])));
    }
    pace.note(std::move(correction), has_gained(least), error_);
    std::optional<Point> next = corrected(pace.factor(largest_change));
    if (pace.strides >= (next ? most_strides : 2)) return Ending::Moving;
    const bool is_last =
        !next || pace.is_at_rest || pace.idle > most_idle_steps || step == most_steps(batch_);
    if (is_last || (step > 1 && std::has_single_bit(unsigned(step)))) {
      const double before = least_error_;
      try_round_numbers();
      if (next && least_error_ < before / 2) next = best_;
    }
    if (least_error_ == 0 || should_stop_()) break;
    if (is_last) return next && pace.idle + pace.strides == 0 ? Ending::Closing : Ending::Stalled;
    move_to(*next);
  }
  // An asymptote may come within the resolution before its strides have been counted out.
  return pace.strides > 2 ? Ending::Moving : Ending::Stalled;
}

bool Refinement::may_be_zero(Index j, double part_of_nominal) const {
  return std::fabs(x_.values[j]) <= part_of_nominal * box_.nominal[j] && box_.lower[j] <= 0 &&
         box_.upper[j] >= 0;
}

// With 0 for each unknown that is lost in the rounding of some row.
Refinement::Point Refinement::without_noise() const {
  constexpr double rounding = 1e-13;
  Point x = best_;
  for (Index i = 0; i < free_size_; ++i) {
    for (Index k = batch_.row_start[i]; k < batch_.row_start[i + 1]; ++k) {
      const Index j = batch_.columns[k];
      const double term = std::fabs(linear_.at.jacobian[k] * x.values[j]);
      if (j < free_size_ && may_be_zero(j, 1e-5) && term < rounding * linear_.scales.size[i])
        x.values[j] = x.tails[j] = 0;
    }
  }
  return x;
}

// Newton's method only nears 0, the end of a domain, or a multiple root. So an unknown that is
// still on the move is tried at 0 if it is small, and else at the nearest double.
void Refinement::try_round_numbers() {
  Point round = x_;
  // A row that is far from holding may have nothing but noise for terms.
  for (Index i = 0; i < free_size_; ++i) {
    if (!(std::fabs(rows_[i].value) > 1e-3 * linear_.scales.size[i])) continue;
    for (Index k = batch_.row_start[i]; k < batch_.row_start[i + 1]; ++k) {
      const Index j = batch_.columns[k];
      if (j < free_size_ && may_be_zero(j, 1e-16)) round.values[j] = round.tails[j] = 0;
    }
  }
  for (Index j = 0; j < free_size_; ++j) {
    const double value = std::fabs(x_.values[j]), change = 1e3 * std::fabs(linear_.direction[j]);
    if (change > std::fabs(x_.tails[j])) round.tails[j] = 0;
    if (change > value && may_be_zero(j, 1e-5)) round.values[j] = 0;
  }
  if (round != x_) move_to(std::move(round));
}

// A row may hold exactly on an edge, as a shut valve's does, but not by the unknowns' tails alone.
bool Refinement::is_continuous(double blur) const {
  balls::Request blurred = request();
  blurred.blur = blur;
  const std::vector<balls::Enclosure> rows = balls::enclose_rows(batch_, blurred);
  const std::vector<double> no_tails(batch_.size(), 0);
  std::vector<balls::Enclosure> rounded;
  for (Index i = 0; i < free_size_; ++i) {
    if (has_callback_[i] != 0 || !std::isnan(rows[i].value)) continue;
    if (!is_exact(i)) return false;
    if (rounded.empty()) rounded = balls::enclose_rows(batch_, {x_.values, no_tails, precision_});
    if (!(std::fabs(rounded[i].value) <= reach_of(i, blur))) return false;
  }
  return true;
}

bool Refinement::may_reach_zero(double blur) {
  if (!find_correction()) return false;
  std::vector<double> radii(batch_.size(), 0);
  for (Index j = 0; j < free_size_; ++j) {
    radii[j] = std::min(30 * std::fabs(linear_.direction[j]),
                        1e-3 * variable_scale(x_.values[j], box_.nominal[j]));
  }
  balls::Request blurred = request();
  blurred.blur = blur;
  blurred.radii = radii;
  const std::vector<balls::Enclosure> rows = balls::enclose_rows(batch_, blurred);
  bool may_break = false;
  for (Index i = 0; i < free_size_; ++i) {
    may_break = may_break || (is_exact(i) && std::isnan(rows[i].value));
    if (is_exact(i) || has_callback_[i] != 0) continue;
    // At a cusp, a steep slope makes a row seem nearer to 0 than it ever comes.
    const double least = std::fabs(rows[i].value) - rows[i].radius;
    if (std::isnan(least) || least > reach_of(i, 0)) return false;
  }
  return !may_break || (is_continuous(blur) && !leads_to_edge(std::move(radii)));
}

// A row may hold exactly only for as long as the rounding of other rows keeps its unknowns beside
// an edge.
bool Refinement::leads_to_edge(std::vector<double> radii) const {
  for (Index j = 0; j < free_size_; ++j) {
    const double value = x_.values[j];
    if (value == 0 || value + linear_.direction[j] == value) radii[j] = 0;
  }
  balls::Request ahead = request();
  ahead.radii = radii;
  const std::vector<balls::Enclosure> rows = balls::enclose_rows(batch_, ahead);
  for (Index i = 0; i < free_size_; ++i) {
    if (has_callback_[i] == 0 && std::isnan(rows[i].value)) return true;
  }
  return false;
}

bool Refinement::is_within_rounding(double level) const {
  for (Index i = 0; i < free_size_; ++i) {
    const double size = has_callback_[i] != 0 ? 0 : linear_.scales.size[i];
    if (is_open_[i] != 0 && !(std::fabs(rows_[i].value) <= level * size)) return false;
  }
  return true;
}

// What least squares leaves of the residuals is the combination of rows that no step can change.
std::vector<double> Refinement::find_disagreement() {
  std::vector<double> rest = residuals(), step(batch_.size());
  if (free_size_ > 1) {
    linear_.solver_of(0).use_least_squares();
    linear_.solve(0, rest, step);
    for (Index i = 0; i < batch_.size(); ++i) {
      for (Index k = batch_.row_start[i]; k < batch_.row_start[i + 1]; ++k)
        rest[i] -= linear_.at.jacobian[k] * step[batch_.columns[k]];
    }
  }
  for (Index i = 0; i < free_size_; ++i)
    rest[i] = rest[i] * linear_.scales.weight[i] * linear_.scales.weight[i];
  return rest;
}

bool Refinement::holds_within(double level) {
  const std::vector<double> factors = find_disagreement();
  const auto is_negative = [&](const std::vector<balls::Enclosure>& rows) {
    double sum = 0;
    for (Index i = 0; i < free_size_; ++i)
      sum += has_callback_[i] != 0 && is_open_[i] == 0 ? 0 : factors[i] * rows[i].value;
    return sum < 0;
  };
  if (is_negative(rows_)) return false;
  balls::Request nudged = request();
  for (int trial = 0; trial < 12; ++trial) {
    nudged.seed = trial / 2;
    nudged.nudge = trial % 2 == 0 ? level : -level;
    if (is_negative(balls::enclose_rows(batch_, nudged))) return true;
  }
  return false;
}

}  // namespace qrcuda
