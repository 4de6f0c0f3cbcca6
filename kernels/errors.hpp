#pragma once

#include <algorithm>
#include <cmath>

#include "kernels/step_rules.hpp"

namespace qrcuda {

// The least size of a row whose terms all vanish at its root. It is at most 1, and lower if the
// modeller says that the row is small.
inline double size_floor(double row_nominal) { return std::min(1.0, row_nominal); }

inline double variable_scale(double value, double nominal) {
  return std::max(std::fabs(value), nominal);
}

// How far a block is from its root. Feed it finite numbers only.
struct Errors {
  double residual = 0;    // The worst residual, relative to its row's size.
  double correction = 0;  // The worst Newton correction, relative to its variable's scale.
  // The worst correction in nominals, among those that are not small beside their own variable.
  // A concentration of 1e-12 shows up only here.
  double unsettled = 0;

  // `reach` is how much the row changes when its unknowns change by their scales.
  void add_row(double value, double size, double reach, double row_nominal) {
    const double scale = std::max(size, std::min(reach, size_floor(row_nominal)));
    if (value != 0) residual = std::max(residual, std::fabs(value) / scale);
  }
  void add_variable(double value, double step, double nominal) {
    const double change = std::fabs(step);
    correction = std::max(correction, change / variable_scale(value, nominal));
    if (is_unsettled(value, change, nominal)) {
      unsettled = std::max(unsettled, change / nominal);
    }
  }
};

}  // namespace qrcuda
