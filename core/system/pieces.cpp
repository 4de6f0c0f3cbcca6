#include "core/system/pieces.hpp"

#include "core/system/conditions.hpp"
#include "core/system/row.hpp"

namespace qrcuda {

Pieces pieces_at(const Batch& batch, std::span<const double> point) {
  const auto has_corners = [](Node node) { return is_switch(node) || node.op == Op::Table; };
  Pieces pieces;
  reference::RowEvaluator evaluator;
  std::vector<reference::Sized> variables;
  for (const Group& group : batch.groups) {
    const Form& form = batch.system->forms[group.form];
    if (std::ranges::none_of(form.nodes, has_corners)) continue;
    for (size_t k = 0; k < group.rows.size(); ++k) {
      variables.clear();
      for (size_t cell = k; cell < group.variables.size(); cell += group.rows.size())
        variables.push_back({point[group.variables[cell]]});
      evaluator.value(form, batch.system->rows[batch.rows[group.rows[k]]].instance, variables);
      evaluator.add_pieces(form, pieces);
    }
  }
  return pieces;
}

bool are_across_corners(const Pieces& first, const Pieces& second) {
  return first != second &&
         std::ranges::equal(first, second, [](int a, int b) { return std::abs(a - b) <= 1; });
}

}  // namespace qrcuda
