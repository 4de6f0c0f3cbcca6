#include "solver/studies/design/slopes.hpp"

#include <algorithm>

#include "kernels/model_jacobian.hpp"
#include "solver/continuation/downstream.hpp"

namespace qrcuda::studies {

Slopes::Piece::Piece(Batch packed, cpu::CpuBackend& cpu)
    : batch(std::move(packed)),
      box{{}, {}, Vector(batch.size(), 1), Vector(batch.size(), 1)},
      linear(batch, box, cpu.make_evaluator(batch, box, 1)) {}

Slopes::Slopes(const System& system, std::span<const Index> rows, std::span<const Index> variables,
               cpu::CpuBackend& cpu)
    : matrix{system.column_count(), std::vector<Index>(system.row_count() + 1, 0)},
      residuals(system.row_count(), 0),
      sizes(system.row_count(), 0),
      point(system.column_count(), 0) {
  for (Batch& batch : pack_for_slopes(system, rows, variables))
    pieces_.emplace_back(std::move(batch), cpu);
  std::vector<std::vector<Index>> columns(system.row_count());
  for (const Piece& piece : pieces_) {
    const Batch& batch = piece.batch;
    for (Index i = 0; i < batch.size(); ++i) {
      std::vector<Index>& own = columns[batch.rows[i]];
      own.clear();
      for (Index k = batch.row_start[i]; k < batch.row_start[i + 1]; ++k)
        own.push_back(batch.variables[batch.columns[k]]);
    }
  }
  for (Index row = 0; row < system.row_count(); ++row) {
    if (system.is_definition(row) && !columns[row].empty()) definitions.push_back(row);
    std::ranges::copy(columns[row], std::back_inserter(matrix.columns));
    matrix.row_start[row + 1] = Index(matrix.columns.size());
  }
  matrix.values.resize(matrix.columns.size());
}

bool Slopes::move_to(std::span<const double> values) {
  std::ranges::copy(values, point.begin());
  for (auto& [batch, box, linear] : pieces_) {
    if (!linear.move_to(continuation::gather_point(batch, values)).defined) return false;
    for (Index i = 0; i < batch.size(); ++i) {
      const Index row = batch.rows[i];
      residuals[row] = linear.at.residual[i];
      sizes[row] = linear.scales.size[i];
      point[batch.variables[i]] = linear.at.point[i];
      std::copy(linear.at.jacobian.begin() + batch.row_start[i],
                linear.at.jacobian.begin() + batch.row_start[i + 1],
                matrix.values.begin() + matrix.row_start[row]);
    }
  }
  return true;
}

}  // namespace qrcuda::studies
