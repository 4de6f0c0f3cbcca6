#include "kernels/cpu/scenario_pass.hpp"

#include <algorithm>
#include <utility>

#include "kernels/cpu/shared_calls.hpp"

namespace qrcuda::cpu {
namespace {

using scenarios::Slots;

// The slots of one register, by instance.
using Column = std::vector<int>;

constexpr int unwanted = -1;  // A slot that is never read. The cells of shared calls lie before it.

Column column_of(const std::vector<Index>& table, size_t number, const Group& group, int array) {
  Column column(group.rows.size());
  std::ranges::transform(std::span(table).subspan(number * column.size(), column.size()),
                         column.begin(), [&](Index k) { return k < 0 ? unwanted : array + k; });
  return column;
}

void add_cells(const std::vector<Index>& cells, const Group& group, std::vector<Column>& columns) {
  for (size_t number = 0; number * group.rows.size() < cells.size(); ++number) {
    for (int& slot : columns.emplace_back(column_of(cells, number, group, 0)))
      slot = slot == unwanted ? unwanted : unwanted - 1 - slot;
  }
}

std::vector<Column> inputs_of(const Group& group, const Form& form, const Slots& at) {
  std::vector<Column> columns(form.variable_slots);
  for (size_t slot = 0; slot < columns.size(); ++slot)
    columns[slot] = column_of(group.variables, slot, group, at.point);
  if (group.assigns) std::ranges::fill(columns.front(), at.zero);
  return columns;
}

std::vector<Column> outputs_of(const Group& group, const Slots& at, bool with_jacobian) {
  std::vector<Column> columns{column_of(group.rows, 0, group, at.residual)};
  if (!with_jacobian) return columns;
  columns.push_back(column_of(group.rows, 0, group, at.size));
  for (size_t slot = 0; slot < group.unknown_slots.size(); ++slot) {
    if (group.unknown_slots[slot] != 0)
      columns.push_back(column_of(group.entries, slot, group, at.jacobian));
  }
  return columns;
}

void take_out_literals(codegen::Program& program, size_t slopes, std::vector<Column>& outputs,
                       std::vector<ScenarioPass::Literal>& literals) {
  constexpr size_t first_slope = 2;
  for (size_t k = first_slope + slopes; k-- > first_slope;) {
    const codegen::Instruction& slope = program.code[program.outputs[k]];
    if (slope.op != Op::Literal) continue;
    for (const int slot : outputs[k]) {
      if (slot != unwanted) literals.push_back({slot, slope.number});
    }
    program.outputs.erase(program.outputs.begin() + ptrdiff_t(k));
    outputs.erase(outputs.begin() + ptrdiff_t(k));
  }
}

// The last instances fill fewer places, so a table has no gaps.
template <class T, class ColumnOf>
void append(size_t instances, size_t columns, const ColumnOf& column, std::vector<T>& table) {
  for (size_t first = 0; first < instances; first += instances_per_register) {
    const size_t count = std::min<size_t>(instances_per_register, instances - first);
    for (size_t k = 0; k < columns; ++k)
      table.insert(table.end(), column(k) + first, column(k) + first + count);
  }
}

}  // namespace

ScenarioPass::ScenarioPass(const Batch& batch, const Slots& at, bool with_jacobian,
                           TapeCache& tapes) {
  SharedCalls calls = share_calls(batch, with_jacobian);
  own_slots = 1 + calls.cell_count;
  auto shared = calls.groups.begin();
  for (const Group& group : batch.groups) {
    auto& [program, taken, given] = *shared++;
    const Form& form = batch.system->forms[group.form];
    const size_t count = group.rows.size();
    std::vector<Column> inputs = inputs_of(group, form, at);
    std::vector<Column> outputs = outputs_of(group, at, with_jacobian);
    Run& run = runs.emplace_back(
        Run{{}, group.count(), group.assigns, form.variable_slots, form.constant_slots});
    add_cells(taken, group, inputs);
    for (Index k = 0; k < std::ssize(inputs); ++k)
      run.inputs.push_back(k < form.variable_slots ? k : k + form.constant_slots);
    if (form.callback) {
      run.tape = with_jacobian ? tapes.gradient(group.form, group.unknown_slots)
                               : tapes.residual(group.form);
    } else {
      if (with_jacobian) take_out_literals(program, outputs.size() - 2, outputs, literals);
      run.tape =
          codegen::make_tape(codegen::pruned(program.code, program.outputs),
                             {.variable_slots = form.variable_slots,
                              .constant_slots = form.constant_slots + Index(taken.size() / count)});
    }
    add_cells(given, group, outputs);
    if (group.assigns) {
      // Its residual is the 0 in its first register.
      run.tape.outputs.push_back(std::exchange(run.tape.outputs.front(), 0));
      outputs.push_back(column_of(group.rows, 0, group, at.point));
    }
    append(
        count, inputs.size(), [&](size_t k) { return inputs[k].data(); }, reads);
    append(
        count, outputs.size(), [&](size_t k) { return outputs[k].data(); }, writes);
    append(
        count, form.constant_slots, [&](size_t k) { return &group.constants[k * count]; },
        constants);
  }
}

}  // namespace qrcuda::cpu
