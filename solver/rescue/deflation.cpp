#include <cmath>

#include "solver/rescue/strategy.hpp"

namespace qrcuda::rescue {
namespace {

// Newton's method on rows that are divided by g(x), which vanishes at the roots to avoid. Their
// Jacobian differs from the block's by a matrix of rank one, so the same factors serve.
class Deflated : public DirectionRule {
 public:
  explicit Deflated(Block& block) : block_(block), avoided_(block.avoided) {}

  bool find(const Fit& /*fit*/) override {
    const RowValues& here = block_.linear.at;
    Vector divided(here.residual.begin(), here.residual.end());
    for (Index row = 0; row < block_.size() && !avoided_.rows.empty(); ++row) {
      if (avoided_.rows[row] == 0) divided[row] = 0;
    }
    const Vector step = block_.solve(here.residual);
    const Vector part = block_.solve_again(divided);
    const double share = -growth(step) / (1 + growth(part));
    for (Index j = 0; j < block_.size(); ++j)
      block_.linear.direction[j] = step[j] + share * part[j];
    return std::isfinite(share);
  }

 private:
  // The change of log g along a step, to first order. g is the geometric mean of the factors, times
  // 1 / (1 + 1 / d^2) for the distance d to each root (Farrell, Birkisson and Funke).
  double growth(const Vector& step) const {
    const std::span<const double> x = block_.linear.at.point;
    double sum = 0;
    for (const Index j : avoided_.factors) sum += step[j] / x[j] / double(avoided_.factors.size());
    for (const Vector& root : avoided_.roots) {
      double squared = 0, slope = 0;
      for (Index j = 0; j < block_.free_size(); ++j) {
        const double scale = variable_scale(root[j], block_.box.nominal[j]);
        squared += std::pow((x[j] - root[j]) / scale, 2);
        slope += 2 * (x[j] - root[j]) * step[j] / (scale * scale);
      }
      sum += slope / (squared * (1 + squared));
    }
    return sum;
  }

  Block& block_;
  const Avoided& avoided_;
};

}  // namespace

std::unique_ptr<DirectionRule> deflated(Block& block) { return std::make_unique<Deflated>(block); }

}  // namespace qrcuda::rescue
