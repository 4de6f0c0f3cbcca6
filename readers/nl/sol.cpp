#include "readers/nl/sol.hpp"

#include <fmt/compile.h>

#include <algorithm>

#include "core/support/parallel.hpp"
#include "core/support/text.hpp"

namespace qrcuda::nl {
namespace {

// Readers end the message at a blank line or at the word Options, and a message quotes the user's
// names. So blank lines go, and a line that is just that word is marked.
std::string message_lines(std::string_view message) {
  std::string lines;
  while (!message.empty()) {
    const size_t end = std::min(message.find_first_of("\r\n"), message.size());
    const std::string_view line = message.substr(0, end);
    if (trimmed(line) == "Options") lines += "> ";
    if (!trimmed(line).empty()) lines.append(line).push_back('\n');
    message.remove_prefix(std::min(end + 1, message.size()));
  }
  return lines;
}

std::vector<std::string> value_lines(std::span<const double> values) {
  constexpr size_t share = 1024;
  std::vector<std::string> parts((values.size() + share - 1) / share);
  const int threads = threads_for(20 * values.size());
  parallel_for(parts.size(), threads, [&](size_t k) {
    fmt::memory_buffer lines;
    for (const double value : values.subspan(k * share, std::min(share, values.size() - k * share)))
      fmt::format_to(fmt::appender(lines), FMT_COMPILE("{}\n"), value);
    parts[k] = fmt::to_string(lines);
  });
  return parts;
}

}  // namespace

std::string format_sol(const Header& header, std::string_view message,
                       std::span<const double> values, int solve_result) {
  fmt::memory_buffer text;
  const fmt::appender out(text);
  fmt::format_to(out, "{}\nOptions\n{}\n", message_lines(message),
                 header.options.size() + (header.bound_tolerance ? 2 : 0));
  for (const Index option : header.options) fmt::format_to(out, "{}\n", option);
  fmt::format_to(out, "{}\n0\n{}\n{}\n", header.constraints, header.variables, values.size());
  if (header.bound_tolerance) fmt::format_to(out, "{}\n", *header.bound_tolerance);
  for (const std::string& lines : value_lines(values)) text.append(lines);
  fmt::format_to(out, "objno 0 {}\n", solve_result);
  return fmt::to_string(text);
}

}  // namespace qrcuda::nl
