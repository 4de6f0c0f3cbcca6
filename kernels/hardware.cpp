#include "kernels/hardware.hpp"

#include <algorithm>
#include <fstream>

#include "core/support/parallel.hpp"
#include "core/support/text.hpp"
#include "kernels/cpu/machine.hpp"
#include "kernels/gpu.hpp"

namespace qrcuda {
namespace {

std::string cpu_name() {
  std::ifstream file("/proc/cpuinfo");
  for (std::string line; std::getline(file, line);) {
    if (line.starts_with("model name")) return std::string(trimmed(split(line, ':').back()));
  }
  return "unknown processor";
}

}  // namespace

Hardware describe_cpu() {
  return {.cpu_name = cpu_name(),
          .simd = std::string(cpu::instruction_sets().front().name),
          .threads = default_thread_count()};
}

Hardware test_hardware() {
  Hardware hardware = describe_cpu();
  try {
    hardware.devices = gpu::load_module().test_devices();
    if (std::ranges::none_of(hardware.devices, [](const auto& d) { return d.fault.empty(); })) {
      hardware.no_gpu_reason = "the self-test failed: " + hardware.devices.front().fault;
    }
  } catch (const gpu::Error& error) {
    hardware.no_gpu_reason = error.what();
  }
  return hardware;
}

}  // namespace qrcuda
