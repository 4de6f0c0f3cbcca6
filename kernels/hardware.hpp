#pragma once

#include <vector>

#include "kernels/gpu_device.hpp"

namespace qrcuda {

struct Hardware {
  std::string no_gpu_reason;  // Empty if some device passed its self-test.
  std::string cpu_name, simd;
  int threads = 1;
  std::vector<gpu::Device> devices;
};

// Leaves the GPUs out.
Hardware describe_cpu();

// Runs a kernel on every GPU.
Hardware test_hardware();

}  // namespace qrcuda
