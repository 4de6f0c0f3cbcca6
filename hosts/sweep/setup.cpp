#include "hosts/sweep/setup.hpp"

#include <fmt/core.h>

#include <unordered_set>

namespace qrcuda::sweep {
namespace {

std::vector<NamedValue> find_outputs(Model& model, std::span<const std::string> patterns) {
  std::vector<NamedValue> outputs;
  if (patterns.empty() && model.system().variable_count <= most_values_unasked) {
    outputs = model.values("*");
    const State& state = model.state();
    std::erase_if(outputs, [&](const NamedValue& v) {
      return v.variable < 0 || state.fixed[v.variable] != 0;
    });
  }
  std::unordered_set<std::string> seen;
  for (const std::string& pattern : patterns) {
    for (NamedValue& value : model.values(pattern)) {
      if (value.variable < 0 && pattern.find('*') == std::string::npos) {
        throw InputError(
            fmt::format("{} is no real variable, so a sweep cannot change it", value.name));
      }
      if (value.variable >= 0 && seen.insert(value.name).second)
        outputs.push_back(std::move(value));
    }
  }
  return outputs;
}

}  // namespace

Columns make_columns(Model& model, const Cases& cases, const ColumnChoice& choice) {
  Columns columns{cases.inputs(), find_outputs(model, choice.patterns), choice.has_sensitivities,
                  cases.label_names()};
  columns.has_folds = choice.has_folds;
  columns.choose_units(choice.has_model_units);
  return columns;
}

plugin::SweepControls make_controls(plugin::Controls controls, const Cases& cases,
                                    const Columns& columns) {
  plugin::SweepControls made{.base = std::move(controls),
                             .wants_sensitivities = columns.has_sensitivities,
                             .scenario_count = cases.count()};
  for (const NamedValue& input : columns.inputs) made.inputs.push_back(input.variable);
  for (const NamedValue& output : columns.outputs) made.outputs.push_back(output.variable);
  return made;
}

}  // namespace qrcuda::sweep
