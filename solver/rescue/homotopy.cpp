#include <algorithm>

#include "solver/rescue/strategy.hpp"

namespace qrcuda::rescue {
namespace {

// A point of the curve F(x) = t G(x), or a direction along it.
struct Place {
  Vector x;
  double t;
};

// G is F(start). With sources it is F(x) less the source's own term in their rows, and 0 elsewhere,
// so that each source has 1 - t of its strength.
class Homotopy : public DirectionRule {
 public:
  Homotopy(Block& block, std::span<const Source> sources)
      : block_(block), sources_(sources), tangent_{Vector(block.size(), 0), -1} {}

  // One step along the curve.
  bool find(const Fit& /*fit*/) override {
    const RowValues& here = block_.linear.at;
    if (offset_.empty()) begin(here);
    const Vector x(here.point.begin(), here.point.end());
    at_.x = x;
    turn();
    int corrections = 0;
    while ((corrections = advance(length_)) < 0 && length_ > 1e-7 && block_.may_go_on())
      length_ /= 3;
    if (corrections <= 3) length_ = std::min(2 * length_, 0.5);
    block_.linear.evaluator->set_point(x);
    for (Index j = 0; j < block_.size(); ++j) block_.linear.direction[j] = at_.x[j] - x[j];
    return corrections >= 0 && at_.t <= 1e8;
  }

  bool is_done() const override { return at_.t <= 0; }

 private:
  void begin(const RowValues& start) {
    offset_.assign(start.residual.begin(), start.residual.end());
    for (const Source& source : sources_) own_slopes_.push_back(start.jacobian[source.entry]);
    if (!sources_.empty()) std::ranges::fill(offset_, 0);
  }

  // Turns the block's latest linearization into that of F - t G.
  void weaken_sources(double t) {
    const RowValues& at = block_.linear.at;
    const Batch& batch = block_.batch;
    Vector& jacobian = block_.linear.scales.jacobian;
    for (size_t i = 0; i < sources_.size(); ++i) {
      const auto [row, entry] = sources_[i];
      offset_[row] = at.residual[row] - own_slopes_[i] * at.point[batch.columns[entry]];
      for (Index k = batch.row_start[row]; k < batch.row_start[row + 1]; ++k) jacobian[k] *= 1 - t;
      jacobian[entry] += t * own_slopes_[i];
    }
  }

  double dot(const Place& a, const Place& b) const {
    double sum = a.t * b.t / std::pow(std::max(1.0, at_.t), 2);
    for (Index j = 0; j < block_.free_size(); ++j) {
      sum += a.x[j] * b.x[j] / std::pow(scale_[j], 2) / block_.free_size();
    }
    return sum;
  }

  // The new unit tangent, on the side of the last one.
  void turn() {
    weaken_sources(at_.t);
    Place tangent{block_.solve(offset_), -1};
    scale_ = block_.linear.scales.variable;
    const double size = std::copysign(std::sqrt(dot(tangent, tangent)), dot(tangent, tangent_));
    for (double& entry : tangent.x) entry /= size;
    tangent.t /= size;
    tangent_ = std::move(tangent);
  }

  // Predicts along the tangent and corrects across it; returns the corrections, or -1.
  int advance(double length) {
    const bool lands = at_.t + length * tangent_.t <= 0;
    if (lands) length = -at_.t / tangent_.t;
    Place next{block_.moved(at_.x, tangent_.x, length), lands ? 0 : at_.t + length * tangent_.t};
    double last_size = 2 * length;
    for (int corrections = 1; corrections <= 6; ++corrections) {
      if (!block_.linearize(next.x).defined) return -1;
      weaken_sources(next.t);
      Vector defect(block_.linear.at.residual.begin(), block_.linear.at.residual.end());
      for (Index i = 0; i < block_.size(); ++i) defect[i] -= next.t * offset_[i];
      Place step{block_.solve(defect), 0};
      if (!lands) {
        const Place along{block_.solve_again(offset_), -1};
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
  std::span<const Source> sources_;
  Place at_{{}, 1}, tangent_;
  double length_ = 0.1;
  Vector offset_;  // G, at the latest point.
  Vector own_slopes_, scale_;
};

}  // namespace

std::unique_ptr<DirectionRule> homotopy(Block& block) {
  return std::make_unique<Homotopy>(block, std::span<const Source>{});
}

std::unique_ptr<DirectionRule> source_homotopy(Block& block) {
  return std::make_unique<Homotopy>(block, block.sources);
}

}  // namespace qrcuda::rescue
