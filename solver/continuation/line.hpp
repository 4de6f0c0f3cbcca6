#pragma once

#include "kernels/cpu/backend.hpp"
#include "kernels/linearization.hpp"
#include "solver/continuation/follower.hpp"
#include "solver/diagnosis/wording.hpp"

namespace qrcuda::continuation {

// The roots of a batch while its inputs move along a straight line. One thread uses it at a time.
class Line : Curve {
 public:
  // The batch and box must outlive it. `own_start` is a point of the batch: where the model was
  // started, before it had a solution.
  Line(const Batch& batch, const Box& box, cpu::CpuBackend& cpu, Vector own_start,
       std::function<bool()> should_stop);

  // From a root, which is a point of the batch, towards these inputs.
  Path follow(std::span<const double> root, std::span<const double> inputs, const Rules& rules);
  // The batch's point for one of the last path's. Its intermediates are out of date.
  const Vector& point_at(const Vector& y);
  // By the batch's numbers, at one of its points.
  std::vector<Index> washed_out_at(std::span<const double> point) const;

  Linearization linear;
  long factorizations = 0;

 private:
  const Box& box() const override { return linear.box; }
  Pieces pieces(const Vector& y) override;
  bool linearize(const Vector& y, Linear& result) override;
  bool may_go_on() const override { return !should_stop_(); }
  std::vector<Index> washed_out(const Vector& y) override { return washed_out_at(point_at(y)); }
  Vector null_vector(const Vector& y) override;
  void watch_growths();

  const Batch& batch_;
  Index size_;  // Without the intermediates.
  Vector own_start_;
  std::function<bool()> should_stop_;
  Vector from_, to_;                        // The inputs.
  Vector least_weights_;                    // Of the rows, along the path.
  std::vector<std::int8_t> first_growths_;  // Their signs, by entry.
  bool has_growth_turned_ = false;
  Vector point_, right_side_, solution_;
};

// What a path between two sets of a batch's inputs met, in the user's terms: "D = 33.6 kmol/h,
// where x reaches 0".
std::string describe(const Obstacle& obstacle, const Batch& batch, std::span<const double> from,
                     std::span<const double> to, const diagnosis::Wording& wording);

}  // namespace qrcuda::continuation
