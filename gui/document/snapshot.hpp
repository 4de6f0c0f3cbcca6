#pragma once

#include "gui/document/outline.hpp"
#include "solver/verdict/verification.hpp"

namespace qrcuda::gui {

// A model's numbers at one moment, and what follows from them. The window reads these while the
// worker has the model itself.
struct Snapshot {
  explicit Snapshot(Model& model);

  const Unit& unit_of(Index variable) const { return units[unit_numbers[variable]]; }
  // In the units that it is shown in, without them.
  std::string number_text(Index variable, double number) const;
  std::string freedom_text() const;

  State state;
  std::vector<Unit> units;
  std::vector<int> unit_numbers;
  std::vector<Violation> residuals;  // By equation.
  std::vector<int> worst_first;      // The equations; those that are not included come last.
  // The structure alone: its status, counts and blocks, or what is wrong with it.
  Report analysis;
  // If it is not square: fixing or freeing any one of these brings it a step nearer.
  Flags is_candidate;
};

}  // namespace qrcuda::gui
