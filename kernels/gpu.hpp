#pragma once

#include <atomic>
#include <filesystem>
#include <stdexcept>
#include <string>

#include "kernels/evaluator.hpp"

// The CUDA back end as the rest of the program sees it. It lives in a module that is loaded only
// when needed, so one binary runs with or without a driver.
namespace qrcuda::gpu {

// CUDA is missing, or has failed.
class Error : public std::runtime_error {
  using std::runtime_error::runtime_error;
};

struct Device {
  int number = 0;
  std::string name;
  int capability = 0;  // 90 for 9.0.
  int multiprocessors = 0;
  size_t memory_bytes = 0;
};

enum class Launch {
  Fused,    // One kernel for all forms.
  Graph,    // A kernel per form on concurrent streams, captured once and replayed.
  Streams,  // The same launches, issued each time.
};

struct Settings {
  int device = 0;
  Launch launch = Launch::Fused;
  // Forms with fewer instances are not compiled; the CPU evaluates them beside the GPU.
  Index least_instances = 32;
  int threads = 1;
  std::filesystem::path cache_folder;

  bool operator==(const Settings&) const = default;
};

struct Startup {
  std::string device_name;
  double seconds = 0;
  int units_compiled = 0;
  int units_from_cache = 0;
  std::vector<std::string> warnings;
};

class DeviceBackend : public Backend {
 public:
  virtual const Startup& startup() const = 0;
  virtual bool runs_on_device(Index form) const = 0;
  // Seconds for one residual pass over the whole batch, launch and wait included, as the median of
  // several. Transfers and the CPU's forms are left out.
  virtual double time_residuals(const Batch& batch, std::span<const double> point, int vectors) = 0;
};

// All of its calls, and those of what it returns, may throw Error.
class Module {
 public:
  virtual ~Module() = default;
  // Never empty.
  virtual std::vector<Device> devices() = 0;
  // Compiles or loads the system's kernels, which may take seconds; gives up if `cancel` is set.
  virtual std::unique_ptr<DeviceBackend> open(const System& system, const Settings& settings,
                                              const std::atomic<bool>& cancel) = 0;
};

// Throws Error, saying what is missing.
Module& load_module();

// $QRCUDA_CACHE_DIR, or qrcuda/ in the user's cache folder; empty if there is none.
std::filesystem::path default_cache_folder();

}  // namespace qrcuda::gpu
