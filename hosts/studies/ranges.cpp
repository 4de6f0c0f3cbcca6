#include "hosts/studies/ranges.hpp"

#include <fmt/core.h>

#include "core/support/text.hpp"
#include "hosts/sweep/inputs/case_table.hpp"

namespace qrcuda::studies {
namespace {

void add_ranges(Model& model, std::string_view pattern, std::string_view low, std::string_view high,
                bool is_bare_si, std::vector<Range>& ranges) {
  const auto is_bare = [](std::string_view end) {
    return Quantity(end).units.empty() && parse_number(trimmed(end)).value_or(0) != 0;
  };
  const auto has_units = [](std::string_view end) { return !Quantity(end).units.empty(); };
  if (is_bare_si && ((is_bare(low) && has_units(high)) || (has_units(low) && is_bare(high))))
    throw InputError("give units for both ends or, for SI, for neither");
  const size_t before = ranges.size();
  for (const NamedValue& value : model.values(trimmed(pattern))) {
    if (value.variable < 0) continue;
    const auto read = [&](std::string_view end) -> std::optional<double> {
      if (trimmed(end).empty()) return std::nullopt;
      return read_quantity(model, value, end, is_bare_si ? Unit{} : value.unit);
    };
    ranges.push_back({value, read(low), read(high)});
  }
  if (ranges.size() == before)
    throw InputError(fmt::format("{} is no real variable", trimmed(pattern)));
}

}  // namespace

std::vector<Range> read_ranges(Model& model, std::span<const std::string> phrases,
                               bool is_bare_si) {
  std::vector<Range> ranges;
  for (const std::string& phrase : phrases) {
    if (phrase.find('=') == std::string::npos) {
      add_ranges(model, phrase, "", "", is_bare_si, ranges);
      continue;
    }
    sweep::read_phrase(phrase, "", [&](std::string_view name, std::string_view text) {
      const std::vector<std::string_view> ends = split(text, ':');
      if (ends.size() != 2) throw InputError("expected NAME or NAME=LOW:HIGH");
      add_ranges(model, name, ends[0], ends[1], is_bare_si, ranges);
    });
  }
  return ranges;
}

std::vector<Range> read_limits(Model& model, std::span<const std::string> phrases,
                               bool is_bare_si) {
  constexpr std::string_view form = "NAME<=VALUE or NAME>=VALUE";
  std::vector<Range> limits;
  for (const std::string& phrase : phrases) {
    sweep::read_phrase(phrase, form, [&](std::string_view name, std::string_view value) {
      const bool is_upper = name.ends_with('<');
      if ((!is_upper && !name.ends_with('>')) || trimmed(value).empty())
        throw InputError(fmt::format("expected {}", form));
      name.remove_suffix(1);
      add_ranges(model, name, is_upper ? "" : value, is_upper ? value : "", is_bare_si, limits);
    });
  }
  return limits;
}

std::vector<Index> apply_ranges(std::span<const Range> ranges, State& state) {
  std::vector<Index> variables;
  for (const auto& [value, lower, upper] : ranges) {
    const Index v = variables.emplace_back(value.variable);
    const bool is_pinned = state.lower[v] == state.upper[v];  // That is how an .nl file fixes it.
    state.lower[v] = lower.value_or(is_pinned ? -infinity : state.lower[v]);
    state.upper[v] = upper.value_or(is_pinned ? infinity : state.upper[v]);
    if (!(state.lower[v] < state.upper[v]))
      throw InputError(fmt::format("the range of {} must rise from LOW to HIGH", value.name));
  }
  return variables;
}

}  // namespace qrcuda::studies
