#include <algorithm>

#include "solver/continuation/follower.hpp"
#include "solver/rescue/strategy.hpp"

namespace qrcuda::rescue {
namespace {

// The curve F(x) = (1 - t) G(x), where G is F(start). With sources, G is F(x) less the source's own
// term in their rows, and 0 elsewhere, so that each source has t of its strength.
class Homotopy : public DirectionRule, continuation::Curve {
 public:
  Homotopy(Block& block, std::span<const Source> sources) : block_(block), sources_(sources) {}

  // Its one step goes to the end of the path.
  bool find(const Fit& /*fit*/) override {
    const RowValues& here = block_.linear.at;
    const Vector start(here.point.begin(), here.point.end());
    begin(here);
    Vector y(start.begin(), start.begin() + block_.free_size());
    y.push_back(0);
    const continuation::Path path =
        continuation::follow(*this, std::move(y), {.keeps_branch = false});
    block_.linearize(start);
    for (Index j = 0; j < block_.size(); ++j)
      block_.linear.direction[j] = j < block_.free_size() ? path.y[j] - start[j] : 0;
    return is_done_ = path.has_arrived();
  }

  bool is_done() const override { return is_done_; }

 private:
  const Box& box() const override { return block_.box; }
  bool may_go_on() const override { return block_.may_go_on(); }

  bool linearize(const Vector& y, Linear& linear) override {
    const Index size = block_.free_size();
    const double rest = 1 - y[size];
    std::copy_n(y.begin(), size, point_.begin());
    if (!block_.linearize(point_).defined) return false;
    weaken_sources(rest);
    Vector defect(block_.linear.at.residual.begin(), block_.linear.at.residual.end());
    for (Index i = 0; i < block_.size(); ++i) defect[i] -= rest * offset_[i];
    std::copy_n(block_.solve(defect).begin(), size, linear.correction.begin());
    std::copy_n(block_.solve_again(offset_).begin(), size, linear.slope.begin());
    linear.correction[size] = 0;
    linear.slope[size] = 1;
    linear.sign = block_.linear.solver_of(0).determinant_sign();
    return true;
  }

  void begin(const RowValues& start) {
    point_.assign(start.point.begin(), start.point.end());
    offset_.assign(start.residual.begin(), start.residual.end());
    for (const Source& source : sources_) own_slopes_.push_back(start.jacobian[source.entry]);
    if (!sources_.empty()) std::ranges::fill(offset_, 0);
  }

  // Turns the block's latest linearization into that of F - rest G.
  void weaken_sources(double rest) {
    const RowValues& at = block_.linear.at;
    const Batch& batch = block_.batch;
    const std::span<double> jacobian = at.jacobian;
    for (size_t i = 0; i < sources_.size(); ++i) {
      const auto [row, entry] = sources_[i];
      offset_[row] = at.residual[row] - own_slopes_[i] * at.point[batch.columns[entry]];
      for (Index k = batch.row_start[row]; k < batch.row_start[row + 1]; ++k)
        jacobian[k] *= 1 - rest;
      jacobian[entry] += rest * own_slopes_[i];
    }
  }

  Block& block_;
  std::span<const Source> sources_;
  Vector point_;
  Vector offset_;  // G, at the latest point.
  Vector own_slopes_;
  bool is_done_ = false;
};

}  // namespace

std::unique_ptr<DirectionRule> homotopy(Block& block) {
  return std::make_unique<Homotopy>(block, std::span<const Source>{});
}

std::unique_ptr<DirectionRule> source_homotopy(Block& block) {
  return std::make_unique<Homotopy>(block, block.sources);
}

}  // namespace qrcuda::rescue
