#pragma once

#include <atomic>
#include <filesystem>
#include <string>

#include "core/support/stopwatch.hpp"
#include "kernels/gpu_device.hpp"
#include "kernels/stepper.hpp"

namespace qrcuda::scenarios {
class Engine;
struct Plan;
}  // namespace qrcuda::scenarios

// The CUDA back end as the rest of the program sees it. It lives in a module that is loaded only
// when needed, so one binary runs with or without a driver.
namespace qrcuda::gpu {

enum class Launch {
  Fused,    // A few kernels, each for many forms, in a graph.
  Graph,    // A kernel per form on concurrent streams, captured once and replayed.
  Streams,  // The same launches, issued each time.
  Serial,   // The same launches, one after another.
};

// How a sweep's tiles are launched.
struct Tiling {
  int warps = 8;  // That share a tile's rows.
  int streams =
      2;  // Each with tiles of its own, so that one's kernels run during another's copies.
  double waves = 1;  // The tiles of all streams, over those that the device holds at once.

  bool operator==(const Tiling&) const = default;
};

struct Settings {
  int device = 0;
  Launch launch = Launch::Fused;
  // Forms with fewer instances are not compiled; the CPU evaluates them beside the GPU.
  Index least_instances = 32;
  int threads = 1;
  std::filesystem::path cache_folder;
  Tiling tiling;
  // Of the processes on this machine. They take the devices in turn, from `device` on.
  int local_rank = 0, local_ranks = 1;

  bool operator==(const Settings&) const = default;
};

struct Startup {
  std::string device_name;
  double seconds = 0;
  int units_compiled = 0;
  int units_from_cache = 0;
  std::vector<std::string> warnings;
};

// The saturation point is the most vectors that take at most this much longer than one.
inline constexpr double saturation_tolerance = 0.25;

inline bool is_unsaturated(double seconds, double seconds_for_one) {
  return seconds <= (1 + saturation_tolerance) * seconds_for_one;
}

// A stretch for each vector.
struct PassOutputs {
  PassOutputs(const Batch& batch, size_t vectors, bool with_jacobian)
      : residuals(vectors * batch.size(), not_a_number),
        jacobians(with_jacobian ? vectors * batch.entry_count() : 0, not_a_number) {}

  std::vector<double> residuals, jacobians;
};

struct PassTimes {
  Timing kernels;    // Launch and wait included.
  Timing transfers;  // The points up and the outputs down.
};

// In bytes per second.
struct CopyRates {
  double pinned = 0, pageable = 0, on_device = 0;
};

class DeviceBackend : public Backend {
 public:
  virtual const Startup& startup() const = 0;
  virtual bool runs_on_device(Index form) const = 0;
  // The batch and box must outlive the stepper.
  virtual std::unique_ptr<Stepper> make_stepper(const Batch& batch, const Box& box,
                                                const Stepping& stepping) = 0;
  // With room for as many as fit. All the plan's forms must run on the device.
  virtual std::unique_ptr<scenarios::Engine> make_scenario_engine(const scenarios::Plan& plan,
                                                                  int most_scenarios) = 0;

  // For benchmarks. All the batch's forms must run on the device. The kernels' time is that of
  // `turns` passes, each of which is waited for.
  virtual PassTimes time_pass(const Batch& batch, std::span<const double> points,
                              PassOutputs& outputs, int turns) = 0;
  virtual CopyRates time_copies() = 0;
};

// All of its calls, and those of what it returns, may throw Error.
class Module {
 public:
  virtual ~Module() = default;
  // Runs a kernel on each. Never empty.
  virtual std::vector<Device> test_devices() = 0;
  // Compiles or loads the system's kernels, which may take seconds; gives up if `cancel` is set.
  virtual std::unique_ptr<DeviceBackend> open(const System& system, const Settings& settings,
                                              const std::atomic<bool>& cancel) = 0;
};

// Throws Error, saying what is missing.
Module& load_module();

// The part of the CPU's effort that this build could move to a GPU.
double savable_seconds(const Effort& effort);

// $QRCUDA_CACHE_DIR, or qrcuda/ in the user's cache folder; empty if there is none.
std::filesystem::path default_cache_folder();

}  // namespace qrcuda::gpu
