#include <algorithm>

#include "kernels/linear/factorization.hpp"

namespace qrcuda::linear {
namespace {

class DampedQr : public Factorization {
 public:
  DampedQr(const Matrix& matrix, double damping) : matrix_(matrix), damped_(matrix) {
    append_diagonal(damped_, matrix.column_count, damping);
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

}  // namespace qrcuda::linear
