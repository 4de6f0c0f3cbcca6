#pragma once

#include "hosts/session/model.hpp"

namespace qrcuda::studies {

// A variable with the ends that a study gives it, in SI. An end that is not given is its own bound.
struct Range {
  NamedValue variable;
  std::optional<double> lower, upper;
};

// "NAME", or "NAME=LOW:HIGH" with either end optional; `*` in the name is a wildcard. Bare numbers
// are in SI, or else in the units that the variable is shown in. These throw InputError.
std::vector<Range> read_ranges(Model& model, std::span<const std::string> phrases, bool is_bare_si);
// "NAME<=VALUE" or "NAME>=VALUE".
std::vector<Range> read_limits(Model& model, std::span<const std::string> phrases, bool is_bare_si);

// Puts them in place of the variables' own bounds, and returns the variables.
std::vector<Index> apply_ranges(std::span<const Range> ranges, State& state);

}  // namespace qrcuda::studies
