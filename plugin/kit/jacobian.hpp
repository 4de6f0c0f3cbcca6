#pragma once

#include <qrcuda.h>

#include "kernels/cpu/backend.hpp"
#include "kernels/linearization.hpp"

namespace qrcuda::plugin {

// A system's linearization in the model's own variables, for the C interface.
class JacobianRecord {
 public:
  JacobianRecord(const System& system, const State& state, cpu::CpuBackend& cpu);
  JacobianRecord(const JacobianRecord&) = delete;
  JacobianRecord& operator=(const JacobianRecord&) = delete;

  const qrcuda_linearization* get() const { return &record_; }

 private:
  void add_rows(const Linearization& linear);

  std::vector<Index> equations_, row_start_{0}, columns_;
  std::vector<double> residuals_, sizes_, values_;
  qrcuda_linearization record_{};
};

}  // namespace qrcuda::plugin
