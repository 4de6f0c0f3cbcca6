#pragma once

#include <algorithm>
#include <cmath>

#include "kernels/step_rules.hpp"

namespace qrcuda {

// How far a block is from its root. Feed it finite numbers only.
struct Errors {
  double residual = 0;    // The worst residual, relative to its row's floored size.
  double correction = 0;  // The worst Newton correction, relative to its variable's scale.
  double unsettled = 0;   // The worst unsettled_change().
  double strict = 0;      // The worst residual, relative to its row's size alone.

  static double of_row(double value, double size, double row_norm, double row_nominal) {
    return relative_error(value, floored_size(size, row_norm, row_nominal));
  }
  static double of_step(double value, double step, double nominal) {
    return std::fabs(step) / variable_scale(value, nominal);
  }

  void add_row(double value, double size, double row_norm, double row_nominal) {
    residual = std::max(residual, of_row(value, size, row_norm, row_nominal));
    strict = std::max(strict, relative_error(value, size));
  }

  void add(const Errors& other) {
    residual = std::max(residual, other.residual);
    correction = std::max(correction, other.correction);
    unsettled = std::max(unsettled, other.unsettled);
    strict = std::max(strict, other.strict);
  }

  void add_variable(double value, double step, double nominal) {
    correction = std::max(correction, of_step(value, step, nominal));
    unsettled = std::max(unsettled, unsettled_change(value, step, nominal));
  }
};

}  // namespace qrcuda
