#include <amd.h>
extern "C" {
#include <ldl.h>
}

#include <new>

#include "kernels/linear/factorization.hpp"

namespace qrcuda::linear {
namespace {

// Beyond this the factors are mostly dense, and a multifrontal method is quicker. The limit also
// keeps a factorization, which cannot be interrupted, well under a second.
constexpr double most_multiplications = 2e8;

class SparseLdl : public Factorization {
 public:
  explicit SparseLdl(const Matrix& matrix)
      : matrix_(matrix),
        size_(matrix.row_count()),
        order_(size_),
        position_(size_),
        parent_(size_),
        counts_(size_),
        marks_(size_),
        path_(size_),
        column_start_(size_ + 1),
        pivots_(size_),
        scratch_(size_) {
    double info[AMD_INFO];
    if (amd_order(size_, starts(), columns(), order_.data(), nullptr, info) < AMD_OK)
      throw std::bad_alloc();
    if (info[AMD_NMULTSUBS_LDL] > most_multiplications) return;
    ldl_symbolic(size_, starts(), columns(), column_start_.data(), parent_.data(), counts_.data(),
                 marks_.data(), order_.data(), position_.data());
    rows_.resize(column_start_.back() + 1);
    lower_.resize(rows_.size());
  }

  std::string_view name() const override { return "LDL"; }

  bool factor() override {
    return !rows_.empty() &&
           ldl_numeric(size_, starts(), columns(), const_cast<double*>(matrix_.values.data()),
                       column_start_.data(), parent_.data(), counts_.data(), rows_.data(),
                       lower_.data(), pivots_.data(), scratch_.data(), path_.data(), marks_.data(),
                       order_.data(), position_.data()) == size_;
  }

  void solve(std::span<const double> right_side, std::span<double> solution) override {
    double* x = scratch_.data();
    ldl_perm(size_, x, const_cast<double*>(right_side.data()), order_.data());
    ldl_lsolve(size_, x, column_start_.data(), rows_.data(), lower_.data());
    ldl_dsolve(size_, x, pivots_.data());
    ldl_ltsolve(size_, x, column_start_.data(), rows_.data(), lower_.data());
    ldl_permt(size_, solution.data(), x, order_.data());
  }

 private:
  Index* starts() const { return const_cast<Index*>(matrix_.row_start.data()); }
  Index* columns() const { return const_cast<Index*>(matrix_.columns.data()); }

  const Matrix& matrix_;
  Index size_;
  std::vector<Index> order_, position_, parent_, counts_, marks_, path_;
  std::vector<Index> column_start_, rows_;  // Of L; no rows if it would cost too much.
  std::vector<double> lower_, pivots_, scratch_;
};

}  // namespace

std::unique_ptr<Factorization> make_sparse_ldl(const Matrix& matrix) {
  return std::make_unique<SparseLdl>(matrix);
}

}  // namespace qrcuda::linear
