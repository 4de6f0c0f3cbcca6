#include "hosts/session/summary.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/support/text.hpp"

namespace qrcuda {
namespace {

std::string describe(const Share& share) {
  return fmt::format("{} with {} in {}", counted(share.blocks, "block"),
                     counted(share.equations, "equation"), duration(share.seconds));
}

std::string line(std::string_view label, std::string_view text) {
  return fmt::format("  {:<12}{}\n", label, text);
}

std::string placement_lines(const Report& report) {
  std::string text;
  if (report.single_equations.blocks > 0) {
    text +=
        line("CPU", fmt::format("{} ({} directly) in {}",
                                counted(report.single_equations.blocks, "single equation"),
                                report.solved_directly, duration(report.single_equations.seconds)));
  }
  if (report.cpu_blocks.blocks > 0) text += line("CPU", describe(report.cpu_blocks));
  if (report.gpu_blocks.blocks > 0) {
    text += line("GPU",
                 fmt::format("{} on {}; the CPU evaluated {} of them", describe(report.gpu_blocks),
                             report.device, report.cpu_equations_in_gpu_blocks));
    text += line("kernels", fmt::format("{} compiled, {} from the cache", report.kernels_compiled,
                                        report.kernels_from_cache));
  }
  return text;
}

std::string factorization_line(const Report& report) {
  std::vector<std::string> parts;
  for (const auto& [method, count] : report.factorizations) {
    parts.push_back(fmt::format("{} by {}", count, method));
  }
  return parts.empty() ? "" : line("factored", fmt::to_string(fmt::join(parts, ", ")));
}

std::string rescue_lines(const Report& report) {
  constexpr Index shown = 3;
  std::string text;
  for (const HardBlock& block :
       std::span(report.hard_blocks).first(std::min<size_t>(report.hard_blocks.size(), shown))) {
    text += line("rescued", fmt::format("the block of {} with {}, by {}", block.equations,
                                        block.equation, block.method));
  }
  if (report.hard_block_count <= shown) return text;
  return text + line("rescued", fmt::format("{} more", report.hard_block_count - shown));
}

}  // namespace

std::string headline(const Report& report) {
  std::string status(name_of(report.status));
  std::ranges::replace(status, '_', ' ');
  if (report.status != Status::Converged) return "not solved: " + status;
  if (report.is_stale) return "stale: the last solve converged, but the model has changed since";
  return fmt::format("converged: {}, {}, largest relative residual {:.1e}",
                     counted(report.equations, "equation"),
                     counted(report.iterations, "Newton iteration"), report.residual);
}

std::string brief_summary(const Report& report, OuterSeconds seconds) {
  if (report.status != Status::Converged || report.is_stale) return headline(report) + '\n';
  const Index rescued = report.hard_block_count;
  return fmt::format("{}{}, {}{}\n", headline(report),
                     rescued > 0 ? fmt::format(", {} rescued", counted(rescued, "block")) : "",
                     duration(seconds.total), report.gpu_blocks.blocks > 0 ? " with the GPU" : "");
}

std::string summary(const Report& report, OuterSeconds seconds) {
  std::string text = headline(report) + '\n';
  if (report.equations == 0) return text;
  text += line("model",
               fmt::format("{} of {}, {}", counted(report.equations, "equation"),
                           counted(report.forms, "form"), counted(report.unknowns, "unknown")));
  if (report.blocks == 0) return text;
  text +=
      line("structure",
           fmt::format("{} on {}; the largest has {}", counted(report.blocks, "block"),
                       counted(report.levels, "level"), counted(report.largest_block, "equation")));
  text += line("parallel", fmt::format("{:.1f} blocks per level (at most {}); {} with {}",
                                       double(report.blocks) / report.levels, report.widest_level,
                                       counted(report.threads, "thread"), report.simd));
  text += placement_lines(report) + factorization_line(report) + rescue_lines(report);
  const Report::Seconds& spent = report.seconds;
  return text + line("time",
                     fmt::format(
                         "{}: read {}, analyse {}, compile {}, evaluate {}, "
                         "factor {}, {}check {}",
                         duration(seconds.total), duration(seconds.read), duration(spent.analyse),
                         duration(spent.compile), duration(spent.evaluate), duration(spent.factor),
                         spent.rescue > 0 ? fmt::format("rescue {}, ", duration(spent.rescue)) : "",
                         duration(spent.check)));
}

std::vector<std::string> messages(const Report& report) {
  std::vector<std::string> lines;
  for (const Finding& finding : report.diagnosis) lines.push_back(finding.message);
  for (const std::string& note : report.notes) lines.push_back("Note: " + note);
  return lines;
}

// Never 100 to 199, which Pyomo and JuMP take for a solution.
int solve_result_of(Status status) {
  switch (status) {
    case Status::Converged: return 0;
    case Status::Infeasible: return 200;
    case Status::Stalled: return 201;
    case Status::SingularJacobian: return 202;
    case Status::EvaluationError: return 203;
    case Status::IterationLimit: return 400;
    case Status::TimeLimit: return 401;
    case Status::Interrupted: return 402;
    case Status::UnderSpecified: return 501;
    case Status::OverSpecified: return 502;
    case Status::StructurallySingular: return 503;
    default: return 500;
  }
}

std::string value_table(std::span<const NamedValue> values) {
  constexpr size_t widest_aligned = 60;
  size_t width = 0;
  for (const NamedValue& value : values) width = std::max(width, value.name.size());
  std::string text;
  for (const NamedValue& value : values) {
    text += fmt::format("{:<{}} = {}\n", value.name, std::min(width, widest_aligned),
                        value.unit.spell(value.value, 10));
  }
  return text;
}

}  // namespace qrcuda
