#pragma once

#include "kernels/gpu.hpp"
#include "support/scratch_folder.hpp"
#include "tests/solving.hpp"

// Tests that include this run twice: on the stand-in, and on a real GPU if there is one.
namespace qrcuda::test {

inline const std::filesystem::path& shared_cache() {
  static const ScratchFolder folder;
  setenv("QRCUDA_CACHE_DIR", folder.path().c_str(), 1);
  return folder.path();
}

inline std::unique_ptr<gpu::DeviceBackend> open(
    const Problem& problem, gpu::Launch launch, Index least,
    const std::filesystem::path& cache = shared_cache()) {
  return gpu::load_module().open(problem.system, {0, launch, least, 2, cache}, false);
}

inline Options on_gpu() {
  shared_cache();
  return {.backend = BackendChoice::Cuda};
}

// Makes the stand-in fail for a while.
struct Fault {
  explicit Fault(const char* what) { setenv("STAND_IN_FAILS", what, 1); }
  Fault(const Fault&) = delete;
  Fault& operator=(const Fault&) = delete;
  ~Fault() { unsetenv("STAND_IN_FAILS"); }
};

}  // namespace qrcuda::test
