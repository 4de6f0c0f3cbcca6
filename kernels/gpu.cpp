#include "kernels/gpu.hpp"

#include <fmt/core.h>

#include <cstdlib>

#include "core/support/module.hpp"

namespace qrcuda::gpu {
namespace {

std::filesystem::path from_environment(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

}  // namespace

Module& load_module() {
  if (QRCUDA_HAS_CUDA == 0) throw Error("this build has no CUDA support");
  try {
    return *reinterpret_cast<Module* (*)()>(
        module_symbol("libqrcuda_cuda.so", "qrcuda_cuda_module"))();
  } catch (const std::runtime_error& error) {
    const std::string_view reason = error.what();
    throw Error(reason.starts_with("libcuda.")
                    ? fmt::format("no NVIDIA driver was found ({})", reason)
                    : fmt::format("the CUDA module cannot be loaded ({})", reason));
  }
}

double savable_seconds(const Effort& effort) {
  return effort.evaluate_seconds + (QRCUDA_HAS_CUDSS != 0 ? effort.factor_seconds : 0);
}

std::filesystem::path default_cache_folder() {
  if (auto folder = from_environment("QRCUDA_CACHE_DIR"); !folder.empty()) return folder;
  if (auto base = from_environment("XDG_CACHE_HOME"); !base.empty()) return base / "qrcuda";
  if (auto home = from_environment("HOME"); !home.empty()) return home / ".cache" / "qrcuda";
  return {};
}

}  // namespace qrcuda::gpu
