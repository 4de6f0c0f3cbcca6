#pragma once

#include <map>
#include <string>

#include "kernels/linear/krylov.hpp"
#include "kernels/linear/traces.hpp"

namespace qrcuda::linear {

enum class Method { Auto, Lu, Qr };

enum class Quality { Exact, LeastSquares, Singular };

// Of a solution, relative to its own size and the right side's, once the matrix is scaled.
inline constexpr double good_backward_error = 1e-13;
inline constexpr double poor_backward_error = 1e-10;

// After a Newton correction below this, relative to the variables, old factors are worth trying.
inline constexpr double small_move = 0.1;

// What an inexact solution may leave of the right side: at most, and at least.
inline constexpr double rough_reduction = 1e-2, fine_reduction = 1e-6;

// Solves with the changing Jacobian of one block. It chooses the factorization, reuses what it can,
// and trusts no solution before measuring its backward error.
class LinearSolver {
 public:
  // The pattern is a diagonal block of a larger one, starting at row and column `first`.
  LinearSolver(std::span<const Index> row_start, std::span<const Index> columns, Index first,
               Method method)
      : LinearSolver(diagonal_block(row_start, columns, first), method) {}
  LinearSolver(Matrix pattern, Method method);
  LinearSolver(const LinearSolver&) = delete;
  LinearSolver& operator=(const LinearSolver&) = delete;

  struct Problem {
    std::span<const double> values, right_side;
    std::span<const double> row_scale;  // What to multiply the rows by.
    bool barely_changed = false;        // Since the last call.
    double allowed_remainder = 0;       // Of the right side; a Newton direction may leave some.
    int threads = 1;
    Traces traces;
  };
  // Singular, which only Method::Lu or a request to stop gives, leaves no solution.
  Quality solve(const Problem& problem, std::span<double> solution);
  // Another right side, with the matrix and factors of the last call.
  void solve_again(std::span<const double> right_side, std::span<double> solution);

  // Of the last matrix; 0 if it was singular, or was not factored.
  int determinant_sign() const {
    return current_ != nullptr && quality_ == Quality::Exact ? current_->determinant_sign() : 0;
  }

  // From now on, for a matrix that is singular but for rounding, which LU may not notice.
  void use_least_squares() { skips_lu_ = true; }

  const Matrix& matrix() const { return matrix_; }
  // Adds those made so far, by method.
  void count_factorizations(std::map<std::string, long>& counts) const;
  // For a new solve, in which an iterative method that once served gets another chance.
  void forget_counts();

 private:
  bool solves_iteratively(const Problem& problem);
  bool iterates_to(double reduction);
  bool solves_as_before(const Problem& problem);
  void choose_scales(const Problem& problem);
  void scale_values(std::span<const double> values);
  void scale_right_side(std::span<const double> right_side);
  void unscale(std::span<double> solution) const;
  bool is_to_stop() const;
  Quality give_up();
  Quality factor_and_solve(const Problem& problem);
  bool minds(const Traces& traces) const;
  bool solves_with_old_pivots(const Traces& traces);
  bool solves_by_lu(const Problem& problem);
  bool weighs_pivots(const Problem& problem);
  bool keeps_digits_of(const Traces& traces);
  bool solves_with(Factorization& factors);
  bool solves_with_old_factors();
  double update_remainder();
  void correct();

  Method method_;
  int threads_ = 1;
  Matrix matrix_;  // Scaled, as are the vectors.
  std::vector<double> row_scale_, column_scale_;
  std::vector<double> right_side_, solution_, remainder_, correction_;
  std::unique_ptr<Factorization> lu_, qr_;
  Factorization* current_ = nullptr;  // Null after an iterative solve.
  std::unique_ptr<Krylov> krylov_;
  bool may_iterate_;
  bool has_iterated_ = false;
  long krylov_count_ = 0, stall_count_ = 0;
  Quality quality_ = Quality::Singular;
  bool skips_lu_ = false;
  bool has_old_factors_ = false;
  long lu_count_ = 0;
  long qr_count_ = 0;
};

}  // namespace qrcuda::linear
