#include "readers/ascend/equations/formula.hpp"

#include <fmt/core.h>

#include "core/system/row.hpp"

namespace qrcuda::ascend {

const Residuals& write_formula(ResidualWriter& writer, const Expr& formula) {
  const Residuals& written = writer.write_formula(
      formula, [](Instance& atom, const Evaluator::Path&) { return atom.number; });
  if (written.dimension_fault.empty()) return written;
  throw Error(formula.position, written.dimension_fault);
}

Value value_of_formula(Library& library, Instance& root, std::span<Instance* const> variables,
                       const FunctionLookup& functions, const Expr& formula) {
  Evaluator evaluator(library);
  evaluator.model = &root;
  SystemBuilder builder(static_cast<Index>(variables.size()));
  Calls calls(builder);
  ResidualWriter writer(evaluator, builder, functions);
  const Residuals& written = write_formula(writer, formula);
  for (const Expression& value : bind_rows(written, {}, calls)) builder.add_equation(value);
  const System system = std::move(builder).finish();
  for (Index k = 1; k < system.equation_count; ++k) {
    const Residuals::Row& range = written.rows[k];
    const double input = value_of_row(system, k, variables);
    const double rounding = 1e-9 * (range.upper - range.lower);
    if (input < range.lower - rounding || input > range.upper + rounding)
      throw Error(formula.position, fmt::format("{}this is {:.6g}", *range.prefix, input));
  }
  return Value::of_real(value_of_row(system, 0, variables), written.dimension);
}

double value_of_row(const System& system, Index row, std::span<Instance* const> variables) {
  std::vector<reference::Sized> slots;
  for (const Index v : system.variables_of(row)) {
    slots.push_back({!system.is_intermediate(v) ? number_of(variables[v]->values[0])
                     : system.definition_of(v) == row
                         ? 0
                         : -value_of_row(system, system.definition_of(v), variables)});
  }
  const Row place = system.rows[row];
  return reference::RowEvaluator().value(system.forms[place.form], place.instance, slots).value;
}

}  // namespace qrcuda::ascend
