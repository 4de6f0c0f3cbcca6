#include "kernels/cuda/search_source.hpp"

namespace qrcuda::gpu {

std::string search_source() {
  const std::string rules =
#include "step_rules.hpp.inc"
      ;
  const std::string layout =
#include "search_layout.hpp.inc"
      ;
  const std::string kernels =
#include "search_kernels.cu.inc"
      ;
  return rules + layout + kernels;
}

}  // namespace qrcuda::gpu
