#pragma once

#include <map>
#include <optional>

#include "hosts/session/model.hpp"

namespace qrcuda {

// What a user has made of a model, by name, so that it outlasts changes to the model's file.
// Whatever is left out stays as the model has it.
struct SavedCase {
  struct Variable {
    std::string name;
    std::optional<double> value, lower, upper, nominal;  // In SI base units.
    std::optional<bool> fixed;
    std::optional<std::string> dimension, shown_in;
  };
  struct Equation {
    std::string name;
    bool included;
  };
  // For each kind of study in the window, its settings as they were typed.
  using Studies = std::map<std::string, std::map<std::string, std::string>>;

  std::filesystem::path file;
  std::string model, solver;
  std::map<std::string, std::string> options;
  std::vector<std::string> watched;  // The variables in the window's table of results.
  Studies studies;
  std::vector<Structural> structure;  // To open the model with.
  std::vector<Switch> switches;
  std::vector<Variable> variables;
  std::vector<Equation> equations;
};

// Without the solver, its options, what is watched and the studies.
SavedCase capture_case(Model& model);

// `now` without what it shares with `before`, which is of the same open model.
SavedCase changes_since(const SavedCase& before, SavedCase now);

// How a case has fitted a model.
struct CaseFit {
  std::vector<std::string> unknown, other_dimension;  // In the case, and not applied.
  std::vector<std::string> not_given;                 // The model's variables.
  std::vector<std::string> remarks;

  // Each shows at most so many names.
  std::vector<std::string> notes(size_t most_names) const;
};

// Applies what fits. If no variable does, it changes nothing and throws InputError.
CaseFit apply_case(Model& model, const SavedCase& saved);

// Those that the plugin takes; it remarks on the others.
std::map<std::string, std::string> usable_options(const SavedCase& saved,
                                                  const plugin::Plugin& plugin, CaseFit& fit);

}  // namespace qrcuda
