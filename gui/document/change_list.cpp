#include "gui/document/change_list.hpp"

#include <fmt/format.h>

#include <bit>

#include "core/support/text.hpp"
#include "hosts/session/summary.hpp"

namespace qrcuda::gui {
namespace {

bool differ(double a, double b) {
  return std::bit_cast<std::uint64_t>(a) != std::bit_cast<std::uint64_t>(b);
}

bool has_new_bounds(const State& before, const State& after, Index v) {
  return before.lower[v] != after.lower[v] || before.upper[v] != after.upper[v];
}

std::string change_of(const Outline& outline, const State& before, const Snapshot& after, Index v) {
  const State& now = after.state;
  const Unit& unit = after.unit_of(v);
  std::string text =
      fmt::format("    {} = {}", outline.variable_name(v), unit.spell(now.value[v], 9));
  if (before.fixed[v] != now.fixed[v]) text += now.fixed[v] != 0 ? ", fixed" : ", freed";
  if (!has_new_bounds(before, now, v)) return text;
  return fmt::format("{}, between {} and {}", text, unit.spell(now.lower[v], 9),
                     unit.spell(now.upper[v], 9));
}

}  // namespace

std::string change_list(const Outline& outline, const Snapshot& before, const Snapshot& after) {
  constexpr size_t most_lines = 15;
  const State &old = before.state, &now = after.state;
  std::vector<Index> changed;
  for (Index v = 0; v < outline.system.variable_count; ++v) {
    if (differ(old.value[v], now.value[v]) || old.fixed[v] != now.fixed[v] ||
        has_new_bounds(old, now, v)) {
      changed.push_back(v);
    }
  }
  std::ranges::stable_sort(changed, {},
                           [&](Index v) { return (old.fixed[v] | now.fixed[v]) == 0; });
  std::vector<std::string> lines;
  for (const Index v : std::span(changed).first(std::min(changed.size(), most_lines)))
    lines.push_back(change_of(outline, old, after, v));
  if (changed.size() > most_lines)
    lines.push_back("    and " + counted(changed.size() - most_lines, "more variable"));
  size_t on = 0, off = 0;
  for (size_t e = 0; e < now.included.size(); ++e) {
    if (old.included[e] != now.included[e]) ++(now.included[e] != 0 ? on : off);
  }
  if (on + off > 0)
    lines.push_back(fmt::format("    {} switched on, and {} off", counted(on, "equation"), off));
  return fmt::to_string(fmt::join(lines, "\n"));
}

std::string outcome_list(const Report& report) {
  std::string text = "    " + headline(report);
  for (const std::string& message : messages(report)) text += "\n    " + as_utf8(message);
  return text;
}

}  // namespace qrcuda::gui
