#pragma once

#include "kernels/stepper.hpp"

// Who should solve with a block's Jacobian. `qrcuda bench evaluate` measures the costs that are
// assumed here, as "first direction" and "direction".
namespace qrcuda::gpu {

inline constexpr Index largest_dense_block = 32;

struct BlockCosts {
  Index size;
  Index alike;                   // The batch's blocks of this size.
  double host_seconds = 0;       // Spent on it so far...
  double last_host_seconds = 0;  // ...and in the last iteration.
};

// Host means "for now".
inline DeviceLinear choose_linear(const BlockCosts& block, const Stepping& stepping,
                                  bool has_cudss) {
  constexpr Index least_batch = 256;
  // Above this even the first factorization may cost the host more than cuDSS's analysis.
  constexpr Index surely_large = 50'000;
  const bool is_dense = block.size <= largest_dense_block;
  switch (stepping.device_linear) {
    case DeviceLinear::Auto: break;
    case DeviceLinear::BatchedQr: return is_dense ? DeviceLinear::BatchedQr : DeviceLinear::Host;
    case DeviceLinear::Host: return DeviceLinear::Host;
    default: return stepping.device_linear;
  }
  if (is_dense) {
    return block.alike >= least_batch && stepping.method != linear::Method::Lu
               ? DeviceLinear::BatchedQr
               : DeviceLinear::Host;
  }
  if (!has_cudss || stepping.method == linear::Method::Qr) return DeviceLinear::Host;
  // Otherwise the analysis is bought once the host has spent as much, if it will pay.
  const double analysis_seconds = 0.02 + 8e-6 * block.size;
  const double step_seconds = 5e-4 + 4e-8 * block.size;
  const bool pays =
      block.host_seconds >= analysis_seconds && block.last_host_seconds > step_seconds;
  return pays || block.size >= surely_large ? DeviceLinear::Cudss : DeviceLinear::Host;
}

}  // namespace qrcuda::gpu
