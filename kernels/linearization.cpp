#include "kernels/linearization.hpp"

#include <algorithm>

namespace qrcuda {
namespace {

template <class T>
std::span<T> stretch_of(const Batch& batch, Index block, std::span<T> all) {
  return all.subspan(batch.block_start[block],
                     batch.block_start[block + 1] - batch.block_start[block]);
}

// Digits of a direction are wasted beyond those that curvature will spoil (Eisenstat and Walker),
// and beyond those that bring the rows well within any usual tolerance.
double forcing_term(const Fit& fit, double last_correction) {
  constexpr double small_residual = 1e-11;
  return std::clamp(
      std::max(0.1 * last_correction * last_correction, small_residual / fit.errors.strict),
      linear::fine_reduction, linear::rough_reduction);
}

}  // namespace

Linearization::Linearization(const Batch& of, const Box& limits, std::unique_ptr<Evaluator> with,
                             linear::Method method)
    : batch(of),
      box(limits),
      evaluator(std::move(with)),
      scales(of),
      direction(of.size(), 0),
      method_(method),
      solvers_(of.block_count()),
      last_correction_(of.block_count(), infinity) {}

void Linearization::borrow_solver(linear::SolverPool& pool) {
  for (Index block = 0; block < batch.block_count(); ++block) {
    const Index first = batch.block_start[block], size = batch.block_start[block + 1] - first;
    // No other block of the batch can then have its pattern, and want the solver at the same time.
    if (size <= linear::largest_dense || 2 * size <= batch.size()) continue;
    solvers_[block] = pool.solver_for(std::span(batch.row_start).subspan(first, size + 1),
                                      batch.columns, first, method_);
  }
}

Fit Linearization::move_to(std::span<const double> point) {
  evaluator->set_point(point);
  update({1});
  last_correction_[0] = infinity;
  return scale(0);
}

linear::Quality Linearization::solve(Index block, std::span<const double> right_side,
                                     std::span<double> solution, double allowed_remainder) {
  linear::LinearSolver& solver = solver_of(block);
  for (size_t k = 0; k < square_entries_.size(); ++k)
    square_values_[k] = at.jacobian[square_entries_[k]];
  return solver.solve(
      {.values = batch.input_count > 0
                     ? square_values_
                     : at.jacobian.subspan(batch.row_start[batch.block_start[block]]),
       .right_side = stretch_of(batch, block, right_side),
       .row_scale = stretch_of(batch, block, std::span(scales.weight)),
       .barely_changed = last_correction_[block] < linear::small_move,
       .allowed_remainder = allowed_remainder,
       .threads = threads,
       .traces = traces_of(block)},
      stretch_of(batch, block, solution));
}

void Linearization::solve_again(Index block, std::span<const double> right_side,
                                std::span<double> solution) {
  solver_of(block).solve_again(stretch_of(batch, block, right_side),
                               stretch_of(batch, block, solution));
}

linear::Traces Linearization::traces_of(Index block) const {
  return {stretch_of(batch, block, at.point), stretch_of(batch, block, std::span(box.nominal))};
}

linear::LinearSolver& Linearization::solver_of(Index block) {
  if (!solvers_[block] && batch.input_count > 0) {
    Equilibrated square = equilibrated();
    solvers_[block] = std::make_shared<linear::LinearSolver>(square.matrix.row_start,
                                                             square.matrix.columns, 0, method_);
    square_entries_ = std::move(square.entries);
    square_values_.resize(square_entries_.size());
  } else if (!solvers_[block]) {
    const Index first = batch.block_start[block];
    solvers_[block] = std::make_shared<linear::LinearSolver>(
        std::span(batch.row_start).subspan(first, batch.block_start[block + 1] - first + 1),
        batch.columns, first, method_);
  }
  return *solvers_[block];
}

Direction Linearization::find_direction(Index block, const Fit& fit) {
  Direction result{fit};
  if (!fit.defined) return result;
  const std::span<double> own = stretch_of(batch, block, std::span(direction));
  result.quality = solve(block, at.residual, direction, forcing_term(fit, last_correction_[block]));
  for (double& entry : own) entry = -entry;
  traces_of(block).cancel(own);
  const Fit step = measure_correction(batch, box, at.point, direction, block, threads);
  if (result.quality == linear::Quality::Singular || !step.defined) {
    result.quality = linear::Quality::Singular;
    std::ranges::fill(own, 0);
  } else {
    result.fit.errors.add(step.errors);
  }
  last_correction_[block] = result.fit.errors.correction;
  result.decrease = fit.norm;
  if (result.quality != linear::Quality::Exact) result.decrease -= predicted_norm(block);
  return result;
}

double Linearization::predicted_norm(Index block) const {
  double norm = 0;
  for (Index i = batch.block_start[block]; i < batch.block_start[block + 1]; ++i) {
    double predicted = at.residual[i];
    for (Index k = batch.row_start[i]; k < batch.row_start[i + 1]; ++k) {
      predicted += at.jacobian[k] * direction[batch.columns[k]];
    }
    norm += predicted * scales.weight[i] * predicted * scales.weight[i];
  }
  return norm;
}

std::vector<double> Linearization::tangents() {
  const size_t n = batch.size();
  std::vector<double> all(n * batch.input_count, not_a_number);
  std::vector<double> column(n);
  for (Index input = 0; input < batch.input_count; ++input) {
    for (Index row = 0; row < batch.size(); ++row) {
      column[row] = 0;
      for (Index k = batch.row_start[row]; k < batch.row_start[row + 1]; ++k) {
        if (batch.columns[k] == batch.size() + input) column[row] = -at.jacobian[k];
      }
    }
    const auto slopes = std::span(all).subspan(n * input, n);
    if (input > 0) {
      solve_again(0, column, slopes);
    } else if (solve(0, column, slopes) != linear::Quality::Exact) {
      std::ranges::fill(slopes, not_a_number);
      break;
    }
  }
  return all;
}

Linearization::Equilibrated Linearization::equilibrated() const {
  Equilibrated result{{batch.size(), {0}}};
  linear::Matrix& matrix = result.matrix;
  std::vector<double> largest(batch.size(), 1e-300);
  for (Index row = 0; row < batch.size(); ++row) {
    for (Index k = batch.row_start[row]; k < batch.row_start[row + 1]; ++k) {
      const Index j = batch.columns[k];
      if (j >= batch.size()) continue;
      result.entries.push_back(k);
      matrix.columns.push_back(j);
      matrix.values.push_back(at.jacobian[k] * scales.weight[row]);
      largest[j] = std::max(largest[j], std::fabs(matrix.values.back()));
    }
    matrix.row_start.push_back(static_cast<Index>(matrix.columns.size()));
  }
  for (size_t k = 0; k < matrix.values.size(); ++k) matrix.values[k] /= largest[matrix.columns[k]];
  return result;
}

void Linearization::count_factorizations(std::map<std::string, long>& counts) const {
  for (const auto& solver : solvers_) {
    if (solver) solver->count_factorizations(counts);
  }
}

void Linearization::forget_counts() {
  for (const auto& solver : solvers_) {
    if (solver) solver->forget_counts();
  }
}

}  // namespace qrcuda
