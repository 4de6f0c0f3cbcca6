#pragma once

#include <cfenv>

namespace qrcuda {

// While one lasts, this thread rounds to nearest and traps no floating-point exception, whatever
// its host has chosen: a trial point may overflow, and the verdict counts on ordinary rounding.
class DefaultArithmetic {
 public:
  DefaultArithmetic() {
    std::fegetenv(&outer_);
    std::fesetenv(FE_DFL_ENV);
  }
  DefaultArithmetic(const DefaultArithmetic&) = delete;
  DefaultArithmetic& operator=(const DefaultArithmetic&) = delete;
  ~DefaultArithmetic() { std::fesetenv(&outer_); }

 private:
  std::fenv_t outer_{};
};

}  // namespace qrcuda
