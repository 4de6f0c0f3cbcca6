#pragma once

#include "hosts/studies/design.hpp"

namespace qrcuda::studies {

// The structure with the best design, among all that the decisions which are constants allow.
struct BestStructure {
  std::vector<Structural> constants;  // Empty if none has an optimum.
  std::int64_t count = 0;             // Of the structures.
  // Converged, unless that is so or the search was cut short. Its notes name those left out.
  Report report;
};

// Takes out of the phrases, such as "trays=10:40", those that are about constants.
std::vector<std::string> take_constants(Model& model, std::vector<std::string>& phrases);

// Opens each structure, runs the steps on it, and optimises for the goal. Throws InputError.
BestStructure find_best_structure(Session& session, const Session::Request& steps,
                                  std::span<const std::string> phrases,
                                  FunctionRef<Goal(Model&)> goal_in);

}  // namespace qrcuda::studies
