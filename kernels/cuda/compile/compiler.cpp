#include "kernels/cuda/compile/compiler.hpp"

#include <fmt/format.h>
#include <nvrtc.h>

#include <algorithm>
#include <memory>
#include <vector>

#include "kernels/gpu_device.hpp"

namespace qrcuda::gpu {
namespace {

void check(nvrtcResult result) {
  if (result != NVRTC_SUCCESS) throw Error(fmt::format("NVRTC: {}", nvrtcGetErrorString(result)));
}

struct Target {
  int capability;
  bool is_native;
};

Target target_for(int capability) {
  int count = 0;
  check(nvrtcGetNumSupportedArchs(&count));
  std::vector<int> supported(count);
  check(nvrtcGetSupportedArchs(supported.data()));
  std::erase_if(supported, [&](int candidate) { return candidate > capability; });
  if (supported.empty()) {
    throw Error(fmt::format("this CUDA toolkit no longer supports compute capability {}.{}",
                            capability / 10, capability % 10));
  }
  const int best = std::ranges::max(supported);
  return {best, best == capability};
}

std::vector<std::string> options_for(Target target) {
  return {
      fmt::format("--gpu-architecture={}_{}", target.is_native ? "sm" : "compute",
                  target.capability),
      "--std=c++17", "--device-as-default-execution-space",
      // Every product is rounded, as on the CPU, so that a*b - a*b is 0 and equal sides are equal.
      "--fmad=false",
      // For the registers and spills in the log.
      "--ptxas-options=-v"};
}

struct Destroyer {
  void operator()(nvrtcProgram program) const { nvrtcDestroyProgram(&program); }
};

std::string fetch(nvrtcProgram program, nvrtcResult (*get_size)(nvrtcProgram, size_t*),
                  nvrtcResult (*get)(nvrtcProgram, char*)) {
  size_t size = 0;
  check(get_size(program, &size));
  std::string bytes(size, '\0');
  check(get(program, bytes.data()));
  return bytes;
}

int largest_before(std::string_view words, const std::string& log) {
  int largest = 0;
  for (size_t at = log.find(words); at != std::string::npos; at = log.find(words, at + 1)) {
    largest = std::max(largest, std::atoi(log.c_str() + log.rfind(' ', at - 1)));
  }
  return largest;
}

}  // namespace

int Binary::registers() const { return largest_before(" registers", log); }
int Binary::spilled_bytes() const { return largest_before(" bytes spill stores", log); }

Binary compile(const std::string& source, int capability) {
  const Target target = target_for(capability);
  const std::vector<std::string> options = options_for(target);
  std::vector<const char*> arguments(options.size());
  std::ranges::transform(options, arguments.begin(), [](const auto& text) { return text.c_str(); });

  nvrtcProgram program = nullptr;
  check(nvrtcCreateProgram(&program, source.c_str(), "qrcuda.cu", 0, nullptr, nullptr));
  const std::unique_ptr<std::remove_pointer_t<nvrtcProgram>, Destroyer> owner(program);
  const nvrtcResult result =
      nvrtcCompileProgram(program, static_cast<int>(arguments.size()), arguments.data());
  const std::string log = fetch(program, nvrtcGetProgramLogSize, nvrtcGetProgramLog).c_str();
  if (result != NVRTC_SUCCESS) {
    throw Error(fmt::format("NVRTC: {}\n{}", nvrtcGetErrorString(result), log));
  }
  return {target.is_native ? fetch(program, nvrtcGetCUBINSize, nvrtcGetCUBIN)
                           : fetch(program, nvrtcGetPTXSize, nvrtcGetPTX),
          log};
}

// Machine code loads on any driver of its major version, but PTX has to be understood in full.
void require_driver(int driver_version, int capability) {
  const int own = compiler_version();
  const int needed = target_for(capability).is_native ? own / 1000 * 1000 : own;
  if (driver_version >= needed) return;
  throw Error(
      fmt::format("the NVIDIA driver supports CUDA {0}, and cannot load what NVRTC {1} compiles "
                  "for this device; "
                  "install a driver for CUDA {2} or later, or use the NVRTC of CUDA {0}",
                  version_text(driver_version), version_text(own), version_text(needed)));
}

int compiler_version() {
  int major = 0;
  int minor = 0;
  check(nvrtcVersion(&major, &minor));
  return 1000 * major + 10 * minor;
}

std::string compiler_identity(int capability) {
  return fmt::format("NVRTC {} {}", compiler_version(),
                     fmt::join(options_for(target_for(capability)), " "));
}

}  // namespace qrcuda::gpu
