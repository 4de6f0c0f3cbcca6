#include "solver/blocks/placement.hpp"

#include <fmt/core.h>

namespace qrcuda {
namespace {

Index least_block_for(const Options& options) {
  if (options.backend == BackendChoice::Cpu) return std::numeric_limits<Index>::max();
  if (options.gpu_min_block > 0) return options.gpu_min_block;
  // A warp; or, left to us, the size at which one CPU pass costs as much as the transfers.
  return options.backend == BackendChoice::Cuda ? 32 : 10'000;
}

}  // namespace

void Placement::begin(const Options& options) {
  choice_ = options.backend;
  least_block_ = least_block_for(options);
  patience_ = options.gpu_start_after;
  if (choice_ == BackendChoice::Cpu) return;
  const gpu::Settings settings = options.gpu_settings();
  if (settings != settings_ || (choice_ == BackendChoice::Cuda && !trouble_.empty())) {
    cancel_ = true;
    starting_ = {};
    cancel_ = false;
    backend_.reset();
    trouble_.clear();
    settings_ = settings;
  }
  if (choice_ == BackendChoice::Cuda && !backend_) {
    start();
    backend_ = starting_.get();
  }
}

void Placement::end(Report& report) const {
  report.uses_cuda = choice_ == BackendChoice::Cuda || report.gpu_blocks.blocks > 0;
  if (choice_ == BackendChoice::Cpu) return;
  if (!trouble_.empty()) report.notes.push_back(trouble_);
  if (!backend_) return;
  const gpu::Startup& startup = backend_->startup();
  report.device = startup.device_name;
  report.kernels_compiled = startup.units_compiled;
  report.kernels_from_cache = startup.units_from_cache;
  report.notes.insert(report.notes.end(), startup.warnings.begin(), startup.warnings.end());
  if (choice_ == BackendChoice::Cuda && report.gpu_blocks.blocks == 0 && trouble_.empty() &&
      report.status == Status::Converged) {
    report.notes.push_back(fmt::format(
        "Every block is smaller than gpu_min_block ({}), so all ran on the CPU.", least_block_));
  }
}

std::shared_ptr<gpu::DeviceBackend> Placement::gpu() {
  if (starting_.valid() &&
      starting_.wait_for(std::chrono::seconds(0)) == std::future_status::ready) {
    try {
      backend_ = starting_.get();
    } catch (const gpu::Error& error) {
      trouble_ = fmt::format("The GPU is not used: {}.", error.what());
    }
  }
  return choice_ != BackendChoice::Cpu && trouble_.empty() ? backend_ : nullptr;
}

void Placement::add_missed_seconds(double seconds) {
  missed_seconds_ += seconds;
  if (missed_seconds_ >= patience_ && !backend_ && trouble_.empty()) start();
}

void Placement::abandon(const std::string& reason) {
  trouble_ = fmt::format("The GPU failed, so the CPU took over: {}.", reason);
}

void Placement::start() {
  if (starting_.valid()) return;
  starting_ = std::async(std::launch::async,
                         [this] { return gpu::load_module().open(system_, settings_, cancel_); });
}

}  // namespace qrcuda
