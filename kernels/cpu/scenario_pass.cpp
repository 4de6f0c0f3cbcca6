#include "kernels/cpu/scenario_pass.hpp"

#include <algorithm>
#include <utility>

#include "kernels/cpu/shared_calls.hpp"
#include "kernels/cpu/term_kernels.hpp"
#include "kernels/cpu/tile_kernels.hpp"
#include "kernels/terms/term_split.hpp"
#include "support/function_ref.hpp"

namespace qrcuda::cpu {
namespace {

using scenarios::Need, scenarios::Slots;

// The slots of one register, by instance.
using Column = std::vector<int>;

constexpr int unwanted = -1;  // A slot that is never read. A pass's other own slots lie before it.

// The table has a column for each register.
template <class SlotOf>
void add_columns(const std::vector<Index>& table, const Group& group, const SlotOf& slot_of,
                 std::vector<Column>& columns) {
  for (size_t first = 0; first < table.size(); first += group.rows.size()) {
    std::ranges::transform(std::span(table).subspan(first, group.rows.size()),
                           columns.emplace_back(group.rows.size()).begin(),
                           [&](Index k) { return k < 0 ? unwanted : slot_of(k); });
  }
}

void take_out_literals(codegen::Program& program, size_t first_slope, std::vector<Column>& outputs,
                       std::vector<ScenarioPass::Literal>& literals) {
  for (size_t k = outputs.size(); k-- > first_slope;) {
    const codegen::Instruction& slope = program.code[program.outputs[k]];
    if (slope.op != Op::Literal) continue;
    for (const int slot : outputs[k]) {
      if (slot != unwanted) literals.push_back({slot, slope.number});
    }
    program.outputs.erase(program.outputs.begin() + ptrdiff_t(k));
    outputs.erase(outputs.begin() + ptrdiff_t(k));
  }
}

// A row that takes its calls from cells may need few of its variables.
void keep_used(const Form& form, ScenarioPass::Run& run, std::vector<Column>& inputs) {
  Flags is_used(run.tape.registers, run.tape.call ? 1 : 0);
  for (const codegen::Tape::Step& step : run.tape.steps)
    is_used[step.a] = is_used[step.b] = is_used[step.c] = 1;
  for (const Index output : run.tape.outputs) is_used[output] = 1;
  std::vector<Column> used;
  for (Index k = 0; k < std::ssize(inputs); ++k) {
    const Index number = k < form.variable_slots ? k : k + form.constant_slots;
    if (is_used[number] == 0) continue;
    run.inputs.push_back(number);
    used.push_back(std::move(inputs[k]));
  }
  inputs = std::move(used);
  for (Index k = form.variable_slots; k < form.variable_slots + form.constant_slots; ++k) {
    if (is_used[k] != 0) run.constants.push_back(k);
  }
}

// The last instances fill fewer places, so a table has no gaps.
template <class T, class ColumnOf>
void append(size_t instances, size_t instances_per_register, size_t columns, const ColumnOf& column,
            std::vector<T>& table) {
  for (size_t first = 0; first < instances; first += instances_per_register) {
    const size_t count = std::min<size_t>(instances_per_register, instances - first);
    for (size_t k = 0; k < columns; ++k)
      table.insert(table.end(), column(k) + first, column(k) + first + count);
  }
}

class PassWriter {
 public:
  PassWriter(ScenarioPass& pass, const Batch& batch, const Slots& at, Need need, TapeCache& tapes)
      : pass_(pass), batch_(batch), at_(at), need_(need), tapes_(tapes) {}

  void add_rows(std::span<const Group* const> groups) {
    add(*batch_.system, groups, [&](Index row, bool is_size) { return slot_of_row(row, is_size); });
  }

  // Terms have no slopes here, as a sweep of a network seldom needs factors of its own.
  void add_split_rows(const terms::TermSplit& split) {
    const int each = need_ == Need::Sizes ? 2 : 1, slots = each * int(split.slope_in_sum.size());
    pass_.own_slots += slots;
    pass_.sums = {-pass_.own_slots, slots, each == 2};
    std::vector<int> sum_of_term;
    for (size_t sum = 1; sum < split.term_start.size(); ++sum)
      sum_of_term.resize(split.term_start[sum], pass_.sums.first_slot + each * int(sum - 1));
    are_terms_ = true;
    add(*split.terms.system, groups_of(split.terms),
        [&](Index term, bool is_size) { return sum_of_term[term] + int(is_size); });
    pass_.sums.first_rest = pass_.runs.size();
    are_terms_ = false;
    add(*split.rests.system, groups_of(split.rests),
        [&](Index rest, bool is_size) { return slot_of_row(split.rows[rest], is_size); });
  }

 private:
  using SlotOfResult = FunctionRef<int(Index row, bool is_size)>;

  int slot_of_row(Index row, bool is_size) const {
    return (is_size ? at_.size : at_.residual) + row;
  }

  int slot_of_variable(Index j) const {
    const Index beyond = j - batch_.point_size();
    if (beyond < 0) return at_.point + j;
    if (pass_.sums.have_sizes) return pass_.sums.first_slot + beyond;
    return beyond % 2 == 0 ? pass_.sums.first_slot + beyond / 2 : at_.zero;
  }

  void add(const System& system, std::span<const Group* const> groups, SlotOfResult slot_of) {
    SharedCalls calls = share_calls(system, groups, [&](const Group& group) {
      return program_of(group, system.forms[group.form]);
    });
    first_cell_ = -(pass_.own_slots += calls.cell_count);
    for (SharedCalls::Work& work : calls.groups)
      add(*work.group, system.forms[work.group->form], work, slot_of);
  }

  Flags wanted_slots(const Group& group) const {
    Flags wanted(group.unknown_slots.size(), 0);
    for (size_t cell = 0; has_slopes(need_) && cell < group.entries.size(); ++cell) {
      const Index entry = group.entries[cell];
      if (entry >= 0 && (need_ == Need::Jacobian || batch_.columns[entry] < batch_.size()))
        wanted[cell / group.rows.size()] = 1;
    }
    return wanted;
  }

  // The size, where it is not needed, is left out of the outputs.
  void drop_size(std::vector<Index>& outputs) const {
    if (need_ == Need::Slopes) outputs.erase(outputs.begin() + 1);
  }

  codegen::Program program_of(const Group& group, const Form& form) const {
    constexpr auto shared = codegen::SharedConstants::Inline;
    if (need_ == Need::Residuals) return codegen::residual_program(form, shared);
    codegen::Program program = codegen::gradient_program(form, wanted_slots(group), shared);
    drop_size(program.outputs);
    return program;
  }

  std::vector<Column> outputs_of(const Group& group, SlotOfResult slot_of) const {
    std::vector<Column> columns, slopes;
    for (const bool is_size : {false, true}) {
      if (!is_size || has_sizes(need_))
        add_columns(
            group.rows, group, [&](Index row) { return slot_of(row, is_size); }, columns);
    }
    if (!has_slopes(need_)) return columns;
    add_columns(
        group.entries, group, [&](Index k) { return at_.jacobian + k; }, slopes);
    const Flags wanted = wanted_slots(group);
    for (size_t slot = 0; slot < slopes.size(); ++slot) {
      if (wanted[slot] != 0) columns.push_back(std::move(slopes[slot]));
    }
    return columns;
  }

  codegen::Tape tape_of(const Group& group, const Form& form, SharedCalls::Work& work,
                        std::vector<Column>& outputs) {
    if (form.callback && need_ == Need::Residuals) return tapes_.residual(group.form);
    if (form.callback) {
      codegen::Tape tape = tapes_.gradient(group.form, wanted_slots(group));
      drop_size(tape.outputs);
      return tape;
    }
    codegen::Program& program = work.program;
    take_out_literals(program, has_sizes(need_) ? 2 : 1, outputs, pass_.literals);
    const auto cells = static_cast<Index>(work.taken.size() / group.rows.size());
    return codegen::make_tape(
        codegen::pruned(program.code, program.outputs),
        {.variable_slots = form.variable_slots, .constant_slots = form.constant_slots + cells});
  }

  void add(const Group& group, const Form& form, SharedCalls::Work& work, SlotOfResult slot_of) {
    const auto slot_of_cell = [&](Index cell) { return first_cell_ + cell; };
    std::vector<Column> inputs, outputs;
    if (!work.prelude) outputs = outputs_of(group, slot_of);
    const size_t added = are_terms_ ? outputs.size() : 0;
    add_columns(
        group.variables, group, [&](Index j) { return slot_of_variable(j); }, inputs);
    add_columns(work.taken, group, slot_of_cell, inputs);
    ScenarioPass::Run& run = pass_.runs.emplace_back(
        ScenarioPass::Run{tape_of(group, form, work, outputs), group.count(), group.assigns});
    run.added = added;
    add_columns(work.given, group, slot_of_cell, outputs);
    if (group.assigns) {
      // Its residual is the 0 in its first register.
      std::ranges::fill(inputs.front(), at_.zero);
      run.tape.outputs.push_back(std::exchange(run.tape.outputs.front(), 0));
      add_columns(
          group.rows, group, [&](Index j) { return at_.point + j; }, outputs);
    }
    keep_used(form, run, inputs);
    const size_t count = group.rows.size(), per_register = tile_size / tile_width(batch_);
    append(
        count, per_register, inputs.size(), [&](size_t k) { return inputs[k].data(); },
        pass_.reads);
    append(
        count, per_register, outputs.size(), [&](size_t k) { return outputs[k].data(); },
        pass_.writes);
    append(
        count, per_register, run.constants.size(),
        [&](size_t k) {
          return &group.constants[(run.constants[k] - form.variable_slots) * count];
        },
        pass_.constants);
  }

  ScenarioPass& pass_;
  const Batch& batch_;
  const Slots& at_;
  Need need_;
  TapeCache& tapes_;
  int first_cell_ = 0;
  bool are_terms_ = false;
};

}  // namespace

ScenarioPass::ScenarioPass(const Batch& batch, const Slots& at, Need need, TapeCache& tapes) {
  PassWriter writer(*this, batch, at, need, tapes);
  if (has_slopes(need)) {
    writer.add_rows(groups_of(batch));
    return;
  }
  // A sweep repays that for a small network too.
  const RareForms forms(*batch.system, groups_of(batch), 0);
  writer.add_rows(forms.others);
  if (forms.split) writer.add_split_rows(terms::TermSplit(batch, forms.rare, *forms.split));
}

const ScenarioPass& ScenarioPasses::operator[](Need need) {
  const std::scoped_lock lock(mutex_);
  return passes_.try_emplace(need, batch_, at_, need, tapes_).first->second;
}

}  // namespace qrcuda::cpu
