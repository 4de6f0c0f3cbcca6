#pragma once

#include <cstdint>
#include <vector>

#include "core/system/operator.hpp"

namespace qrcuda {

// One flag per item. Unlike vector<bool>, threads may write neighbouring flags.
using Flags = std::vector<std::uint8_t>;

// Everything about a model that may change between solves.
struct State {
  State() = default;
  State(Index variables, Index equations)
      : value(variables, 0),
        lower(variables, -infinity),
        upper(variables, infinity),
        nominal(variables, 1),
        fixed(variables, 0),
        included(equations, 1),
        equation_nominal(equations, 1) {}

  // Per variable. The nominal is its typical magnitude.
  std::vector<double> value, lower, upper, nominal;
  Flags fixed;

  // Per equation.
  Flags included;
  std::vector<double> equation_nominal;
};

}  // namespace qrcuda
