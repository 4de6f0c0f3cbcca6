#pragma once

#include <qrcuda.h>

#include <algorithm>

#include "kernels/model_jacobian.hpp"
#include "plugin/boundary.hpp"
#include "solver/verdict/verification.hpp"

namespace qrcuda::plugin {

// A system's linearization in the C interface's terms, with all that it points to.
class JacobianRecord {
 public:
  JacobianRecord(const System& system, const State& state, cpu::CpuBackend& cpu)
      : equations_(sorted(included_equations(system, state))),
        at_(system, equations_, state.value, cpu) {}
  JacobianRecord(const JacobianRecord&) = delete;
  JacobianRecord& operator=(const JacobianRecord&) = delete;

  const qrcuda_linearization* get() const { return &record_; }

 private:
  static std::vector<Index> sorted(std::vector<Index> items) {
    std::ranges::sort(items);
    return items;
  }

  std::vector<Index> equations_;
  ModelJacobian at_;
  qrcuda_linearization record_{
      sizeof(qrcuda_linearization), count_of(equations_),    equations_.data(),
      at_.residuals.data(),         at_.sizes.data(),        at_.matrix.row_start.data(),
      at_.matrix.columns.data(),    at_.matrix.values.data()};
};

}  // namespace qrcuda::plugin
