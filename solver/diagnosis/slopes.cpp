#include "solver/diagnosis/slopes.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <iterator>

namespace qrcuda::diagnosis {
namespace {

// Empty if the slope agrees with a difference on either side and at any step, as a kink, rounding
// or curvature may spoil the others.
std::optional<double> other_slope(Callback& callback, std::vector<double> slots, size_t slot,
                                  double slope) {
  const double x = slots[slot];
  const double here = callback.evaluate(slots, {}, nullptr);
  std::optional<double> found;
  for (const double step : {1e-4, -1e-4, 1e-8, -1e-8, 1e-6, -1e-6}) {
    slots[slot] = x + step * (x == 0 ? 1 : std::fabs(x));
    const double change = callback.evaluate(slots, {}, nullptr) - here;
    const double predicted = slope * (slots[slot] - x);
    if (std::fabs(change - predicted) <= 1e-2 * std::fabs(change) + 1e-15 * std::fabs(here))
      return std::nullopt;
    if (std::isfinite(change)) found = change / (slots[slot] - x);
  }
  return found;
}

}  // namespace

std::vector<Finding> explain_wrong_slopes(const System& system, std::span<const Index> rows,
                                          const reference::SystemPoint& point,
                                          const Wording& wording) {
  for (const Index row : rows) {
    const Form& form = system.forms[system.rows[row].form];
    if (!form.callback) continue;
    const std::span<const Index> variables = system.variables_of(row);
    std::vector<double> slots;
    for (const Index v : variables) slots.push_back(point[v]);
    std::ranges::copy(form.constants_of(system.rows[row].instance), std::back_inserter(slots));
    // A definition reads `v - function`.
    const bool defines = system.is_definition(row);
    const double sign = defines ? -1 : 1;
    if (defines) slots[0] = 0;
    std::vector<double> slopes(variables.size(), not_a_number);
    if (!std::ranges::all_of(slots, [](double x) { return std::isfinite(x); })) continue;
    if (!std::isfinite(form.callback->evaluate(slots, slopes, nullptr))) continue;
    for (size_t slot = defines ? 1 : 0; slot < variables.size(); ++slot) {
      const std::optional<double> other = other_slope(*form.callback, slots, slot, slopes[slot]);
      if (!other) continue;
      return {wording.finding("wrong_slope",
                              fmt::format("The external function in {} reports a slope of {:.6g} "
                                          "for {}, but its values give {:.4g}.",
                                          wording.equation(row), sign * slopes[slot],
                                          wording.variable(variables[slot]), sign * *other),
                              {&row, 1}, variables.subspan(slot, 1))};
    }
  }
  return {};
}

}  // namespace qrcuda::diagnosis
