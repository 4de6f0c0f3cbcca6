#pragma once

#include <future>

#include "kernels/gpu.hpp"
#include "solver/options.hpp"
#include "solver/report.hpp"

namespace qrcuda {

// Decides which blocks are worth a GPU, and has one ready for them if it can.
//
// Under `auto` the CPU always starts the work. Once it has spent as long on large blocks as
// CUDA takes to start, CUDA starts in the background: a short solve never pays for it, and a long
// one loses little. A GPU that is ready stays so for later solves.
class Placement {
 public:
  explicit Placement(const System& system) : system_(system) {}
  Placement(const Placement&) = delete;
  Placement& operator=(const Placement&) = delete;
  // Waits for a compilation that is under way, but for no further ones.
  ~Placement() { cancel_ = true; }

  // With backend=cuda this waits for the GPU, and throws gpu::Error if there is none to use.
  void begin(const Options& options);
  // Adds what the user should know about the GPU.
  void end(Report& report) const;

  // Blocks of this size suit the GPU; so do smaller ones that have this many rows between them.
  Index least_block() const { return least_block_; }
  Index least_crowd() const {
    return least_block_ > most_index / 2 ? most_index : std::max(2 * least_block_, 4096);
  }

  // Never waits; null while there is none.
  std::shared_ptr<gpu::DeviceBackend> gpu();
  // Counts CPU time that the GPU could have saved.
  void add_missed_seconds(double seconds);
  // After a CUDA error, the rest of the work stays on the CPU.
  void abandon(const std::string& reason);

 private:
  static constexpr Index most_index = std::numeric_limits<Index>::max();

  void start();

  const System& system_;
  BackendChoice choice_ = BackendChoice::Cpu;
  gpu::Settings settings_;
  Index least_block_ = most_index;
  double patience_ = 0;
  double missed_seconds_ = 0;
  std::string trouble_;
  std::atomic<bool> cancel_ = false;
  std::shared_ptr<gpu::DeviceBackend> backend_;
  std::future<std::unique_ptr<gpu::DeviceBackend>> starting_;
};

}  // namespace qrcuda
