#pragma once

#include <cmath>
#include <span>
#include <string>

namespace qrcuda {

// A row that only its host can evaluate: an imported function, or an ASCEND black box.
class Callback {
 public:
  virtual ~Callback() = default;
  // The residual, from the row's variables followed by its constants. `slopes` is empty, or gets
  // the derivative for each variable. Where it is undefined: NaN, and the reason in `fault` if that
  // is given. Any thread may call.
  virtual double evaluate(std::span<const double> slots, std::span<double> slopes,
                          std::string* fault) = 0;
  // The same for a row for each of `residuals`. Their slots, and their slopes, lie row after row.
  virtual void evaluate_tile(std::span<const double> slots, std::span<double> residuals,
                             std::span<double> slopes) {
    const size_t each = slots.size() / residuals.size(), wanted = slopes.size() / residuals.size();
    for (size_t k = 0; k < residuals.size(); ++k) {
      residuals[k] =
          evaluate(slots.subspan(k * each, each), slopes.subspan(k * wanted, wanted), nullptr);
    }
  }
};

// A callback's terms are hidden, so those of its linearization stand in for them.
inline double callback_size(double residual, std::span<const double> slots,
                            std::span<const double> slopes) {
  double size = std::fabs(residual);
  for (size_t k = 0; k < slopes.size(); ++k) {
    if (std::isfinite(slopes[k] * slots[k])) size += std::fabs(slopes[k] * slots[k]);
  }
  return size;
}

}  // namespace qrcuda
