#include "solver/rescue/parts.hpp"

#include "solver/rescue/chain.hpp"

namespace qrcuda::rescue {

Incidence pattern_of(const Block& block, FunctionRef<bool(Index, Index)> keeps) {
  const Batch& batch = block.batch;
  Incidence pattern{
      batch.rows, {batch.variables.begin(), batch.variables.begin() + batch.size()}, {0}};
  for (Index row = 0; row < batch.size(); ++row) {
    for (Index k = batch.row_start[row]; k < batch.row_start[row + 1]; ++k) {
      if (keeps(row, k)) pattern.entries.push_back(batch.columns[k]);
    }
    pattern.row_start.push_back(static_cast<Index>(pattern.entries.size()));
  }
  return pattern;
}

bool solve_part(Block& block, const Schedule& order, Index part, double effort) {
  Workspace& work = block.work();
  if (order.size_of(part) == 1) {
    block.spend(200.0 / block.size());
    double& value = work.values[order.variables_of(part).front()];
    const double before = value;
    const bool is_solved = block.singles(order).try_alone(part);
    if (!is_solved) value = before;
    return is_solved;
  }
  Block own = block.part(order.rows_of(part), order.variables_of(part));
  const std::optional<Root> root = run_chain(own, Aim::FirstRoot, work.point_of(own.batch), effort,
                                             [](const Root&) { return true; });
  block.pay_for(own);
  if (root) work.store(own.batch, root->x);
  return root.has_value();
}

}  // namespace qrcuda::rescue
