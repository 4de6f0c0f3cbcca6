#include "kernels/cpu/backend.hpp"

#include "kernels/cpu/term_kernels.hpp"
#include "kernels/cpu/tile_kernels.hpp"

namespace qrcuda::cpu {

std::unique_ptr<Evaluator> CpuBackend::make_evaluator(const Batch& batch, const Box& box,
                                                      int /*most_candidates*/) {
  return make_host_evaluator(batch, box, make_kernels(batch), threads_);
}

std::unique_ptr<RowKernels> CpuBackend::make_kernels(
    const Batch& batch, const std::function<bool(const Group&)>& wanted) {
  std::vector<const Group*> groups = groups_of(batch);
  std::erase_if(groups, [&](const Group* group) { return wanted && !wanted(*group); });
  return make_term_kernels(batch, groups, tapes_, threads_);
}

}  // namespace qrcuda::cpu
