#pragma once

#include "hosts/session/model.hpp"
#include "plugin/host/solver.hpp"

// Notes on what is probably a slip, but is not refused, as sound models have it too.
namespace qrcuda {

// The ends of the values that a sweep or a curve gives to a fixed variable.
struct InputRange {
  Index variable;
  double least, most;
};

// Each adds its note, if there is cause.
void caution_of_dimensions(Model& model, std::vector<std::string>& notes);
void caution_of_free_variables(Model& model, const plugin::Settings& assignments,
                               std::vector<std::string>& notes);
// Also of the fixed variables that are not varied.
void caution_of_bounds(const Model& model, const State& state, std::span<const InputRange> varied,
                       std::vector<std::string>& notes);
void caution_of_roots(const plugin::Settings& settings, std::vector<std::string>& notes);

// For the settings that are given for a sweep or a curve alone. Throws InputError.
void refuse_several_roots(const plugin::Settings& settings);

}  // namespace qrcuda
