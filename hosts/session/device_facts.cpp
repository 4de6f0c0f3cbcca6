#include "hosts/session/device_facts.hpp"

#include <fmt/core.h>

#include "core/support/text.hpp"

namespace qrcuda {

std::string capability_text(const gpu::Device& device) {
  return fmt::format("{}.{}", device.capability / 10, device.capability % 10);
}

std::string cpu_text(const Hardware& hardware) {
  return fmt::format("{}, {} with {}", hardware.cpu_name, counted(hardware.threads, "thread"),
                     hardware.simd);
}

std::vector<std::pair<std::string, std::string>> facts_of(const gpu::Device& device) {
  constexpr double gibibyte = 1 << 30;
  return {{"Compute capability", capability_text(device)},
          {"Multiprocessors", std::to_string(device.multiprocessors)},
          {"Cores", device.cores > 0 ? std::to_string(device.cores) : "unknown"},
          {"Clock", fmt::format("{:.0f} MHz", device.clock_hertz / 1e6)},
          {"Memory",
           fmt::format("{:.1f} GiB, of which {:.1f} free", double(device.memory_bytes) / gibibyte,
                       double(device.free_bytes) / gibibyte)},
          {"Bandwidth", fmt::format("{:.0f} GB/s", device.bytes_per_second / 1e9)},
          {"Driver", "CUDA " + gpu::version_text(device.driver_version)},
          {"Runtime", "CUDA " + gpu::version_text(device.runtime_version)},
          {"Self-test", device.fault.empty() ? "passed" : "failed: " + device.fault}};
}

}  // namespace qrcuda
