#pragma once

#include <span>
#include <string>
#include <vector>

#include "core/system/names.hpp"
#include "core/system/structure/schedule.hpp"
#include "solver/report.hpp"

namespace qrcuda::diagnosis {

// How many names a message shows.
inline constexpr size_t names_shown = 6;

// "a", "a and b", "a, b and 7 more"; `total` counts also the items that are not given.
std::string listed(std::span<const std::string> items, size_t total);

// Puts rows and variables in the user's terms. The user knows nothing of intermediates, so a
// definition goes by the name of an equation that uses it.
class Wording {
 public:
  Wording(const System& system, const Names& names) : system_(system), names_(names) {}

  std::string variable(Index variable) const;
  // A value or bound of the variable, with its units.
  std::string quantity(Index variable, double value) const;
  // With its place in the source, where that is known.
  std::string equation(Index row) const;
  Index owner(Index row) const;

  // Only the model's own, each once, in order.
  std::vector<Index> equations_in(std::span<const Index> rows) const;
  std::vector<Index> variables_in(std::span<const Index> variables) const;

  std::string equation_list(std::span<const Index> rows) const;
  std::string variable_list(std::span<const Index> variables) const;
  Finding finding(std::string kind, std::string message, std::span<const Index> rows = {},
                  std::span<const Index> variables = {}) const;

 private:
  const System& system_;
  const Names& names_;
  mutable std::vector<Index> owners_;  // By definition; found when first needed.
};

// Of those among the rows whose terms disagree in dimension.
std::vector<Finding> explain_dimensions(std::span<const Index> rows, const Names& names,
                                        const Wording& wording);

}  // namespace qrcuda::diagnosis
