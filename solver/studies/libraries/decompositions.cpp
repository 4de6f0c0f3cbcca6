#include <Eigen/Eigenvalues>
#include <Eigen/QR>
#include <Eigen/SVD>

#include "solver/studies/libraries/libraries.hpp"

namespace qrcuda::studies {
namespace {

// Eigen goes column by column, so this is the transpose.
Eigen::MatrixXd by_columns(const Dense& matrix) {
  return Eigen::MatrixXd::Map(matrix.values.data(), Eigen::Index(matrix.columns),
                              Eigen::Index(matrix.rows));
}

Decomposition decomposition(const Eigen::VectorXd& values, const Eigen::MatrixXd& vectors) {
  Decomposition result{{values.begin(), values.end()}, Dense(vectors.cols(), vectors.rows())};
  std::copy_n(vectors.data(), vectors.size(), result.vectors.values.begin());
  result.values.resize(result.vectors.rows, 0);
  return result;
}

}  // namespace

Decomposition singular_values_by_eigen(const Dense& matrix) {
  if (matrix.values.empty()) return {Vector(matrix.columns, 0), identity(matrix.columns)};
  const Eigen::JacobiSVD<Eigen::MatrixXd> svd(by_columns(transposed(matrix)), Eigen::ComputeFullV);
  return decomposition(svd.singularValues(), svd.matrixV());
}

Decomposition eigenvalues_by_eigen(const Dense& symmetric) {
  if (symmetric.values.empty()) return {};
  const Eigen::SelfAdjointEigenSolver<Eigen::MatrixXd> solver(by_columns(symmetric));
  return decomposition(solver.eigenvalues(), solver.eigenvectors());
}

Vector nearest_combination_by_eigen(const Dense& rows, std::span<const double> target) {
  if (rows.values.empty()) return Vector(rows.rows, 0);
  const Eigen::VectorXd right = Eigen::VectorXd::Map(target.data(), std::ssize(target));
  const Eigen::VectorXd weights =
      Eigen::ColPivHouseholderQR<Eigen::MatrixXd>(by_columns(rows)).solve(right);
  return {weights.begin(), weights.end()};
}

}  // namespace qrcuda::studies
