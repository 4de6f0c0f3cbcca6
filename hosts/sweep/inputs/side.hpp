#pragma once

#include "hosts/session/model.hpp"

namespace qrcuda::sweep {

// The values that one input takes in a grid, in SI base units.
class Side {
 public:
  // "FROM:TO:COUNT", "FROM:TO:COUNT:log" or "A,B,C"; for a constant also "FROM:TO", in whole
  // numbers. Bare numbers are in `bare`; without that they are in SI, and may not stand beside
  // others that have units. Throws InputError.
  Side(Model& model, const NamedValue& input, std::string_view text, const Unit* bare);
  explicit Side(std::vector<double> values)
      : given_(std::move(values)), count_(std::ssize(given_)) {}

  std::int64_t count() const { return count_; }
  bool is_logarithmic() const { return spacing_ == Spacing::Logarithmic; }
  double operator[](std::int64_t step) const;
  // The list, or both ends.
  std::span<const double> given() const {
    return std::span(given_).first(count_ == 1 ? 1 : given_.size());
  }
  // All that decides the values. Stored sweeps have its digest, so a side's text never changes.
  std::string identity() const;

 private:
  enum class Spacing { Linear, Logarithmic, Listed };

  void count_whole_numbers();
  void read_range(std::span<const std::string_view> parts);

  Spacing spacing_ = Spacing::Listed;
  std::vector<double> given_;
  std::int64_t count_ = 0;
};

inline constexpr double most_scenarios = 1e15;

}  // namespace qrcuda::sweep
