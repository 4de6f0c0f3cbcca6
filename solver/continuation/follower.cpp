#include "solver/continuation/follower.hpp"

#include <algorithm>
#include <utility>

namespace qrcuda::continuation {
namespace {

constexpr double first_length = longest_step / 2;
// The rest are parts of the path's extent. A turn that is still sharp at this length is a corner.
constexpr double corner_length = 1e-3;
// Curves that come nearer than this are taken to cross. Much nearer, rounding hides their tangents.
constexpr double crossing_length = 1e-5;
constexpr double shortest_length = 1e-7;

constexpr int most_steps = 2000;
// An S-curve may swing far behind its start, but does so in a few growing steps. The lower branch
// of a power network wanders there without end, so a large system gets fewer.
int most_steps_behind(Index size) { return std::clamp(20'000 / (size + 1), 12, 40); }

// What a step may do, as parts of its length.
struct Boldness {
  double deviation, contraction;
};
constexpr Boldness smooth{0.15, trusted_contraction}, cornering{2, trusted_contraction},
    bold{1, 0.7};

// Hermite's cubic for t over one step, as s goes from 0 to 1.
struct Cubic {
  double at(double s) const { return start + s * (slope + s * (square + s * cube)); }
  double slope_at(double s) const { return slope + s * (2 * square + 3 * s * cube); }
  // Given that the slopes at the ends differ in sign.
  double turning_point() const {
    double low = 0, high = 1;
    for (int halvings = 0; halvings < 30; ++halvings)
      (slope_at((low + high) / 2) * slope > 0 ? low : high) = (low + high) / 2;
    return low;
  }
  // Whether its slope sags between the ends, as it does where they hide two folds.
  bool sags(double slack) const {
    const double s = -square / (3 * cube);
    const double least = std::min(std::fabs(slope), std::fabs(slope_at(1)));
    return s > 0 && s < 1 && slope_at(s) * std::copysign(1.0, slope) + slack < least / 2;
  }

  double start, slope, square, cube;
};

class Follower {
 public:
  Follower(Curve& curve, Vector start, const Rules& rules)
      : curve_(curve),
        rules_(rules),
        corrector_(curve, start),
        t_(static_cast<Index>(start.size()) - 1),
        here_{std::move(start)} {
    path_.is_trivial = rules.starts_trivial;
  }

  Path run() && {
    path_.end = begin() ? travel() : Obstacle{End::Impasse};
    if (!path_.has_arrived()) note(path_.end);
    if (path_.branch_points > 0) path_.is_trivial = !curve_.washed_out(here_.y).empty();
    path_.y = std::move(here_.y);
    path_.sign = here_.sign;
    return std::move(path_);
  }

 private:
  bool begin() {
    Curve::Linear linear{here_.y, here_.y};
    if (!curve_.linearize(here_.y, linear)) return false;
    here_.tangent = linear.slope;
    here_.sign = linear.sign;
    here_.error = corrector_.norm(linear.correction);
    note_rate();
    return true;
  }

  // How far the unknowns would move over the whole line, at their present rate.
  void note_rate() {
    Vector unknowns = here_.tangent;
    const double change = std::fabs(std::exchange(unknowns[t_], 0));
    corrector_.note_extent(corrector_.norm(unknowns) / change);
  }

  Obstacle travel() {
    for (int steps = 0, behind = 0;
         steps < most_steps * (1 + 0.01 / rules_.spacing) && behind < most_steps_behind(t_);
         ++steps) {
      const double rate = rate_of_t();
      if (!step() && !leave_impasse()) break;
      if (here_.t() >= 1) return {End::Arrived, 1};
      if (here_.t() <= rules_.lowest) return {End::Returned, here_.t()};
      if (runs_off(rate)) return {End::Infinity, here_.t(), corrector_.leader(here_.tangent)};
      if (here_.t() < 0 && here_.tangent[t_] < 0) ++behind;
    }
    if (length_ >= shortest() || !curve_.may_go_on()) return {End::GivenUp, here_.t()};
    // The goal may be the very fold, bound or branch point. Only a verdict can tell.
    if (1 - here_.t() <= 10 * shortest() * corrector_.scale(t_)) return {End::Arrived, 1};
    if (!blocker_) blocker_ = bound_ahead();
    if (blocker_) return {End::Bound, here_.t(), blocker_->variable, blocker_->bound};
    return {End::Impasse, here_.t()};
  }

  // Equations often turn singular just short of a bound, as where a flow vanishes. Of the variables
  // that are about to meet theirs, this is the quickest.
  std::optional<Blocker> bound_ahead() const {
    const Box& box = curve_.box();
    std::optional<Blocker> quickest;
    double speed = corner_length;
    for (Index j = 0; j < t_; ++j) {
      const double wanted = here_.y[j] + 10 * corner_length * here_.tangent[j];
      const double inside = std::min(std::max(wanted, box.lower[j]), box.upper[j]);
      if (wanted == inside || std::fabs(here_.tangent[j]) <= speed * corrector_.scale(j)) continue;
      speed = std::fabs(here_.tangent[j]) / corrector_.scale(j);
      quickest = {j, inside, wanted};
    }
    return quickest;
  }

  double shortest() const { return shortest_length * corrector_.extent(); }
  double rate_of_t() const { return std::fabs(here_.tangent[t_]) / corrector_.norm(here_.tangent); }

  // An unknown goes on growing, while t has come to a stand. That is judged beside the way that t
  // has come, as a line over many decades has all its folds in a tiny part.
  bool runs_off(double last_rate) const {
    const Index leader = corrector_.leader(here_.tangent);
    return rate_of_t() < std::min(last_rate, 1e-9 * std::min(widest_t_, 1.0)) &&
           length_ >= corner_length && std::fabs(here_.y[leader]) >= corrector_.scale(leader);
  }

  void note(const Obstacle& obstacle) {
    if (obstacle.t >= path_.farthest.t) path_.farthest = obstacle;
  }

  // Takes the longest step that it can trust. False if none is short enough.
  bool step() {
    const double size = corrector_.norm(here_.tangent);
    for (double& entry : here_.tangent) entry /= size;
    length_ = std::min({length_, longest_step, rules_.spacing * corrector_.extent()});
    if (path_.is_trivial)
      length_ = std::min(length_, spacing_on_trivial_root / std::fabs(here_.tangent[t_]));
    for (double growth = 3; length_ >= shortest() && curve_.may_go_on(); growth = 1) {
      std::optional<double> strain = try_step();
      if (!strain) strain = try_across_corners();
      if (strain) {
        length_ *= std::clamp(0.7 / *strain, 0.5, growth);
        length_ = std::max(length_, shortest());
        return true;
      }
      length_ *= blocker_ ? std::clamp(0.95 * room_for(*blocker_), 0.01, 0.95) : 0.4;
    }
    return false;
  }

  // The part of the last try that lay within the bound.
  double room_for(const Blocker& blocker) const {
    const double value = here_.y[blocker.variable];
    return (blocker.bound - value) / (blocker.wanted - value);
  }

  // Returns the strain of a step that was taken.
  std::optional<double> try_step() {
    const Vector& tangent = here_.tangent;
    const double goal = tangent[t_] > 0 ? 1 : rules_.lowest;
    const double to_goal = (goal - here_.t()) / tangent[t_];
    const bool lands = length_ * 1.05 >= to_goal;  // Rather than leave a sliver.
    if (lands) length_ = to_goal;
    const Index held = lands ? t_ : corrector_.leader(tangent);
    Vector predicted = corrector_.moved(here_.y, tangent, length_);
    if (lands) predicted[t_] = goal;
    const double wanted = here_.y[held] + length_ * tangent[held];
    if (held != t_ && predicted[held] != wanted) {
      const Box& box = curve_.box();
      blocker_ = {held, tangent[held] > 0 ? box.upper[held] : box.lower[held], wanted};
      return std::nullopt;
    }
    const bool is_short = length_ <= corner_length * corrector_.extent();
    const Boldness boldness = !rules_.keeps_branch ? bold : is_short ? cornering : smooth;
    auto [next, strain, blocker] = corrector_.correct(
        std::move(predicted), tangent, held,
        {length_, boldness.deviation * length_ + here_.error, boldness.contraction, false,
         rules_.keeps_branch ? here_.t() : infinity});
    blocker_ = blocker;
    if (!next || (!lands && !is_in_range(next->t()))) return std::nullopt;
    const double bending = turn_to(*next) / (2 * smooth.deviation);
    if (!is_trusted(*next, bending <= 1, is_short, lands)) return std::nullopt;
    const bool crosses = rules_.keeps_branch && is_reoriented(*next);
    const double taken = length_;
    move_to(std::move(*next), held, taken);
    if (crosses) pass_branch_point();
    return rules_.keeps_branch && bending <= 1 ? std::max(strain, bending) : strain;
  }

  // A step across corners turns sharply however short it is, and its leader may stop at one. So t
  // is held instead. That the determinant keeps its sign shows that none of them is a fold.
  std::optional<double> try_across_corners() {
    // A drawing has to show where they are.
    if (rules_.visit && length_ > corner_length * corrector_.extent()) return std::nullopt;
    const Pieces before = curve_.pieces(here_.y);
    if (before.empty()) return std::nullopt;
    Vector predicted = here_.y;
    for (Index j = 0; j <= t_; ++j) predicted[j] += length_ * here_.tangent[j];
    if (curve_.pieces(predicted) == before) return std::nullopt;
    predicted = corrector_.moved(here_.y, here_.tangent, length_);
    // Rounding must not leave a step that was meant to land just short of its goal.
    if (predicted[t_] > 1 - 1e-12) predicted[t_] = 1;
    predicted[t_] = std::max(predicted[t_], rules_.lowest);
    auto [next, strain, blocker] =
        corrector_.correct(std::move(predicted), here_.tangent, t_,
                           {length_, longest_step, trusted_contraction, true});
    if (!next || next->sign * here_.sign <= 0 ||
        !are_across_corners(before, curve_.pieces(next->y)))
      return std::nullopt;
    jump_to(std::move(*next));
    return strain;
  }

  bool is_in_range(double t) const { return t < 1 && t > rules_.lowest; }
  bool turns_back(const Point& next) const { return here_.tangent[t_] * next.tangent[t_] < 0; }

  // The determinant changes its sign at each fold. If it does so anywhere else, the step has passed
  // a branch point, or has jumped to another curve.
  bool is_reoriented(const Point& next) const {
    return here_.sign * next.sign != 0 && (here_.sign != next.sign) != turns_back(next);
  }

  double turn_to(const Point& next) const {
    Vector change = next.tangent;
    for (Index j = 0; j <= t_; ++j) change[j] -= here_.tangent[j];
    return corrector_.norm(change);
  }

  Cubic cubic_to(const Point& next, double length) const {
    const double first = length * here_.tangent[t_], last = length * next.tangent[t_];
    const double change = next.t() - here_.t();
    return {here_.t(), first, 3 * change - 2 * first - last, first + last - 2 * change};
  }

  bool is_trusted(const Point& next, bool is_smooth, bool is_short, bool lands) const {
    const Cubic cubic = cubic_to(next, length_);
    if (turns_back(next)) {
      // The goal must not hide in the tip of the fold.
      const double tip = cubic.at(cubic.turning_point());
      const double nearer =
          cubic.slope > 0 ? std::max(here_.t(), next.t()) : std::min(here_.t(), next.t());
      if (!is_in_range(2 * tip - nearer)) return false;
    }
    if (!rules_.keeps_branch) return is_short || !is_reoriented(next);
    if (is_reoriented(next)) return is_smooth && length_ <= crossing_length * corrector_.extent();
    if (is_short) return true;
    const double slack = 2 * (here_.error + next.error) * corrector_.scale(t_);
    return is_smooth && (lands || turns_back(next) || !cubic.sags(slack));
  }

  void move_to(Point next, Index held, double length) {
    if (turns_back(next)) {
      const Cubic cubic = cubic_to(next, length);
      ++path_.folds;
      note({End::Fold, cubic.at(cubic.turning_point())});
      if (rules_.visit) rules_.visit(locate_fold(next, held, length), true);
    }
    jump_to(std::move(next));
  }

  void jump_to(Point next) {
    here_ = std::move(next);
    widest_t_ = std::max(widest_t_, std::fabs(here_.t()));
    blocker_.reset();
    corrector_.note_reached(here_.y);
    if (rules_.visit) rules_.visit(here_.y, false);
  }

  // Where the tangent's t is 0, by the Illinois method along the held coordinate.
  Vector locate_fold(Point far, Index held, double length) {
    Point near = here_;
    double near_slope = near.tangent[t_];
    for (int count = 0; count < 40 && far.tangent[t_] != 0; ++count) {
      const double gap = (near.y[held] - far.y[held]) / here_.tangent[held];
      const double move = gap * far.tangent[t_] / (far.tangent[t_] - near_slope);
      // At the fold itself the Jacobian is singular, which ends the search too.
      Vector predicted = corrector_.moved(far.y, far.tangent, move);
      if (std::fabs(move) <= 1e-8 * length) return predicted;
      auto next = corrector_.correct(predicted, here_.tangent, held, {0, length}).point;
      if (!next) return std::fabs(move) <= 1e-3 * length ? predicted : far.y;
      near_slope =
          next->tangent[t_] * far.tangent[t_] < 0 ? (near = far).tangent[t_] : near_slope / 2;
      far = std::move(*next);
    }
    return far.y;
  }

  void pass_branch_point() {
    ++path_.branch_points;
    const std::vector<Index> washed_out = curve_.washed_out(here_.y);
    if (washed_out.empty()) return;
    Vector across = curve_.null_vector(here_.y);
    const auto part = [&](Index j) { return std::fabs(across[j]) / corrector_.scale(j); };
    const Index held = std::ranges::max(washed_out, {}, part);
    if (!(part(held) > crossing_length * corrector_.norm(across))) return;
    // The other branch is the one on which that variable is not 0.
    const double size = part(held);
    for (const double side : {1 / size, -1.0}) {
      for (double& entry : across) entry *= side;
      const std::optional<Point> next = hop(here_.y, across, held);
      if (!next) continue;
      set_out_from(*next);
      path_.is_trivial = !curve_.washed_out(here_.y).empty();
      return;
    }
  }

  // A short step along another direction, which has no turn to answer for but must not leap in t.
  std::optional<Point> hop(const Vector& from, const Vector& direction, Index held) {
    const double extent = corrector_.extent();
    const double furthest = 10 * corner_length * extent * corrector_.scale(t_);
    for (double length = corner_length * extent; length >= crossing_length * extent; length /= 8) {
      Vector predicted = corrector_.moved(from, direction, length);
      if (predicted[held] != from[held] + length * direction[held]) continue;
      if (held == t_) predicted[t_] = std::min(predicted[t_], 1.0);
      // To full accuracy, as so near a branch point the tangent turns on the last digits.
      auto next = corrector_.correct(predicted, direction, held, {0, infinity}).point;
      if (next && next->t() <= 1 && std::fabs(next->t() - from[t_]) <= furthest &&
          leads_on(*next, length))
        return next;
    }
    return std::nullopt;
  }

  void set_out_from(Point point) {
    jump_to(std::move(point));
    note_rate();
    length_ = corner_length * corrector_.extent();
  }

  // A point in a family of roots, as where all flows have stopped, is on no curve.
  bool leads_on(const Point& point, double length) {
    const double step = length / corrector_.norm(point.tangent);
    return corrector_
        .correct(corrector_.moved(point.y, point.tangent, step), point.tangent,
                 corrector_.leader(point.tangent),
                 {length, cornering.deviation * length + point.error})
        .point.has_value();
  }

  bool leave_impasse() {
    if (!curve_.may_go_on()) return false;
    if (blocker_) return go_along_bound(*blocker_);
    if (turn_corner()) return true;
    const std::optional<Point> next = hop_in_t(here_.y, here_.tangent[t_]);
    if (next) set_out_from(*next);
    return next.has_value();
  }

  // As across a jump in the equations.
  std::optional<Point> hop_in_t(const Vector& from, double way) {
    Vector onward(from.size(), 0);
    onward[t_] = std::copysign(corrector_.scale(t_), way);
    return hop(from, onward, t_);
  }

  // Another branch may run along it, as washout does where a culture dies out.
  bool go_along_bound(Blocker blocker) {
    const Index j = blocker.variable;
    Vector on_bound = here_.y;
    on_bound[j] = blocker.bound;
    const std::optional<Point> next = hop_in_t(on_bound, 1);
    if (!next || std::fabs(next->y[j] - blocker.bound) > shortest() * corrector_.scale(j))
      return false;
    note({End::Bound, here_.t(), j, blocker.bound});
    set_out_from(*next);
    ++path_.branch_points;
    path_.is_trivial = !curve_.washed_out(here_.y).empty();
    return true;
  }

  // A corner at which t turns back, as the determinant beyond it shows.
  bool turn_corner() {
    const Vector corner = here_.y;
    const Vector beyond = corrector_.moved(corner, here_.tangent, 10 * shortest());
    Curve::Linear linear{beyond, beyond};
    if (!curve_.linearize(beyond, linear) || linear.sign * here_.sign >= 0) return false;
    const double size = std::copysign(corrector_.norm(linear.slope), -here_.tangent[t_]);
    for (double& entry : linear.slope) entry /= size;
    const Index held = corrector_.leader(linear.slope);
    const double length = corner_length * corrector_.extent();
    auto next = corrector_
                    .correct(corrector_.moved(corner, linear.slope, length), linear.slope, held,
                             {length, smooth.deviation * length})
                    .point;
    if (!next || next->sign != linear.sign || !turns_back(*next)) return false;
    ++path_.folds;
    note({End::Fold, corner[t_]});
    if (rules_.visit) rules_.visit(corner, true);
    set_out_from(std::move(*next));
    return true;
  }

  Curve& curve_;
  const Rules& rules_;
  Corrector corrector_;
  const Index t_;  // Its place in a point.
  Point here_;
  double length_ = first_length;
  double widest_t_ = 0;             // In magnitude, so far.
  std::optional<Blocker> blocker_;  // Of the last try.
  Path path_;
};

}  // namespace

Path follow(Curve& curve, Vector start, const Rules& rules) {
  return Follower(curve, std::move(start), rules).run();
}

}  // namespace qrcuda::continuation
