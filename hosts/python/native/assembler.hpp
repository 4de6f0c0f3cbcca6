#pragma once

#include <optional>

#include "hosts/python/native/algebra.hpp"

namespace qrcuda::python {

struct Assembly {
  System system;
  // How many terms were dropped, for a factor of zero or a condition that is constant.
  Index dropped_terms = 0;
};

// Equation k is `rows[k]`. `constants` is by `uses.leaves`; the leaves without one become the
// variables, in that order. Throws InputError.
Assembly assemble(const Algebra& algebra, std::span<const Index> rows,
                  std::span<const Inequality> inequalities, const Uses& uses,
                  std::span<const std::optional<double>> constants);

}  // namespace qrcuda::python
