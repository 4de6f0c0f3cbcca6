#include "kernels/cuda/compiler.hpp"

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
  return {fmt::format("--gpu-architecture={}_{}", target.is_native ? "sm" : "compute",
                      target.capability),
          "--std=c++17", "--device-as-default-execution-space"};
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

}  // namespace

std::string compile(const std::string& source, int capability) {
  const Target target = target_for(capability);
  const std::vector<std::string> options = options_for(target);
  std::vector<const char*> arguments(options.size());
  std::ranges::transform(options, arguments.begin(), [](const auto& text) { return text.c_str(); });

  nvrtcProgram program = nullptr;
  check(nvrtcCreateProgram(&program, source.c_str(), "qrcuda.cu", 0, nullptr, nullptr));
  const std::unique_ptr<std::remove_pointer_t<nvrtcProgram>, Destroyer> owner(program);
  const nvrtcResult result =
      nvrtcCompileProgram(program, static_cast<int>(arguments.size()), arguments.data());
  if (result != NVRTC_SUCCESS) {
    throw Error(fmt::format("NVRTC: {}\n{}", nvrtcGetErrorString(result),
                            fetch(program, nvrtcGetProgramLogSize, nvrtcGetProgramLog).c_str()));
  }
  return target.is_native ? fetch(program, nvrtcGetCUBINSize, nvrtcGetCUBIN)
                          : fetch(program, nvrtcGetPTXSize, nvrtcGetPTX);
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
