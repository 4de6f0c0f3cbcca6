#include <algorithm>

#include "kernels/linear/factorization.hpp"

namespace qrcuda::linear {
namespace {

class DampedQr : public Factorization {
 public:
  DampedQr(const Matrix& matrix, double damping) : matrix_(matrix), damped_(matrix) {
    // One more row for each column, with the damping there.
    for (Index column = 0; column < matrix.column_count; ++column) {
      damped_.columns.push_back(column);
      damped_.values.push_back(damping);
      damped_.row_start.push_back(static_cast<Index>(damped_.columns.size()));
    }
    qr_ = make_sparse_qr(damped_);
  }
  std::string_view name() const override { return qr_->name(); }
  bool factor() override {
    std::ranges::copy(matrix_.values, damped_.values.begin());
    return qr_->factor();
  }
  void solve(std::span<const double> right_side, std::span<double> solution) override {
    std::vector<double> padded(right_side.begin(), right_side.end());
    padded.resize(damped_.row_count(), 0);
    qr_->solve(padded, solution);
  }

 private:
  const Matrix& matrix_;
  Matrix damped_;
  std::unique_ptr<Factorization> qr_;
};

}  // namespace

std::unique_ptr<Factorization> make_damped_qr(const Matrix& matrix, double damping) {
  return std::make_unique<DampedQr>(matrix, damping);
}

std::vector<double> noise(Index size, std::mt19937& random) {
  std::vector<double> values(size);
  for (double& value : values) {
    const double sign = random() % 2 == 0 ? 1 : -1;
    value = sign * (0.5 + double(random()) / std::mt19937::max());
  }
  return values;
}

// They are what damped least squares leaves of random right sides. QR without the damping can miss
// them, as it does not pivot by size.
std::vector<std::vector<double>> cancelling_combinations(const Matrix& matrix, size_t count) {
  DampedQr factors(matrix, 1e-10);
  factors.factor();
  std::mt19937 random(1);
  std::vector<std::vector<double>> combinations(count);
  std::vector<double> solution(matrix.column_count);
  for (std::vector<double>& rest : combinations) {
    rest = noise(matrix.row_count(), random);
    for (int pass = 0; pass < 3; ++pass) {
      factors.solve(rest, solution);
      for (Index row = 0; row < matrix.row_count(); ++row) {
        for (Index k = matrix.row_start[row]; k < matrix.row_start[row + 1]; ++k)
          rest[row] -= matrix.values[k] * solution[matrix.columns[k]];
      }
    }
  }
  return combinations;
}

}  // namespace qrcuda::linear
