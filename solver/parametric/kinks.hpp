#pragma once

#include <atomic>
#include <optional>

#include "core/system/structure/buckets.hpp"
#include "solver/continuation/downstream.hpp"

namespace qrcuda::parametric {

using continuation::Downstream;

// At a kink the Jacobian has a one-sided slope, or a stand-in for an infinite one. Newton can use
// that, but it is no sensitivity.
class Kinks {
 public:
  // Both must outlive it.
  Kinks(const Downstream& downstream, std::span<const Index> outputs);

  // Those of the rows that may have one, by the System's numbers.
  const std::vector<Index>& variables() const { return variables_; }

  // From those variables' values in one scenario, makes NaN of the sensitivities that pass through
  // a kink. Any thread may call it.
  void blank(std::span<const double> values, std::span<double> sensitivities) const;

  // The first row that was at one, by the System's numbers.
  std::optional<Index> first_row() const;

 private:
  Flags downstream_of(Index column) const;

  const Downstream& downstream_;
  std::span<const Index> outputs_;
  std::vector<const Group*> groups_;
  std::vector<Index> variables_;
  Transpose users_;
  Matching unknown_of_;                                // By row.
  mutable std::vector<std::atomic<bool>> was_kinked_;  // By row.
};

}  // namespace qrcuda::parametric
