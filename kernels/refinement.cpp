#include "kernels/refinement.hpp"

#include <algorithm>
#include <tuple>

namespace qrcuda {
namespace {

using reference::Precise;

// A row that holds to this has nothing left to show, even in extended precision.
constexpr double fine_error = 1e-18;

std::vector<double> rounded(const std::vector<Precise>& numbers) {
  std::vector<double> result(numbers.size());
  std::ranges::transform(numbers, result.begin(),
                         [](const Precise& v) { return static_cast<double>(v.value); });
  return result;
}

// Fractions of a variable's nominal, below which it is not its own scale.
constexpr double usual_floor = 1e-100;
constexpr double lowest_floor = 1e-280;  // Near where doubles end.

// A trace under a high power gains only a bit or so in each step. Large blocks get fewer.
int most_steps(const Batch& batch) {
  return std::clamp(4'000'000 / (batch.entry_count() + 1), 8, 2000);
}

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

}  // namespace

Refinement::Refinement(const Batch& batch, const Box& box, Backend& backend, int threads,
                       std::span<const double> start, const std::function<bool()>& should_stop)
    : batch_(batch),
      box_(box),
      own_scales_(box),
      linear_(batch, own_scales_, backend.make_evaluator(batch, own_scales_, 1)),
      free_size_(static_cast<Index>(std::ranges::count(batch.assigned, 0))),
      has_callback_(rows_with_callbacks(batch)),
      start_(start.begin(), start.end()),
      point_(start_),
      residuals_(batch.size()) {
  linear_.threads = threads;
  for (const double value : start) best_.push_back({value});
  if (follows_traces(should_stop)) {
    check_callback_sizes();
    return;
  }
  set_floor(usual_floor);
  iterate(should_stop);
  // LU may have taken a rounding error for a pivot, and leapt along a family of roots.
  if (least_error_ > 1e-15 && quality_ == linear::Quality::Exact) {
    linear_.solver_of(0).use_least_squares();
    iterate(should_stop);
  }
  move_to(best_);
  check_callback_sizes();
}

void Refinement::set_floor(double floor) {
  floor_ = floor;
  for (size_t j = 0; j < box_.nominal.size(); ++j) own_scales_.nominal[j] = floor * box_.nominal[j];
}

// Up a long column a component may dwindle through hundreds of orders, of which Newton's method
// leaves all but the first thirty as noise. Scaled by that noise, the Jacobian would seem singular.
// So those below a floor share its scale, and each step finds the orders that let the floor sink.
bool Refinement::follows_traces(const std::function<bool()>& should_stop) {
  constexpr double first_floor = 1e-16, sinking = 1e-12, rounding = 1e-15;
  constexpr int least_traces = 20, most_rough_steps = 28, most_precise_steps = 4;
  Index traces = 0;
  for (Index j = 0; j < free_size_; ++j)
    traces += start_[j] != 0 && std::fabs(start_[j]) < 1e-20 * box_.nominal[j] ? 1 : 0;
  if (traces < least_traces) return false;
  Point next = best_;
  const auto goes_on = [&](double error) {
    return error < infinity && find_correction() && quality_ == linear::Quality::Exact &&
           !(next = corrected()).empty() && !should_stop();
  };
  set_floor(first_floor);
  for (int step = 0;; ++step) {
    const double error = move_roughly(next);
    if (step == most_rough_steps || !goes_on(error)) return false;
    if (error <= 1e-10) break;
    set_floor(std::max(floor_ * sinking, lowest_floor));
  }
  set_floor(lowest_floor);
  for (int step = 0; step < most_precise_steps; ++step) {
    const double error = move_to(next);
    if (error <= rounding) least_error_ = error;
    if (error <= rounding || !goes_on(error)) break;
  }
  return least_error_ <= rounding;
}

// As move_to, but in doubles, which is ten times quicker. Rows near underflow do not count.
double Refinement::move_roughly(Point x) {
  x_ = std::move(x);
  point_ = rounded(x_);
  if (!linear_.move_to(point_).defined) return infinity;
  double worst = 0;
  for (Index i = 0; i < free_size_; ++i) {
    residuals_[i] = linear_.at.residual[i];
    const double size = linear_.scales.size[i];
    if (size > 1e20 * lowest_floor) worst = std::max(worst, relative_error(residuals_[i], size));
  }
  return worst;
}

// A trace that underflows has no digits to balance its rows with.
double Refinement::size_of_underflow(Index row) const {
  double size = 0;
  for (Index k = batch_.row_start[row]; k < batch_.row_start[row + 1]; ++k) {
    const Index j = batch_.columns[k];
    if (j < free_size_ && std::fabs(point_[j]) < own_scales_.nominal[j])
      size += std::fabs(linear_.scales.jacobian[k]) * 1e6 * own_scales_.nominal[j];
  }
  return size;
}

double Refinement::move_to(Point x) {
  x_ = std::move(x);
  rows_ = trace_rows(batch_, x_, linear_.threads);
  point_ = rounded(x_);
  const bool is_defined = linear_.move_to(point_).defined;
  sizes_ = linear_.scales.size;
  long double worst = is_defined ? 0 : infinity;
  for (Index i = 0; i < free_size_; ++i) {
    residuals_[i] = is_defined ? static_cast<double>(rows_[i].value) : not_a_number;
    if (floor_ == lowest_floor) sizes_[i] += size_of_underflow(i);
    if (std::isnan(residuals_[i] + 0 * sizes_[i])) return infinity;
    if (rows_[i].value != 0) worst = std::max(worst, std::fabs(rows_[i].value) / sizes_[i]);
  }
  return static_cast<double>(std::min(worst, 1e300L));
}

bool Refinement::find_correction() {
  quality_ = linear_.solve(0, residuals_, linear_.direction);
  for (double& entry : linear_.direction) entry = -entry;
  return std::ranges::all_of(linear_.direction, [](double entry) { return std::isfinite(entry); });
}

// Empty if that would be a leap, and no refinement.
Refinement::Point Refinement::corrected() const {
  Point next = x_;
  for (Index j = 0; j < free_size_; ++j) {
    const long double target = x_[j].value + linear_.direction[j];
    const bool is_inside = target >= box_.lower[j] && target <= box_.upper[j];
    next[j] = {is_inside
                   ? target
                   : bounded_step(point_[j], linear_.direction[j], box_.lower[j], box_.upper[j])};
    if (std::fabs(next[j].value - start_[j]) > 2 * variable_scale(start_[j], box_.nominal[j]))
      return {};
  }
  return next;
}

// Whether some variable has grown by much, and is to grow by more.
bool Refinement::is_on_its_way() const {
  for (Index j = 0; j < free_size_; ++j) {
    const double way = point_[j] - start_[j];
    if (std::fabs(point_[j]) > 1.3 * variable_scale(start_[j], box_.nominal[j]) &&
        linear_.direction[j] / way > 0.3)
      return true;
  }
  return false;
}

// It goes on for as long as some row that does not hold yet is still gaining.
void Refinement::iterate(const std::function<bool()>& should_stop) {
  constexpr int most_idle_steps = 3;
  std::vector<double> least(free_size_, infinity);
  Point next = best_;
  double last_error = infinity;
  for (int step = 0, idle = 0; step < most_steps(batch_) && !next.empty() && !should_stop();
       ++step) {
    const double error = move_to(std::move(next));
    if (error == infinity) return;
    if (error <= least_error_) std::tie(least_error_, best_) = std::tie(error, x_);
    ++idle;
    bool is_tiny = false;
    for (Index i = 0; i < free_size_; ++i) {
      const double residual = std::fabs(residuals_[i]);
      if (residual <= fine_error * sizes_[i] || residual > 0.7 * least[i]) continue;
      least[i] = residual;
      idle = 0;
      is_tiny = is_tiny || residual < 1e-200;
    }
    if (!find_correction()) return;
    if (error <= fine_error || idle > most_idle_steps || is_tiny || step + 1 == most_steps(batch_))
      break;
    next = corrected();
    const double rate = error / std::exchange(last_error, error);
    if (next.empty() && rate > 0.01 && rate < 0.7 && is_on_its_way()) is_running_off_ = true;
  }
  try_zeros();
}

// For the variables that are small and still on the move, or that no row can tell from 0.
void Refinement::try_zeros() {
  if (rows_.empty()) return;
  std::vector<double> influence(batch_.size(), 0);
  for (Index i = 0; i < batch_.size(); ++i) {
    for (Index k = batch_.row_start[i]; k < batch_.row_start[i + 1]; ++k) {
      const Index j = batch_.columns[k];
      influence[j] =
          std::max(influence[j], relative_error(linear_.scales.jacobian[k] * point_[j], sizes_[i]));
    }
  }
  Point zeroed = x_;
  bool has_any = false;
  for (Index j = 0; j < free_size_; ++j) {
    const double value = std::fabs(point_[j]);
    const bool is_vanishing =
        std::fabs(linear_.direction[j]) > 1e-3 * value || influence[j] < 1e-16;
    if (value == 0 || !is_vanishing || value > 1e-5 * box_.nominal[j] || box_.lower[j] > 0 ||
        box_.upper[j] < 0)
      continue;
    zeroed[j] = {};
    has_any = true;
  }
  if (!has_any) return;
  const double error = move_to(std::move(zeroed));
  if (error <= std::max(least_error_, 100 * fine_error))
    std::tie(least_error_, best_) = std::tie(error, x_);
}

// A callback's size comes from the slopes that it reports, so a wrong slope would excuse any
// residual.
void Refinement::check_callback_sizes() {
  if (std::ranges::count(has_callback_, 1) == 0) return;
  constexpr double change = 1e-6;
  std::vector<double> response(batch_.size(), 0);
  for (int trial = 0; trial < 4; ++trial) {
    std::vector<double> near = point_;
    for (Index j = 0; j < batch_.point_size(); ++j)
      near[j] *= 1 + change * random_factor(4 * j + trial);
    const std::span<const double> found = linear_.evaluator->residuals_at(near, {1});
    for (Index i = 0; i < free_size_; ++i)
      response[i] = std::fmax(response[i], std::fabs(found[i] - residuals_[i]) / change);
  }
  for (Index i = 0; i < free_size_; ++i) {
    if (has_callback(i)) sizes_[i] = std::min(sizes_[i], 100 * response[i]);
  }
}

// An intermediate's move is found as a difference of doubles, so a block with any may be left in
// doubt here, and is then examined like a singular one.
double Refinement::doubt_of(const Probe& probe) const {
  Point x = x_;
  for (Index j = 0; j < free_size_; ++j)
    x[j].value += linear_.direction[j] + static_cast<long double>(probe.offset(j));
  const std::vector<Precise> rows = trace_rows(batch_, x, linear_.threads);
  return probe.doubt(0, rounded(x), rounded(rows));
}

Refinement::Spread Refinement::find_spread(double level) {
  Spread spread{.is_loose = Flags(batch_.size(), 1)};
  if (least_error_ == infinity || !find_correction()) return spread;
  Probe probe(linear_, level);
  probe.aim(0, residuals_);
  linear_.solve_again(0, probe.targets, probe.shift);
  spread.is_singular = quality_ != linear::Quality::Exact;
  spread.is_confirmed = !spread.is_singular && doubt_of(probe) <= 1;
  if (spread.is_singular) {
    // What least squares cannot bring back of a random move lies along the null space.
    std::vector<double> move(batch_.size()), change(batch_.size(), 0), back(batch_.size());
    for (Index j = 0; j < batch_.size(); ++j) {
      move[j] =
          random_factor(j) * (point_[j] == 0 && j < free_size_ ? 0 : linear_.scales.variable[j]);
    }
    for (Index i = 0; i < batch_.size(); ++i) {
      for (Index k = batch_.row_start[i]; k < batch_.row_start[i + 1]; ++k) {
        change[i] += linear_.scales.jacobian[k] * move[batch_.columns[k]];
      }
    }
    linear_.solve_again(0, change, back);
    for (Index j = 0; j < batch_.size(); ++j)
      probe.shift[j] = std::fabs(probe.shift[j]) + std::fabs(move[j] - back[j]);
  }
  for (Index j = 0; j < free_size_; ++j) {
    spread.is_loose[j] = std::fabs(probe.shift[j]) <= 1e-5 * std::fabs(point_[j]) ? 0 : 1;
    if (std::fabs(probe.shift[j]) > 1e-6 * variable_scale(point_[j], box_.nominal[j]))
      spread.is_singular = true;
  }
  return spread;
}

std::vector<Precise> Refinement::trace(std::span<const double> point, const Flags& marked) const {
  Point x;
  for (const double value : point) x.push_back({value});
  for (Index j = 0; j < free_size_; ++j) x[j].moves = marked[j] != 0;
  return trace_rows(batch_, x, linear_.threads);
}

}  // namespace qrcuda
