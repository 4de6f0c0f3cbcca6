#pragma once

#include "hosts/sweep/inputs/cases.hpp"
#include "hosts/sweep/results.hpp"
#include "plugin/host/sweep.hpp"

namespace qrcuda::sweep {

struct ColumnChoice {
  // Each variable that they name is one output. Without any, the unknowns of a small model are.
  std::span<const std::string> patterns;
  bool has_sensitivities = false, has_model_units = false, has_folds = false;
};

Columns make_columns(Model& model, const Cases& cases, const ColumnChoice& choice);

plugin::SweepControls make_controls(plugin::Controls controls, const Cases& cases,
                                    const Columns& columns);

}  // namespace qrcuda::sweep
