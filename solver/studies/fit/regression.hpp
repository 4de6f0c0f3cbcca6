#pragma once

#include "core/system/state.hpp"
#include "solver/studies/libraries/libraries.hpp"

namespace qrcuda::studies {

// Linear least squares in some of the parameters: Gauss and Newton's model of a fit.
class Regression {
 public:
  // A parameter whose slopes have no greater length than its `noise` has no effect.
  Regression(const Evaluation& errors, const Flags& is_held, std::span<const double> noise);

  size_t rank() const { return determined_.rows; }
  // The length of that part of the errors which the step would remove.
  double offset() const { return offset_; }
  const Vector& step() const { return step_; }
  // Those changes of the parameters that are not held which change no error.
  const Dense& open_directions() const { return open_; }
  bool is_open(size_t parameter) const { return is_open_[parameter] != 0; }
  bool has_effect(size_t parameter) const { return has_effect_[parameter] != 0; }
  // For errors of variance 1.
  Dense covariance() const;

 private:
  Dense determined_, open_;  // Along the first, a step of 1 moves the errors by 1.
  Flags has_effect_, is_open_;
  Vector step_;
  double offset_;
};

}  // namespace qrcuda::studies
