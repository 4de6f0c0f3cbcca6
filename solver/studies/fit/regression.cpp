#include "solver/studies/fit/regression.hpp"

namespace qrcuda::studies {

Regression::Regression(const Evaluation& errors, const Flags& is_held,
                       std::span<const double> noise)
    : determined_(0, noise.size()), open_(0, noise.size()), is_open_(noise.size(), 0) {
  // Of the columns at length 1, so that units do not matter.
  constexpr double least_singular_value = 1e-9, least_part = 1e-5;
  const Dense columns = transposed(errors.slopes), axes = identity(noise.size());
  Dense unit_columns(0, columns.columns), moves(0, noise.size());
  std::vector<size_t> used;
  for (size_t k = 0; k < noise.size(); ++k) {
    const double length = norm(columns[k]);
    has_effect_.push_back(length > noise[k] ? 1 : 0);
    if (is_held[k] != 0) continue;
    if (has_effect(k)) {
      used.push_back(k);
      unit_columns.add_row(scaled(1 / length, columns[k]));
      moves.add_row(scaled(1 / length, axes[k]));
    } else {
      is_open_[k] = 1;
      open_.add_row(axes[k]);
    }
  }
  const auto [values, vectors] = libraries().singular_values(transposed(unit_columns));
  for (size_t j = 0; j < values.size(); ++j) {
    const Vector direction = combination(moves, vectors[j]);
    if (values[j] > least_singular_value) {
      determined_.add_row(scaled(1 / values[j], direction));
      continue;
    }
    open_.add_row(direction);
    for (size_t k = 0; k < used.size(); ++k) {
      if (std::fabs(vectors(j, k)) > least_part) is_open_[used[k]] = 1;
    }
  }
  const Vector parts = times(determined_, times(columns, errors.values));
  offset_ = norm(parts);
  step_ = scaled(-1, combination(determined_, parts));
}

Dense Regression::covariance() const {
  const Dense by_parameter = transposed(determined_);
  return times_transposed(by_parameter, by_parameter);
}

}  // namespace qrcuda::studies
