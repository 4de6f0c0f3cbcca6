#pragma once

#include "core/system/buckets.hpp"
#include "kernels/cuda/linear/libraries.hpp"

namespace qrcuda::gpu {

// ILU(0) of a block whose rows have been reordered for a strong diagonal.
class IncompleteLu {
 public:
  // apply() will go from `from` to `to`.
  IncompleteLu(const SparseBlock& block, double* from, double* to, cusparseHandle_t sparse,
               const StepKernels& kernels);

  void factor();
  void apply();

 private:
  struct Order {
    explicit Order(const linear::Matrix& matrix);

    linear::Matrix pattern;
    std::vector<Index> old_row, old_entry, diagonal;
    Buckets levels;
  };
  struct Triangle {
    SparseMatrix matrix;
    DenseVector from, to;
    std::unique_ptr<cusparseSpSVDescr, Destroy<cusparseSpSV_destroyDescr>> plan;
    DeviceArray<char> buffer;
  };

  Triangle make_triangle(cusparseFillMode_t fill, cusparseDiagType_t diagonal, double* from,
                         double* to);
  void analyse(Triangle& triangle);

  cusparseHandle_t sparse_;
  const StepKernels& kernels_;
  const double *source_, *from_;
  Order order_;
  DevicePattern pattern_;
  DeviceArray<int> old_row_, old_entry_, diagonal_, level_rows_;
  DeviceArray<double> values_, reordered_, between_;
  Triangle lower_, upper_;
};

}  // namespace qrcuda::gpu
