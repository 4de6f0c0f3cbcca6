#include "plugin/kit/jacobian.hpp"

#include <algorithm>
#include <map>
#include <numeric>

#include "plugin/boundary.hpp"
#include "solver/verification.hpp"

namespace qrcuda::plugin {

// A batch has an unknown for each row. Nothing is solved here, so any variables will do, with the
// others as inputs; and equations that outnumber the variables take several batches.
JacobianRecord::JacobianRecord(const System& system, const State& state, cpu::CpuBackend& cpu)
    : equations_(included_equations(system, state)) {
  if (system.variable_count == 0 && !equations_.empty())
    throw InputError("the system has no variables");
  std::ranges::sort(equations_);
  std::vector<Index> all(system.variable_count);
  std::iota(all.begin(), all.end(), 0);
  BatchPacker packer(system);
  for (size_t first = 0; first < equations_.size(); first += all.size()) {
    const size_t count = std::min(all.size(), equations_.size() - first);
    std::vector<Index> rows(&equations_[first], &equations_[first] + count);
    std::vector<Index> unknowns(all.data(), all.data() + count);
    for (const Index definition : part_behind(system, rows).rows) {
      rows.push_back(definition);
      unknowns.push_back(system.defined_by(definition));
    }
    const Batch batch = packer.pack(rows, unknowns, std::span(all).subspan(count));
    const std::vector<double> ones(batch.size(), 1);
    const Box box{{}, {}, ones, ones};
    std::vector<double> point(batch.point_size());
    std::ranges::transform(batch.variables, point.begin(),
                           [&](Index v) { return system.is_intermediate(v) ? 0 : state.value[v]; });
    Linearization linear(batch, box, cpu.make_evaluator(batch, box, 1));
    linear.move_to(point);
    add_rows(linear);
  }
  record_ = {sizeof record_, count_of(equations_), equations_.data(), residuals_.data(),
             sizes_.data(),  row_start_.data(),    columns_.data(),   values_.data()};
}

// The chain rule, from the last intermediate back.
void JacobianRecord::add_rows(const Linearization& linear) {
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
      columns_.push_back(variable);
      values_.push_back(entry.second);
    }
    row_start_.push_back(count_of(columns_));
    residuals_.push_back(linear.at.residual[row]);
    sizes_.push_back(size);
  }
}

}  // namespace qrcuda::plugin
