#include "solver/options.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/support/error.hpp"
#include "core/support/text.hpp"

namespace qrcuda {
namespace {

using Real = OptionSpec::Number<double>;
using Whole = OptionSpec::Number<int>;
using Choice = OptionSpec::Choice;

// The words are in the order of the member's enumerators.
template <auto member>
Choice choice(std::vector<std::string> words) {
  return {std::move(words), [](const Options& options) { return size_t(options.*member); },
          [](Options& options, size_t word) {
            options.*member = static_cast<std::decay_t<decltype(options.*member)>>(word);
          }};
}

std::vector<OptionSpec> make_table() {
  constexpr int any = std::numeric_limits<int>::max();
  return {
      {"tolerance", Real{&Options::tolerance, 1e-15, 1e-2},
       "Residual, relative to the equation's terms, at which a point is put to the verdict."},
      {"step_tolerance", Real{&Options::step_tolerance, 1e-15, 1},
       "Likewise the remaining Newton correction, relative to the variable or its nominal."},
      {"max_iterations", Whole{&Options::max_iterations, 0, any},
       "Newton iterations per block. A block that reaches a limit below 30 is given up."},
      {"time_limit", Real{&Options::time_limit, 0, infinity}, "Seconds for one solve."},
      {"effort", Real{&Options::effort, 0, 1e6},
       "Scales the work spent on blocks that Newton fails on; 0 gives up at once."},
      {"underspecified", choice<&Options::underspecified>({"refuse", "hold"}),
       "With too few equations: fail, or hold the spare variables where they are and solve."},
      {"overspecified", choice<&Options::overspecified>({"refuse", "check"}),
       "With too many equations: fail, or solve a square subset and verify the rest."},
      {"roots", Whole{&Options::roots, 1, 1000}, "Look for up to this many distinct roots."},
      {"linear", choice<&Options::linear>({"auto", "lu", "qr"}),
       "The factorization; auto uses LU, and QR where that finds the Jacobian singular."},
      {"line_search", choice<&Options::line_search>({"monotone", "nonmonotone"}),
       "Whether each step must lower the norm, or only beat the worst of the last few."},
      {"memory", Whole{&Options::memory, 1, 1000}, "How many norms a nonmonotone search recalls."},
      {"candidate", choice<&Options::candidate>({"longest", "lowest"}),
       "Which passing step to take: the longest, or the one with the lowest norm."},
      {"candidates", Whole{&Options::candidates, 1, 32}, "Step lengths tried in one round."},
      {"threads", Whole{&Options::threads, 0, 1024}, "CPU threads; 0 uses every processor."},
      {"backend", choice<&Options::backend>({"auto", "cpu", "cuda"}),
       "Where to evaluate; auto starts on the CPU and adds the GPU when that pays."},
      {"gpu_device", Whole{&Options::gpu_device, 0, any}, "The CUDA device's number."},
      {"gpu_launch", choice<&Options::gpu_launch>({"fused", "graph", "streams", "serial"}),
       "A few kernels for all forms, or one each: in a graph, on streams, or one by one."},
      {"gpu_linear", choice<&Options::gpu_linear>({"auto", "host", "cudss", "qr"}),
       "Who solves with the Jacobian of a block on the GPU; auto goes by the expected cost."},
      {"gpu_candidates", choice<&Options::gpu_candidates>({"saturation", "fixed"}),
       "Whether a GPU tries as many step lengths at once as cost it no more, or `candidates`."},
      {"gpu_min_block", Whole{&Options::gpu_min_block, 0, any},
       "Smaller blocks stay on the CPU; 0 means 32 with backend=cuda, else 10000."},
      {"gpu_min_instances", Whole{&Options::gpu_min_instances, 1, any},
       "Forms with fewer equations are evaluated on the CPU, beside the GPU."},
      {"gpu_start_after", Real{&Options::gpu_start_after, 0, infinity},
       "Seconds of CPU work on large blocks after which auto starts CUDA."},
      {"gpu_warps", Whole{&Options::gpu_warps, 1, 32}, "Warps that share a tile of 32 scenarios."},
      {"gpu_streams", Whole{&Options::gpu_streams, 1, 8}, "Streams that share a sweep's tiles."},
      {"gpu_waves", Real{&Options::gpu_waves, 0.01, 64},
       "A sweep's tiles on the GPU, over those that it can run at once."},
  };
}

const OptionSpec& find_spec(std::string_view key, std::span<const OptionSpec> table) {
  const auto spec = std::ranges::find(table, key, &OptionSpec::key);
  if (spec != table.end()) return *spec;
  std::vector<std::string> keys;
  for (const OptionSpec& known : table) keys.emplace_back(known.key);
  const std::string hint = suggestion(key, keys);
  throw InputError(fmt::format("there is no option {:?}{}", key,
                               hint.empty() ? "; `qrcuda solvers` lists them" : hint));
}

template <class T>
bool assign(const OptionSpec::Number<T>& kind, Options& options, std::string_view text) {
  const std::optional<double> number = parse_number(text);
  if (!number || !(*number >= kind.least && *number <= kind.most)) return false;
  if (static_cast<T>(*number) != *number) return false;
  options.*kind.member = static_cast<T>(*number);
  return true;
}

bool assign(const Choice& kind, Options& options, std::string_view text) {
  const auto word = std::ranges::find(kind.words, text);
  if (word != kind.words.end()) kind.set(options, word - kind.words.begin());
  return word != kind.words.end();
}

}  // namespace

std::string OptionSpec::value_in(const Options& options) const {
  if (const auto* real = std::get_if<Real>(&kind)) return fmt::to_string(options.*real->member);
  if (const auto* whole = std::get_if<Whole>(&kind)) return fmt::to_string(options.*whole->member);
  return std::get<Choice>(kind).words[std::get<Choice>(kind).get(options)];
}

std::string OptionSpec::allowed() const {
  if (const auto* real = std::get_if<Real>(&kind)) {
    return fmt::format("a number from {} to {}", real->least, real->most);
  }
  if (const auto* whole = std::get_if<Whole>(&kind)) {
    return fmt::format("a whole number from {} to {}", whole->least, whole->most);
  }
  const std::vector<std::string>& words = std::get<Choice>(kind).words;
  return fmt::format("{} or {}", fmt::join(words.begin(), words.end() - 1, ", "), words.back());
}

std::span<const OptionSpec> option_table() {
  static const std::vector<OptionSpec> table = make_table();
  return table;
}

void set_option(Options& options, std::string_view key, std::string_view value,
                std::span<const OptionSpec> table) {
  const OptionSpec& spec = find_spec(key, table);
  if (!std::visit([&](const auto& kind) { return assign(kind, options, value); }, spec.kind)) {
    throw InputError(fmt::format("option {} must be {}, not {:?}", key, spec.allowed(), value));
  }
}

}  // namespace qrcuda
