#include "kernels/cuda/linear/incomplete_lu.hpp"

#include "core/system/matching.hpp"
#include "kernels/linear/strong_diagonal.hpp"

namespace qrcuda::gpu {
namespace {

constexpr double unit = 1;
constexpr cusparseOperation_t as_it_is = CUSPARSE_OPERATION_NON_TRANSPOSE;

}  // namespace

IncompleteLu::Order::Order(const linear::Matrix& matrix)
    : pattern{matrix.column_count, {0}},
      old_row(invert(linear::strong_diagonal(matrix), matrix.column_count)) {
  std::vector<Index> level(old_row.size(), 0);
  for (Index row = 0; row < matrix.column_count; ++row) {
    for (Index k = matrix.row_start[old_row[row]]; k < matrix.row_start[old_row[row] + 1]; ++k) {
      const Index column = matrix.columns[k];
      if (column < row) level[row] = std::max(level[row], level[column] + 1);
      if (column == row) diagonal.push_back(static_cast<Index>(old_entry.size()));
      pattern.columns.push_back(column);
      old_entry.push_back(k);
    }
    pattern.row_start.push_back(static_cast<Index>(old_entry.size()));
  }
  levels = make_buckets(level, std::ranges::max(level) + 1);
}

IncompleteLu::IncompleteLu(const SparseBlock& block, double* from, double* to,
                           cusparseHandle_t sparse, const StepKernels& kernels)
    : sparse_(sparse),
      kernels_(kernels),
      source_(block.values),
      from_(from),
      order_(block.pattern),
      pattern_(order_.pattern, block.stream),
      old_row_(order_.old_row, block.stream),
      old_entry_(order_.old_entry, block.stream),
      diagonal_(order_.diagonal, block.stream),
      level_rows_(order_.levels.items, block.stream),
      values_(pattern_.entries, block.stream),
      reordered_(pattern_.size, block.stream),
      between_(pattern_.size, block.stream),
      lower_(make_triangle(CUSPARSE_FILL_MODE_LOWER, CUSPARSE_DIAG_TYPE_UNIT, reordered_.data(),
                           between_.data())),
      upper_(make_triangle(CUSPARSE_FILL_MODE_UPPER, CUSPARSE_DIAG_TYPE_NON_UNIT, between_.data(),
                           to)) {}

// With a kernel of our own, since cuSPARSE's csrilu02 is deprecated.
void IncompleteLu::factor() {
  kernels_.run("gather", pattern_.entries,
               device::Move{source_, old_entry_.data(), values_.data(), pattern_.entries});
  const std::vector<Index>& start = order_.levels.start;
  for (size_t level = 0; level + 1 < start.size(); ++level) {
    const int count = start[level + 1] - start[level];
    kernels_.run(
        "factor_incomplete", count,
        device::IncompleteRows{level_rows_.data() + start[level], pattern_.row_start.data(),
                               pattern_.columns.data(), diagonal_.data(), values_.data(), count});
  }
  analyse(lower_);
  analyse(upper_);
}

void IncompleteLu::apply() {
  kernels_.run("gather", pattern_.size,
               device::Move{from_, old_row_.data(), reordered_.data(), pattern_.size});
  for (const Triangle* t : {&lower_, &upper_}) {
    check(cusparseSpSV_solve(sparse_, as_it_is, &unit, t->matrix.get(), t->from.get(), t->to.get(),
                             CUDA_R_64F, CUSPARSE_SPSV_ALG_DEFAULT, t->plan.get()),
          "solve with a triangle");
  }
}

IncompleteLu::Triangle IncompleteLu::make_triangle(cusparseFillMode_t fill,
                                                   cusparseDiagType_t diagonal, double* from,
                                                   double* to) {
  Triangle t{pattern_.describe(values_.data()), describe_vector(pattern_.size, from),
             describe_vector(pattern_.size, to)};
  check(cusparseSpMatSetAttribute(t.matrix.get(), CUSPARSE_SPMAT_FILL_MODE, &fill, sizeof fill),
        "describe a triangle");
  check(cusparseSpMatSetAttribute(t.matrix.get(), CUSPARSE_SPMAT_DIAG_TYPE, &diagonal,
                                  sizeof diagonal),
        "describe a triangle");
  return t;
}

// Anew for new values, as the plan keeps a copy of them.
void IncompleteLu::analyse(Triangle& t) {
  wait_for(kernels_.stream());
  cusparseSpSVDescr_t plan = nullptr;
  check(cusparseSpSV_createDescr(&plan), "plan a solve");
  t.plan.reset(plan);
  size_t bytes = 0;
  check(cusparseSpSV_bufferSize(sparse_, as_it_is, &unit, t.matrix.get(), t.from.get(), t.to.get(),
                                CUDA_R_64F, CUSPARSE_SPSV_ALG_DEFAULT, plan, &bytes),
        "plan a solve");
  t.buffer = DeviceArray<char>(bytes + 1);
  check(cusparseSpSV_analysis(sparse_, as_it_is, &unit, t.matrix.get(), t.from.get(), t.to.get(),
                              CUDA_R_64F, CUSPARSE_SPSV_ALG_DEFAULT, plan, t.buffer.data()),
        "plan a solve");
}

}  // namespace qrcuda::gpu
