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
    const size_t first_term = pass_.runs.size();
    add(*split.terms.system, groups_of(split.terms),
        [&](Index term, bool is_size) { return sum_of_term[term] + int(is_size); });
    pass_.sums.first_rest = pass_.runs.size();
    for (ScenarioPass::Run& run : std::span(pass_.runs).subspan(first_term)) run.added = each;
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
    SharedCalls calls = share_calls(system, groups, need_);
    first_cell_ = -(pass_.own_slots += calls.cell_count);
    for (size_t k = 0; k < groups.size(); ++k)
      add(*groups[k], system.forms[groups[k]->form], calls.groups[k], slot_of);
  }

  std::vector<Column> outputs_of(const Group& group, SlotOfResult slot_of) const {
    std::vector<Column> columns, slopes;
    for (const bool is_size : {false, true}) {
      if (!is_size || need_ >= Need::Sizes)
        add_columns(
            group.rows, group, [&](Index row) { return slot_of(row, is_size); }, columns);
    }
    if (need_ == Need::Jacobian)
      add_columns(
          group.entries, group, [&](Index k) { return at_.jacobian + k; }, slopes);
    for (size_t slot = 0; slot < slopes.size(); ++slot) {
      if (group.unknown_slots[slot] != 0) columns.push_back(std::move(slopes[slot]));
    }
    return columns;
  }

  codegen::Tape tape_of(const Group& group, const Form& form, SharedCalls::Work& work,
                        std::vector<Column>& outputs) {
    if (form.callback && need_ == Need::Residuals) return tapes_.residual(group.form);
    if (form.callback) {
      return tapes_.gradient(group.form, need_ == Need::Jacobian ? group.unknown_slots
                                                                 : Flags(form.variable_slots, 0));
    }
    codegen::Program& program = work.program;
    if (need_ == Need::Jacobian)
      take_out_literals(program, outputs.size() - 2, outputs, pass_.literals);
    const auto cells = static_cast<Index>(work.taken.size() / group.rows.size());
    return codegen::make_tape(
        codegen::pruned(program.code, program.outputs),
        {.variable_slots = form.variable_slots, .constant_slots = form.constant_slots + cells});
  }

  void add(const Group& group, const Form& form, SharedCalls::Work& work, SlotOfResult slot_of) {
    const auto slot_of_cell = [&](Index cell) { return first_cell_ + cell; };
    std::vector<Column> inputs, outputs = outputs_of(group, slot_of);
    add_columns(
        group.variables, group, [&](Index j) { return slot_of_variable(j); }, inputs);
    add_columns(work.taken, group, slot_of_cell, inputs);
    ScenarioPass::Run& run = pass_.runs.emplace_back(
        ScenarioPass::Run{tape_of(group, form, work, outputs), group.count(), group.assigns,
                          form.variable_slots, form.constant_slots});
    for (Index k = 0; k < std::ssize(inputs); ++k)
      run.inputs.push_back(k < form.variable_slots ? k : k + form.constant_slots);
    add_columns(work.given, group, slot_of_cell, outputs);
    if (group.assigns) {
      // Its residual is the 0 in its first register.
      std::ranges::fill(inputs.front(), at_.zero);
      run.tape.outputs.push_back(std::exchange(run.tape.outputs.front(), 0));
      add_columns(
          group.rows, group, [&](Index j) { return at_.point + j; }, outputs);
    }
    const size_t count = group.rows.size();
    append(
        count, inputs.size(), [&](size_t k) { return inputs[k].data(); }, pass_.reads);
    append(
        count, outputs.size(), [&](size_t k) { return outputs[k].data(); }, pass_.writes);
    append(
        count, form.constant_slots, [&](size_t k) { return &group.constants[k * count]; },
        pass_.constants);
  }

  ScenarioPass& pass_;
  const Batch& batch_;
  const Slots& at_;
  Need need_;
  TapeCache& tapes_;
  int first_cell_ = 0;
};

}  // namespace

ScenarioPass::ScenarioPass(const Batch& batch, const Slots& at, Need need, TapeCache& tapes) {
  PassWriter writer(*this, batch, at, need, tapes);
  if (need == Need::Jacobian) {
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
