#include "solver/studies/design/bordered.hpp"

#include <algorithm>
#include <numeric>

namespace qrcuda::studies {
namespace {

// Returns the pattern, and where each of its entries is in the matrix.
std::pair<linear::Matrix, std::vector<Index>> transposed_pattern(const linear::Matrix& matrix) {
  linear::Matrix result{matrix.row_count(), std::vector<Index>(matrix.column_count + 1, 0),
                        std::vector<Index>(matrix.columns.size())};
  for (const Index column : matrix.columns) ++result.row_start[column + 1];
  std::partial_sum(result.row_start.begin(), result.row_start.end(), result.row_start.begin());
  std::vector<Index> next = result.row_start, order(matrix.columns.size());
  for (Index row = 0; row < matrix.row_count(); ++row) {
    for (Index k = matrix.row_start[row]; k < matrix.row_start[row + 1]; ++k) {
      const Index place = next[matrix.columns[k]]++;
      result.columns[place] = row;
      order[place] = k;
    }
  }
  return {std::move(result), std::move(order)};
}

}  // namespace

Bordered::Bordered(const Program& program, std::span<const Index> held, bool is_transposed)
    : program_(program), rows_(program.equalities), columns_(program.variables) {
  const System& system = program.setting.system;
  for (const Index definition : program.all->definitions) {
    rows_.push_back(definition);
    columns_.push_back(system.defined_by(definition));
  }
  size_ = columns_.size();
  std::vector<Index> place(system.column_count());
  for (size_t j = 0; j < size_; ++j) place[columns_[j]] = Index(j);
  matrix_ = {Index(size_), {0}};
  for (size_t i = 0; i < size_; ++i) {
    const size_t k = i - rows_.size();
    const std::span<const Index> used = i < rows_.size()  ? program.all->matrix.columns_of(rows_[i])
                                        : k < held.size() ? held.subspan(k, 1)
                                                          : std::span(program.variables);
    for (const Index column : used) matrix_.columns.push_back(place[column]);
    matrix_.row_start.push_back(Index(matrix_.columns.size()));
  }
  matrix_.values.resize(matrix_.columns.size());
  if (!is_transposed) {
    solver_.emplace(matrix_, linear::Method::Lu);
    return;
  }
  auto [pattern, order] = transposed_pattern(matrix_);
  order_ = std::move(order);
  solver_.emplace(std::move(pattern), linear::Method::Auto);
}

void Bordered::read_slopes() {
  const Slopes& at = *program_.all;
  scales_.clear();
  for (const Index v : columns_) scales_.push_back(program_.scale_of(v, at.point[v]));
  weights_.assign(at.residuals.size(), 0);
  border_weights_.assign(size_, 1);
  std::mt19937 random(1);
  for (size_t i = 0; i < size_; ++i) {
    const Index first = matrix_.row_start[i], count = matrix_.row_start[i + 1] - first;
    const bool is_border = i >= rows_.size();
    const Vector noise = is_border ? linear::noise(count, random) : Vector{};
    double response = 0;
    for (Index k = 0; k < count; ++k) {
      const double scale = scales_[matrix_.columns[first + k]];
      matrix_.values[first + k] =
          is_border ? noise[k] / scale : at.matrix.values[at.matrix.row_start[rows_[i]] + k];
      response += std::fabs(matrix_.values[first + k]) * scale;
    }
    // A dense row that became a pivot early would fill the factors.
    if (response > 0) border_weights_[i] = (is_border && count > 1 ? 1e-3 : 1) / response;
    if (!is_border) weights_[rows_[i]] = border_weights_[i];
  }
}

Vector Bordered::by_column(std::span<const double> solution) const {
  Vector all(program_.all->point.size(), 0);
  for (size_t j = 0; j < size_; ++j) all[columns_[j]] = solution[j];
  return all;
}

std::optional<Vector> Bordered::correction() {
  read_slopes();
  Vector right(size_, 0), solution(size_);
  for (size_t i = 0; i < rows_.size(); ++i) right[i] = -program_.all->residuals[rows_[i]];
  if (solver_->solve({matrix_.values, right, border_weights_}, solution) != linear::Quality::Exact)
    return std::nullopt;
  return by_column(solution);
}

Vector Bordered::tangent(size_t border_row) {
  Vector right(size_, 0), solution(size_);
  right[rows_.size() + border_row] = 1;
  solver_->solve_again(right, solution);
  return by_column(solution);
}

std::optional<Vector> Bordered::multipliers(std::span<const double> gradient) {
  read_slopes();
  Vector values, right, solution(size_), by_row(program_.all->residuals.size(), 0);
  for (const Index k : order_) values.push_back(matrix_.values[k]);
  for (const Index v : columns_) right.push_back(-gradient[v]);
  if (solver_->solve({values, right, scales_}, solution) == linear::Quality::Singular)
    return std::nullopt;
  for (size_t i = 0; i < rows_.size(); ++i) by_row[rows_[i]] = solution[i];
  return by_row;
}

// QR with column pivoting, of an orthonormal basis of the tangents.
std::vector<Index> choose_decisions(const Program& program, const Dense& tangents,
                                    std::span<const double> values,
                                    std::span<const double> preferences) {
  const std::vector<Index>& variables = program.variables;
  Dense basis(0, variables.size());
  for (size_t k = 0; k < tangents.rows; ++k) {
    Vector row;
    for (const Index v : variables) row.push_back(tangents(k, v) / program.scale_of(v, values[v]));
    if (!extend_basis(basis, row)) return {};
  }
  Dense moves = transposed(basis);
  std::vector<Index> chosen;
  while (chosen.size() < tangents.rows) {
    size_t best = 0;
    double most = 0;
    for (size_t j = 0; j < variables.size(); ++j) {
      const double worth = preferences[variables[j]] * norm(moves[j]);
      if (worth <= most) continue;
      most = worth;
      best = j;
    }
    chosen.push_back(variables[best]);
    const Vector pivot = scaled(1 / norm(moves[best]), moves[best]);
    for (size_t j = 0; j < variables.size(); ++j)
      add_multiple(moves[j], -dot(moves[j], pivot), pivot);
  }
  std::ranges::sort(chosen);
  return chosen;
}

}  // namespace qrcuda::studies
