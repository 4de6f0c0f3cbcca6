#include "solver/diagnosis/wording.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

namespace qrcuda::diagnosis {
namespace {

constexpr size_t names_kept = 100;

template <class Name>
std::vector<std::string> first_names(std::span<const Index> items, size_t most, const Name& name) {
  std::vector<std::string> names;
  for (const Index item : items.first(std::min(most, items.size()))) names.push_back(name(item));
  return names;
}

}  // namespace

std::string listed(std::span<const std::string> items, size_t total) {
  if (items.empty()) return "none";
  // Process models have names that fill a line each.
  constexpr size_t most_letters = 160;
  size_t letters = 0;
  const auto last = std::find_if(items.begin() + 1, items.end(), [&](const std::string& item) {
    return items[0].size() + (letters += item.size()) > most_letters;
  });
  items = {items.begin(), last};
  if (total > items.size()) {
    return fmt::format("{} and {} more", fmt::join(items, ", "), total - items.size());
  }
  if (items.size() == 1) return items.front();
  return fmt::format("{} and {}", fmt::join(items.first(items.size() - 1), ", "), items.back());
}

std::string Wording::variable(Index variable) const {
  if (!system_.is_intermediate(variable)) return names_.variable(variable);
  return "a subexpression of " + names_.equation(owner(system_.definition_of(variable)));
}

std::string Wording::quantity(Index variable, double value) const {
  return (system_.is_intermediate(variable) ? Unit{} : names_.unit(variable)).spell(value, 6);
}

std::string Wording::equation(Index row) const {
  const std::string name = names_.equation(owner(row));
  std::optional<SourcePosition> position = names_.position(owner(row));
  if (!position) return name;
  position->file = std::filesystem::path(position->file).filename().string();
  return fmt::format("{} ({})", name, to_string(*position));
}

Index Wording::owner(Index row) const {
  if (!system_.is_definition(row)) return row;
  if (owners_.empty()) {
    owners_.assign(system_.intermediate_count(), -1);
    const auto claim = [&](Index user, Index equation) {
      for (const Index v : system_.variables_of(user)) {
        if (system_.is_intermediate(v) && owners_[v - system_.variable_count] < 0) {
          owners_[v - system_.variable_count] = equation;
        }
      }
    };
    for (Index equation = 0; equation < system_.equation_count; ++equation) {
      claim(equation, equation);
    }
    for (Index k = system_.intermediate_count() - 1; k >= 0; --k) {
      claim(system_.equation_count + k, owners_[k]);
    }
  }
  return owners_[row - system_.equation_count];
}

std::vector<Index> Wording::equations_in(std::span<const Index> rows) const {
  std::vector<Index> equations;
  std::ranges::copy_if(rows, std::back_inserter(equations),
                       [&](Index row) { return !system_.is_definition(row); });
  if (equations.empty() && !rows.empty()) equations.push_back(owner(rows.front()));
  return equations;
}

std::vector<Index> Wording::variables_in(std::span<const Index> variables) const {
  std::vector<Index> own;
  std::ranges::copy_if(variables, std::back_inserter(own),
                       [&](Index variable) { return !system_.is_intermediate(variable); });
  return own;
}

std::string Wording::equation_list(std::span<const Index> rows) const {
  const std::vector<Index> own = equations_in(rows);
  return listed(first_names(own, names_shown, [&](Index row) { return equation(row); }),
                own.size());
}

std::string Wording::variable_list(std::span<const Index> variables) const {
  const std::vector<Index> own = variables_in(variables);
  if (own.empty() && !variables.empty()) return variable(variables.front());
  return listed(first_names(own, names_shown, [&](Index v) { return variable(v); }), own.size());
}

Finding Wording::finding(std::string kind, std::string message, std::span<const Index> rows,
                         std::span<const Index> variables) const {
  Finding found{std::move(kind),    std::move(message),     {}, {},
                equations_in(rows), variables_in(variables)};
  for (std::vector<Index>* numbers : {&found.equation_numbers, &found.variable_numbers}) {
    numbers->resize(std::min(numbers->size(), names_kept));
  }
  for (const Index e : found.equation_numbers) found.equations.push_back(names_.equation(e));
  for (const Index v : found.variable_numbers) found.variables.push_back(names_.variable(v));
  return found;
}

std::vector<Finding> explain_dimensions(std::span<const Index> rows, const Names& names,
                                        const Wording& wording) {
  std::vector<Index> faulty = wording.equations_in(rows);
  std::erase_if(faulty, [&](Index equation) { return names.dimension_fault(equation).empty(); });
  if (faulty.empty()) return {};
  std::string message = fmt::format("Dimensionally inconsistent: in {}, {}",
                                    wording.equation(faulty[0]), names.dimension_fault(faulty[0]));
  if (faulty.size() > 1) {
    message += "; so are " + wording.equation_list(std::span(faulty).subspan(1));
  }
  return {wording.finding("inconsistent_dimensions", message + '.', faulty)};
}

}  // namespace qrcuda::diagnosis
