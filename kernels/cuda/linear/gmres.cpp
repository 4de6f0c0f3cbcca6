#include <array>

#include "kernels/cuda/linear/incomplete_lu.hpp"
#include "kernels/cuda/linear/methods.hpp"

namespace qrcuda::gpu {
namespace {

constexpr int restart = 60;
constexpr int most_cycles = 50;
// Refinement repeats the solve until the backward error is as small as a factorization's.
constexpr double reduction = 1e-7;

// The small least-squares problem, kept triangular by Givens rotations.
class Hessenberg {
 public:
  explicit Hessenberg(double norm) : right_{norm} {}

  int size() const { return static_cast<int>(columns_.size()); }
  double residual() const { return std::fabs(right_.back()); }

  void add(std::vector<double> column) {
    const size_t j = columns_.size();
    for (size_t i = 0; i < j; ++i) rotate(i, column[i], column[i + 1]);
    const double length = std::hypot(column[j], column[j + 1]);
    rotations_.push_back({column[j] / length, column[j + 1] / length});
    rotate(j, column[j], column[j + 1]);
    right_.push_back(0);
    rotate(j, right_[j], right_[j + 1]);
    columns_.push_back(std::move(column));
  }

  std::vector<double> solve() const {
    std::vector<double> y(right_.begin(), right_.end() - 1);
    for (int j = size() - 1; j >= 0; --j) {
      y[j] /= columns_[j][j];
      for (int i = 0; i < j; ++i) y[i] -= y[j] * columns_[j][i];
    }
    return y;
  }

 private:
  void rotate(size_t k, double& a, double& b) const {
    const auto [cosine, sine] = rotations_[k];
    std::tie(a, b) = std::pair{cosine * a + sine * b, cosine * b - sine * a};
  }

  std::vector<std::vector<double>> columns_;
  std::vector<std::array<double, 2>> rotations_;
  std::vector<double> right_;
};

// Preconditioned from the right, so the residual that it watches is the true one.
class Gmres : public DeviceSolver {
 public:
  Gmres(const SparseBlock& block, cublasHandle_t blas, cusparseHandle_t sparse,
        const StepKernels& kernels)
      : blas_(blas),
        stream_(block.stream),
        first_row_(block.first_row),
        size_(block.pattern.column_count),
        pattern_(block.pattern, stream_),
        basis_(size_t(size_) * restart),
        w_(size_, stream_),
        z_(size_, stream_),
        weights_(restart),
        preconditioner_(block, w_.data(), z_.data(), sparse, kernels),
        product_(sparse, pattern_, block.values, z_.data(), w_.data()) {}

  std::string_view name() const override { return "ILU and GMRES"; }
  bool reveals_rank() const override { return false; }

  bool factor() override {
    preconditioner_.factor();
    return true;
  }

  void solve(const double* right_side, double* solution) override {
    double* x = solution + first_row_;
    clear_on_device(x, size_ * sizeof(double), stream_);
    double goal = 0;
    double previous = infinity;
    for (int cycle = 0; cycle < most_cycles; ++cycle) {
      copy(w_.data(), right_side + first_row_);
      copy(z_.data(), x);
      product_.run(-1, 1);
      const double norm = norm_of_w();
      if (cycle == 0) goal = reduction * norm;
      if (!(norm > goal && norm < 0.99 * previous)) return;
      previous = norm;
      add_update(run_cycle(norm, goal), x);
    }
  }

 private:
  void copy(double* target, const double* source) const {
    copy_on_device(target, source, size_ * sizeof(double), stream_);
  }

  double norm_of_w() const {
    double norm = 0;
    check(cublasDnrm2(blas_, size_, w_.data(), 1, &norm), "take a norm");
    return norm;
  }

  // target = alpha * op(the first `count` of the basis) * source + beta * target
  void combine(cublasOperation_t op, int count, double alpha, const double* source, double beta,
               double* target) const {
    check(cublasDgemv(blas_, op, size_, count, &alpha, basis_.data(), size_, source, 1, &beta,
                      target, 1),
          "multiply");
  }

  // From the residual in w.
  Hessenberg run_cycle(double norm, double goal) {
    Hessenberg small(norm);
    while (small.size() < restart && small.residual() > goal) {
      const double inverse = 1 / norm;
      check(cublasDscal(blas_, size_, &inverse, w_.data(), 1), "scale");
      copy(basis_.data() + size_t(size_) * small.size(), w_.data());
      preconditioner_.apply();
      product_.run(1, 0);
      std::vector<double> column = orthogonalise(small.size() + 1);
      column.back() = norm = norm_of_w();
      small.add(std::move(column));
    }
    return small;
  }

  // Classical Gram-Schmidt, twice.
  std::vector<double> orthogonalise(int count) {
    std::vector<double> column(count + 1, 0);
    for (int pass = 0; pass < 2; ++pass) {
      combine(CUBLAS_OP_T, count, 1, w_.data(), 0, weights_.device());
      combine(CUBLAS_OP_N, count, -1, weights_.device(), 1, w_.data());
      copy_to_host(weights_.host().data(), weights_.device(), count * sizeof(double), stream_);
      wait_for(stream_);
      for (int i = 0; i < count; ++i) column[i] += weights_.host()[i];
    }
    return column;
  }

  void add_update(const Hessenberg& small, double* x) {
    const double one = 1;
    weights_.upload(small.solve(), stream_);
    combine(CUBLAS_OP_N, small.size(), 1, weights_.device(), 0, w_.data());
    preconditioner_.apply();
    check(cublasDaxpy(blas_, size_, &one, z_.data(), 1, x, 1), "add");
  }

  cublasHandle_t blas_;
  CUstream stream_;
  Index first_row_, size_;
  DevicePattern pattern_;
  DeviceArray<double> basis_, w_, z_;
  MirroredArray<double> weights_;
  IncompleteLu preconditioner_;
  Product product_;
};

}  // namespace

std::unique_ptr<DeviceSolver> make_gmres(const SparseBlock& block, cublasHandle_t blas,
                                         cusparseHandle_t sparse, const StepKernels& kernels) {
  return std::make_unique<Gmres>(block, blas, sparse, kernels);
}

}  // namespace qrcuda::gpu
