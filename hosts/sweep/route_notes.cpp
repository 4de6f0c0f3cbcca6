#include "hosts/sweep/route_notes.hpp"

#include <fmt/format.h>

#include "core/support/text.hpp"

namespace qrcuda::sweep {

void RouteNotes::Rows::add(std::int64_t row) {
  constexpr size_t most_runs = 8;
  ++count;
  if (!runs.empty() && runs.back()[1] == row - 1) {
    runs.back()[1] = row;
  } else if (runs.size() < most_runs) {
    runs.push_back({row, row});
  }
}

std::string RouteNotes::Rows::text() const {
  std::vector<std::string> parts;
  std::int64_t rest = count;
  for (const auto [first, last] : runs) {
    parts.push_back(first == last ? fmt::to_string(first + 1)
                                  : fmt::format("{} to {}", first + 1, last + 1));
    rest -= last - first + 1;
  }
  return fmt::format("{} ({}{})", counted(count, "row"), fmt::join(parts, ", "),
                     rest > 0 ? fmt::format(" and {} more", rest) : "");
}

void RouteNotes::add(std::int64_t first, std::span<const Status> statuses,
                     std::span<const Route> routes) {
  for (size_t k = 0; k < statuses.size(); ++k) {
    const std::int64_t row = first + std::int64_t(k);
    const Route& route = routes[k];
    if (statuses[k] != Status::Converged) {
      if (depends_on_values(statuses[k])) failed_.add(row);
      continue;
    }
    if (route.folds != 0) (route.has_path() ? folded_ : searched_).add(row);
    if (route.is_trivial) trivial_.add(row);
    if (route.is_singular) singular_.add(row);
  }
}

std::vector<std::string> RouteNotes::notes() const {
  std::vector<std::string> all;
  const auto note = [&](const Rows& rows, std::string_view before, std::string_view after) {
    if (rows.count > 0) all.push_back(fmt::format("{} {}{}.", before, rows.text(), after));
  };
  note(folded_, "The path went round a fold, onto another branch, for", "");
  note(searched_, "No path reached",
       ", where a search found a root instead. It may be any of several");
  note(failed_, "Neither a path nor a short search found a root for",
       ". A higher effort lengthens the search");
  note(trivial_, "The root is trivial, as in a washout or with identical phases, in", "");
  note(singular_, "The Jacobian is singular, so the root may not be unique, in", "");
  return all;
}

}  // namespace qrcuda::sweep
