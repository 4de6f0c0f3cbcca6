#pragma once

#include "gui/outline.hpp"
#include "solver/verification.hpp"

namespace qrcuda::gui {

// A model's numbers at one moment, and what follows from them. The window reads these while the
// worker has the model itself.
struct Snapshot {
  struct Unit {
    std::string text;
    double factor;
  };

  explicit Snapshot(Model& model);

  const Unit& unit_of(Index variable) const { return units[unit_numbers[variable]]; }
  // In the variable's own units, without them.
  std::string number_text(Index variable, double number) const;
  std::string freedom_text() const;

  State state;
  std::vector<Unit> units;
  std::vector<int> unit_numbers;
  std::vector<Violation> residuals;  // By equation.
  std::vector<int> worst_first;      // The equations; those that are not included come last.
  // The structure alone: its status, counts and blocks, or what is wrong with it.
  Report analysis;
};

}  // namespace qrcuda::gui
