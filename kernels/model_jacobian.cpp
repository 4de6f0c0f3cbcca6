#include "kernels/model_jacobian.hpp"

#include <algorithm>
#include <map>
#include <numeric>

#include "core/support/error.hpp"
#include "core/system/structure/schedule.hpp"

namespace qrcuda {

// A batch has an unknown for each row. Nothing is solved here, so any variables will do, with the
// others as inputs; and equations that outnumber the variables take several batches.
std::vector<Batch> pack_for_slopes(const System& system, std::span<const Index> rows,
                                   std::span<const Index> variables) {
  std::vector<Batch> batches;
  BatchPacker packer(system);
  for (size_t first = 0; first < rows.size(); first += variables.size()) {
    const auto some = rows.subspan(first, std::min(variables.size(), rows.size() - first));
    std::vector<Index> own(some.begin(), some.end());
    const std::vector<Index> definitions = part_behind(system, own).rows;
    std::erase_if(own, [&](Index row) { return system.is_definition(row); });
    const size_t count = own.size();
    std::vector<Index> unknowns(variables.data(), variables.data() + count);
    for (const Index definition : definitions) {
      own.push_back(definition);
      unknowns.push_back(system.defined_by(definition));
    }
    batches.push_back(packer.pack(own, unknowns, variables.subspan(count)));
  }
  return batches;
}

ModelJacobian::ModelJacobian(const System& system, std::span<const Index> equations,
                             std::span<const double> values, cpu::CpuBackend& cpu)
    : matrix{system.variable_count, {0}} {
  if (system.variable_count == 0 && !equations.empty())
    throw InputError("the system has no variables");
  std::vector<Index> all(system.variable_count);
  std::iota(all.begin(), all.end(), 0);
  for (const Batch& batch : pack_for_slopes(system, equations, all)) {
    const std::vector<double> ones(batch.size(), 1);
    const Box box{{}, {}, ones, ones};
    std::vector<double> point(batch.point_size());
    std::ranges::transform(batch.variables, point.begin(),
                           [&](Index v) { return system.is_intermediate(v) ? 0 : values[v]; });
    Linearization linear(batch, box, cpu.make_evaluator(batch, box, 1));
    linear.evaluator->set_point(point);
    linear.update({1});
    add_rows(linear);
  }
}

// The chain rule, from the last intermediate back.
void ModelJacobian::add_rows(const Linearization& linear) {
  const Batch& batch = linear.batch;
  for (Index row = 0; row < batch.size() && batch.assigned[row] == 0; ++row) {
    std::map<Index, std::pair<Index, double>> slopes;  // By the System's variable, with its place.
    double size = 0;
    const auto add = [&](Index i, double factor) {
      if (factor != 0) size += std::fabs(factor) * linear.at.size[i];
      for (Index k = batch.row_start[i]; k < batch.row_start[i + 1]; ++k) {
        const Index j = batch.columns[k];
        if (i != row && j == i) continue;
        auto& [place, slope] = slopes[batch.variables[j]];
        place = j;
        if (factor != 0) slope += factor * linear.at.jacobian[k];
      }
    };
    add(row, 1);
    while (!slopes.empty() && batch.system->is_intermediate(slopes.rbegin()->first)) {
      const auto [place, slope] = slopes.extract(std::prev(slopes.end())).mapped();
      add(place, -slope);
    }
    for (const auto& [variable, entry] : slopes) {
      matrix.columns.push_back(variable);
      matrix.values.push_back(entry.second);
    }
    matrix.row_start.push_back(static_cast<Index>(matrix.columns.size()));
    residuals.push_back(linear.at.residual[row]);
    sizes.push_back(size);
  }
}

}  // namespace qrcuda
