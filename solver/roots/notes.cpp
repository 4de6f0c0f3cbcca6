#include "solver/roots/notes.hpp"

#include <fmt/core.h>

#include "core/support/text.hpp"

namespace qrcuda {

std::string washout_note(std::span<const Index> variables, const diagnosis::Wording& wording) {
  return fmt::format(
      "This root is trivial, as in a washout: {} ended at 0, where their equations hold whatever "
      "the rest.",
      wording.variable_list(variables));
}

void report_reviews(const std::map<Index, rescue::Review>& reviews, const Schedule& schedule,
                    const Names& names, const diagnosis::Wording& wording, Report& report) {
  constexpr Index most_listed = 100;
  Index singular = 0;
  std::vector<Index> replaced, washed_out, coinciding;
  for (const auto& [block, review] : reviews) {
    if (review.is_singular) ++singular;
    std::ranges::copy(
        review.trivial_variables,
        std::back_inserter(review.triviality == Triviality::Kind::Washout ? washed_out
                                                                          : coinciding));
    if (review.method.empty()) continue;
    const std::vector<Index> equations = wording.equations_in(schedule.rows_of(block));
    if (equations.empty()) continue;
    if (review.is_replaced) replaced.push_back(equations.front());
    if (report.hard_block_count++ < most_listed)
      report.hard_blocks.push_back(
          {names.equation(equations.front()), static_cast<Index>(equations.size()), review.method});
  }
  const auto note = [&](std::string text) { report.notes.push_back(std::move(text)); };
  if (singular > 0)
    note(fmt::format(
        "The Jacobian is singular at the solution in {}, so the solution may not be unique.",
        counted(singular, "block")));
  if (!replaced.empty())
    note(
        fmt::format("There is more than one root for the block with {}. The first that was found "
                    "was trivial or reached by a leap, and has been passed over.",
                    wording.equation_list(replaced)));
  report.route.is_singular = singular > 0;
  report.route.is_trivial = !washed_out.empty() || !coinciding.empty();
  if (!washed_out.empty()) note(washout_note(washed_out, wording) + " No other root was found.");
  if (!coinciding.empty())
    note(
        fmt::format("This root may be trivial, as when two phases are identical: {} ended equal to "
                    "each other or to 0. No regular root was found.",
                    wording.variable_list(coinciding)));
}

}  // namespace qrcuda
