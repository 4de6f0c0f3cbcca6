#pragma once

#include <functional>

#include "kernels/linearization.hpp"

// What doubles can tell about a block whose point the probe has left in doubt.
namespace qrcuda {

// A linearization in which each unknown is its own scale, down to a floor.
class OwnScales {
 public:
  // The batch and box must outlive it.
  OwnScales(const Batch& batch, const Box& box, Backend& backend, int threads);

  // As a part of the nominals; but no more than an unknown's value at a point, unless that is 0.
  void set_floor(double floor, std::span<const double> point = {});

  const Box& given;

 private:
  Box box_;

 public:
  Linearization linear;
};

// Gives their digits to traces, which are too small to steer Newton's method under the nominals'
// scales, and probes again. Returns whether that confirms the point; if not, it is unchanged.
bool confirm_traces(OwnScales& block, std::vector<double>& point, double level,
                    const std::function<bool()>& should_stop);

// How far the last bits of the rows' terms could move each unknown from the linearization's point.
// Where the Jacobian is singular, that includes a long move in its null space, towards 0.
std::vector<double> find_spread(Linearization& linear, const Box& box);
// Its largest part of an unknown's scale.
double widest_spread(std::span<const double> spread, std::span<const double> point, const Box& box);

// If the rows hold to `level` a tenth of the way along a direction as well, follows that family of
// points towards 0 for as long as they nearly hold. Rounding hides least at its ends.
std::vector<std::vector<double>> innermost_members(OwnScales& block, std::vector<double> point,
                                                   std::vector<double> direction, double level,
                                                   const std::function<bool()>& should_stop);

}  // namespace qrcuda
