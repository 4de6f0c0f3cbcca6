#pragma once

#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "core/support/parallel.hpp"
#include "kernels/gpu.hpp"
#include "kernels/linear/linear_solver.hpp"

namespace qrcuda {

enum class BackendChoice { Auto, Cpu, Cuda };
enum class LineSearch { Monotone, Nonmonotone };
enum class Spare { Refuse, Hold };
enum class Surplus { Refuse, Check };
enum class Rounds { Saturation, Fixed };
enum class CandidateChoice { Longest, LowestNorm };

// Each is described in option_table().
struct Options {
  double tolerance = 1e-8;
  double step_tolerance = 1e-6;
  int max_iterations = 100;
  double time_limit = infinity;
  double effort = 1;
  Spare underspecified = Spare::Refuse;
  Surplus overspecified = Surplus::Refuse;
  int roots = 1;
  linear::Method linear = linear::Method::Auto;
  LineSearch line_search = LineSearch::Nonmonotone;
  int memory = 5;
  CandidateChoice candidate = CandidateChoice::Longest;
  int candidates = 8;
  int threads = 0;
  BackendChoice backend = BackendChoice::Auto;
  int gpu_device = 0;
  gpu::Launch gpu_launch = gpu::Launch::Fused;
  DeviceLinear gpu_linear = DeviceLinear::Auto;
  Rounds gpu_candidates = Rounds::Saturation;
  int gpu_min_block = 0;
  int gpu_min_instances = 32;
  double gpu_start_after = 0.4;
  int gpu_warps = gpu::Tiling{}.warps;
  int gpu_streams = gpu::Tiling{}.streams;
  double gpu_waves = gpu::Tiling{}.waves;

  // Not in the table: also examine the blocks that were solved, and draw the structure.
  bool diagnose = false;
  // Nor is this: say of every block where it ran and how long it took.
  bool lists_blocks = false;
  // Nor this: give a block up as soon as Newton's method does not contract.
  bool must_contract = false;
  // Nor this: say why a solve failed.
  bool explains = true;

  int thread_count() const { return threads > 0 ? threads : default_thread_count(); }
  int search_memory() const { return line_search == LineSearch::Monotone ? 1 : memory; }

  Stepping stepping() const {
    // The lowest norm depends on the size of the round, which a timing must not decide.
    const bool is_free =
        gpu_candidates == Rounds::Saturation && candidate == CandidateChoice::Longest;
    return {linear, gpu_linear, candidates, is_free, thread_count()};
  }
  gpu::Settings gpu_settings() const {
    return {gpu_device,
            gpu_launch,
            gpu_min_instances,
            thread_count(),
            gpu::default_cache_folder(),
            {gpu_warps, gpu_streams, gpu_waves}};
  }
};

struct OptionSpec {
  template <class T>
  struct Number {
    T Options::*member;
    T least, most;
  };
  struct Choice {
    std::vector<std::string> words;
    size_t (*get)(const Options&);
    void (*set)(Options&, size_t);
  };

  std::string_view key;
  std::variant<Number<double>, Number<int>, Choice> kind;
  std::string_view help;

  std::string value_in(const Options& options) const;
  // "a number from 0 to 1", "auto, cpu or cuda".
  std::string allowed() const;
};

std::span<const OptionSpec> option_table();

// Throws InputError for an unknown key or an unfit value.
void set_option(Options& options, std::string_view key, std::string_view value,
                std::span<const OptionSpec> table = option_table());

}  // namespace qrcuda
