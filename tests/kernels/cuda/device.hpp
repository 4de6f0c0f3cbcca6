#pragma once

#include "core/support/module.hpp"
#include "core/support/scratch_folder.hpp"
#include "kernels/gpu.hpp"
#include "tests/kernels/cuda/stand_in/counts.hpp"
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

// A function of the driver that the CUDA module has loaded.
template <class Function>
Function* driver_function(const char* name) {
  return reinterpret_cast<Function*>(library_symbol("libcuda.so.1", name));
}

// The stand-in's work on `action`.
template <class Action>
StandInCounts counts_of(const Action& action) {
  auto* const counts = driver_function<decltype(stand_in_counts)>("stand_in_counts");
  const StandInCounts before = counts();
  action();
  return {counts().thread_blocks - before.thread_blocks, counts().downloads - before.downloads};
}

// Sets one of the stand-in's variables for a while.
class StandInSetting {
 public:
  StandInSetting(const char* name, const char* value) : name_(name) { setenv(name, value, 1); }
  StandInSetting(const StandInSetting&) = delete;
  StandInSetting& operator=(const StandInSetting&) = delete;
  ~StandInSetting() { unsetenv(name_); }

 private:
  const char* name_;
};

struct Fault : StandInSetting {
  explicit Fault(const char* what) : StandInSetting("STAND_IN_FAILS", what) {}
};

}  // namespace qrcuda::test
