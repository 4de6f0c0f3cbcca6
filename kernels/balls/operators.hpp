#pragma once

#include <arb.h>

#include <span>

#include "core/system/system.hpp"

namespace qrcuda::balls {

// A midpoint and a radius. One that is not finite is undefined, or may jump.
class Ball {
 public:
  Ball() { arb_init(&ball_); }
  Ball(const Ball& other) : Ball() { arb_set(&ball_, other); }
  Ball& operator=(const Ball& other) {
    if (this != &other) arb_set(&ball_, other);
    return *this;
  }
  ~Ball() { arb_clear(&ball_); }

  // Arb's functions take it as it is.
  operator arb_ptr() { return &ball_; }           // NOLINT(google-explicit-constructor)
  operator arb_srcptr() const { return &ball_; }  // NOLINT(google-explicit-constructor)

  arf_ptr centre() { return &ball_.mid; }
  double midpoint() const { return arf_get_d(&ball_.mid, ARF_RND_NEAR); }
  double radius() const { return mag_get_d(&ball_.rad); }
  bool is_finite() const { return arb_is_finite(&ball_) != 0; }
  bool has_zero() const { return arb_contains_zero(&ball_) != 0; }
  bool is_zero() const { return arb_is_zero(&ball_) != 0; }

 private:
  arb_struct ball_{};
};

// As apply() in core/system/operator.hpp, for every operator but the leaves. `y` is none of the
// operands.
void enclose(Ball& y, Node node, std::span<const Ball> operands, slong precision);
// The same for Table.
void enclose_table(Ball& y, const Tables& tables, std::span<const Ball> operands, slong precision);

}  // namespace qrcuda::balls
