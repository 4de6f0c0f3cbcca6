#include <algorithm>

#include "solver/rescue/methods.hpp"

namespace qrcuda::rescue {
namespace {

// A point of the curve F(x) = t F(start), or a direction along it.
struct Place {
  Vector x;
  double t;
};

class Homotopy {
 public:
  Homotopy(Block& block, const Vector& start) : block_(block), at_{start, 1} {}

  bool follow(Vector& x) {
    if (!block_.linearize(at_.x).defined) return false;
    first_residual_ = block_.residual;
    tangent_ = {Vector(block_.size(), 0), -1};
    double length = 0.1;
    for (int steps = 0; steps < 1000 && block_.may_go_on() && turn(); ++steps) {
      int corrections = 0;
      for (; (corrections = advance(length)) < 0; length /= 3) {
        if (length < 1e-7 || !block_.may_go_on()) return false;
      }
      x = at_.x;
      if (at_.t <= 0) return true;
      if (at_.t > 1e8) return false;
      if (corrections <= 3) length = std::min(2 * length, 0.5);
    }
    return false;
  }

 private:
  double dot(const Place& a, const Place& b) const {
    double sum = a.t * b.t / std::pow(std::max(1.0, at_.t), 2);
    for (Index j = 0; j < block_.free_size(); ++j) {
      sum += a.x[j] * b.x[j] / std::pow(scale_[j], 2) / block_.free_size();
    }
    return sum;
  }

  // The new unit tangent, on the side of the last one.
  bool turn() {
    Place tangent{{}, -1};
    if (!block_.linearize(at_.x).defined || !block_.solve(first_residual_, tangent.x)) return false;
    scale_ = block_.scales.variable;
    const double size = std::copysign(std::sqrt(dot(tangent, tangent)), dot(tangent, tangent_));
    for (double& entry : tangent.x) entry /= size;
    tangent.t /= size;
    tangent_ = std::move(tangent);
    return true;
  }

  // Predicts along the tangent and corrects across it; returns the corrections, or -1.
  int advance(double length) {
    const bool lands = at_.t + length * tangent_.t <= 0;
    if (lands) length = -at_.t / tangent_.t;
    Place next{block_.moved(at_.x, tangent_.x, length), lands ? 0 : at_.t + length * tangent_.t};
    double last_size = 2 * length;
    for (int corrections = 1; corrections <= 6; ++corrections) {
      if (!block_.linearize(next.x).defined) return -1;
      Vector defect = block_.residual;
      for (Index i = 0; i < block_.size(); ++i) defect[i] -= next.t * first_residual_[i];
      Place step{{}, 0};
      if (!block_.solve(defect, step.x)) return -1;
      if (!lands) {
        Place along{{}, -1};
        block_.solve_again(first_residual_, along.x);
        const double share = -dot(step, tangent_) / dot(along, tangent_);
        for (Index j = 0; j < block_.size(); ++j) step.x[j] += share * along.x[j];
        step.t = -share;
      }
      const double size = std::sqrt(dot(step, step));
      if (!(size <= 0.7 * last_size)) return -1;
      next = {block_.moved(next.x, step.x, 1), next.t + step.t};
      last_size = size;
      if (size > 1e-3 * std::min(1.0, 10 * length)) continue;
      at_ = std::move(next);
      return corrections;
    }
    return -1;
  }

  Block& block_;
  Place at_, tangent_{};
  Vector first_residual_, scale_;
};

}  // namespace

bool homotopy(Block& block, Vector& x) { return Homotopy(block, x).follow(x); }

}  // namespace qrcuda::rescue
