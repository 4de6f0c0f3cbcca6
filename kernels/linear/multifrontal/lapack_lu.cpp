#include <algorithm>
#include <queue>
#include <utility>

#include "kernels/linear/multifrontal.hpp"
#include "kernels/linear/multifrontal/serial_blas.hpp"

// NOLINTBEGIN(readability-identifier-naming)
extern "C" {
void dgetrf_(const int* rows, const int* columns, double* a, const int* stride, int* pivots,
             int* info);
void dgetrs_(const char* transposed, const int* size, const int* count, const double* a,
             const int* stride, const int* pivots, double* b, const int* b_stride, int* info,
             size_t length_of_transposed);
}
// NOLINTEND(readability-identifier-naming)

namespace qrcuda::linear {
namespace {

// Eliminates the triangular tail, as the chain rule would, and factors the dense core that remains.
class LapackLu : public Factorization {
 public:
  explicit LapackLu(const Matrix& matrix)
      : matrix_(matrix),
        size_(matrix.column_count),
        core_(core_size(matrix)),
        lu_(size_t(core_) * core_),
        pivots_(core_),
        diagonal_(size_),
        weights_(size_, 0) {
    for (Index i = core_; i < size_; ++i) {
      for (Index k = matrix.row_start[i]; k < matrix.row_start[i + 1]; ++k) {
        if (matrix.columns[k] >= core_ && matrix.columns[k] != i) links_.push_back({i, k});
      }
    }
  }

  std::string_view name() const override { return "LAPACK"; }
  bool is_costly() const override { return true; }

  bool factor() override {
    for (Index i = core_; i < size_; ++i) {
      for (Index k = matrix_.row_start[i]; k < matrix_.row_start[i + 1]; ++k) {
        if (matrix_.columns[k] == i) diagonal_[i] = matrix_.values[k];
      }
      if (diagonal_[i] == 0) return false;
    }
    std::ranges::fill(lu_, 0);
    for (Index i = 0; i < core_; ++i) condense(i, &lu_[size_t(i) * core_]);
    const SerialBlas serial;
    int info = 0;  // LAPACK reads columns, so it factors the transpose.
    dgetrf_(&core_, &core_, lu_.data(), &core_, pivots_.data(), &info);
    return has_sound_pivots(core_, [&](Index k) { return lu_[size_t(k) * (core_ + 1)]; });
  }

  void solve(std::span<const double> right_side, std::span<double> x) override {
    solve_tail_alone(right_side, x);
    std::vector<double> core(core_);
    for (Index i = 0; i < core_; ++i) core[i] = right_side[i] - matrix_.row_times(i, x);
    const SerialBlas serial;
    const int one = 1;
    int info = 0;
    dgetrs_("T", &core_, &one, lu_.data(), &core_, pivots_.data(), core.data(), &core_, &info, 1);
    std::ranges::copy(core, x.begin());
    solve_tail(right_side, x);
  }

  int determinant_sign() const override {
    return sign_of_product(size_, [&](Index k) {
      return k >= core_ ? diagonal_[k]
                        : lu_[size_t(k) * (core_ + 1)] * (pivots_[k] == k + 1 ? 1 : -1);
    });
  }

 private:
  // An entry of the tail that is below its diagonal.
  struct Link {
    Index row, entry;
  };

  // The tail's rows are taken last to first, so that each is used once.
  void condense(Index i, double* row) {
    std::priority_queue<Index> pending;
    const auto add = [&](Index source, double multiple) {
      for (Index k = matrix_.row_start[source]; k < matrix_.row_start[source + 1]; ++k) {
        const Index j = matrix_.columns[k];
        if (j < core_) {
          row[j] += multiple * matrix_.values[k];
        } else if (j != source) {
          if (weights_[j] == 0) pending.push(j);
          weights_[j] += multiple * matrix_.values[k];
        }
      }
    };
    for (add(i, 1); !pending.empty();) {
      const Index j = pending.top();
      pending.pop();
      if (weights_[j] != 0) add(j, -std::exchange(weights_[j], 0) / diagonal_[j]);
    }
  }

  // With the core's unknowns at 0, which leaves few of the entries.
  void solve_tail_alone(std::span<const double> right_side, std::span<double> x) const {
    std::fill_n(x.begin(), core_, 0);
    auto link = links_.begin();
    for (Index i = core_; i < size_; ++i) {
      double rest = right_side[i];
      for (; link != links_.end() && link->row == i; ++link)
        rest -= matrix_.values[link->entry] * x[matrix_.columns[link->entry]];
      x[i] = rest / diagonal_[i];
    }
  }

  void solve_tail(std::span<const double> right_side, std::span<double> x) const {
    for (Index i = core_; i < size_; ++i) {
      x[i] = 0;
      x[i] = (right_side[i] - matrix_.row_times(i, x)) / diagonal_[i];
    }
  }

  const Matrix& matrix_;
  Index size_, core_;
  std::vector<double> lu_;
  std::vector<int> pivots_;
  std::vector<double> diagonal_, weights_;  // Of the tail.
  std::vector<Link> links_;
};

}  // namespace
}  // namespace qrcuda::linear

qrcuda::linear::Factorization* qrcuda_new_lapack_lu(const qrcuda::linear::Matrix* matrix) {
  return new qrcuda::linear::LapackLu(*matrix);
}
