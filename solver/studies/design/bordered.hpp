#pragma once

#include "solver/studies/design/program.hpp"

namespace qrcuda::studies {

// The Jacobian of a program's equalities, made square by a border: a row that holds each of some
// variables, and random rows for any freedom that is left.
class Bordered {
 public:
  Bordered(const Program& program, std::span<const Index> held, bool is_transposed);

  size_t border_size() const { return size_ - rows_.size(); }
  // Factors it where the program's `all` stands, for Newton's correction by column.
  std::optional<Vector> correction();
  // Then: the move by column that changes only this row of the border.
  Vector tangent(size_t border_row);
  // If it is transposed: the multipliers by row with which the rows cancel this gradient in all but
  // the variables that are held.
  std::optional<Vector> multipliers(std::span<const double> gradient);
  // By row, since it was factored: 1 over the row's response to changes of its variables.
  const Vector& weights() const { return weights_; }

 private:
  void read_slopes();
  Vector by_column(std::span<const double> solution) const;

  const Program& program_;
  std::vector<Index> rows_, columns_;
  size_t size_;
  linear::Matrix matrix_;
  std::vector<Index> order_;  // If it is transposed, where each entry of that is in the matrix.
  std::optional<linear::LinearSolver> solver_;
  Vector scales_, weights_, border_weights_;
};

// The variables that these tangents, by column, move most independently and most relative to their
// scales: one for each. `preferences` are by variable, and 1 is neutral.
std::vector<Index> choose_decisions(const Program& program, const Dense& tangents,
                                    std::span<const double> values,
                                    std::span<const double> preferences);

}  // namespace qrcuda::studies
