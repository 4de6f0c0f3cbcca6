#include "kernels/cpu/scenario_pass.hpp"

#include <algorithm>
#include <utility>

#include "core/support/function_ref.hpp"
#include "kernels/cpu/shared_calls.hpp"
#include "kernels/cpu/term_kernels.hpp"
#include "kernels/cpu/tile_kernels.hpp"
#include "kernels/terms/term_split.hpp"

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

// A row that takes its calls from cells may need few of its variables. By register.
Flags leaves_of(const codegen::Program& program, const Form& form, size_t registers) {
  Flags is_used(registers, form.callback ? 1 : 0);
  for (const codegen::Instruction& leaf : program.code) {
    if (leaf.op == Op::Variable) is_used[leaf.slot()] = 1;
    if (leaf.op == Op::Constant) is_used[form.variable_slots + leaf.slot()] = 1;
  }
  return is_used;
}

// A row that assigns is evaluated at 0. Its residual is 0, and a last output is what to assign.
void turn_into_assignment(codegen::Program& program) {
  const auto next = static_cast<codegen::Value>(program.code.size());
  program.code.push_back({Op::Neg, {std::exchange(program.outputs.front(), next + 1)}});
  program.code.push_back({Op::Literal});
  program.outputs.push_back(next);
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

  void bind_callback(const Group& group, ScenarioPass::Run& run) {
    run.tape = need_ == Need::Residuals ? tapes_.residual(group.form)
                                        : tapes_.gradient(group.form, wanted_slots(group));
    drop_size(run.tape.outputs);
    // Its residual is the 0 in its first register.
    run.negates_last = group.assigns;
    if (group.assigns) run.tape.outputs.push_back(std::exchange(run.tape.outputs.front(), 0));
  }

  void compile(const codegen::Program& program, const Form& form, Index cells,
               ScenarioPass::Run& run) {
    if (pass_.code) {
      run.function = pass_.code->add(
          program, {run.inputs, run.constants, form.variable_slots, run.added, form.tables.get()});
    } else {
      run.tape = codegen::make_tape(program, {.variable_slots = form.variable_slots,
                                              .constant_slots = form.constant_slots + cells,
                                              .tables = form.tables});
    }
  }

  void add(const Group& group, const Form& form, SharedCalls::Work& work, SlotOfResult slot_of) {
    const auto slot_of_cell = [&](Index cell) { return first_cell_ + cell; };
    ScenarioPass::Run& run = pass_.runs.emplace_back(ScenarioPass::Run{.instances = group.count()});
    codegen::Program& program = work.program;
    std::vector<Column> inputs, outputs;
    if (!work.prelude) outputs = outputs_of(group, slot_of);
    run.added = are_terms_ ? outputs.size() : 0;
    if (!form.callback)
      take_out_literals(program, has_sizes(need_) ? 2 : 1, outputs, pass_.literals);
    add_columns(work.given, group, slot_of_cell, outputs);
    add_columns(
        group.variables, group, [&](Index j) { return slot_of_variable(j); }, inputs);
    inputs.resize(inputs.size() + form.constant_slots);
    add_columns(work.taken, group, slot_of_cell, inputs);
    if (group.assigns) {
      std::ranges::fill(inputs.front(), at_.zero);
      add_columns(
          group.rows, group, [&](Index j) { return at_.point + j; }, outputs);
      if (!form.callback) turn_into_assignment(program);
    }
    program = codegen::pruned(program.code, program.outputs);
    const Flags is_used = leaves_of(program, form, inputs.size());
    for (Index k = 0; k < std::ssize(inputs); ++k) {
      if (is_used[k] != 0) (inputs[k].empty() ? run.constants : run.inputs).push_back(k);
    }
    run.outputs = outputs.size();
    form.callback ? bind_callback(group, run)
                  : compile(program, form, Index(work.taken.size() / group.rows.size()), run);
    add_tables(group, form, run, inputs, outputs);
  }

  void add_tables(const Group& group, const Form& form, const ScenarioPass::Run& run,
                  std::span<const Column> inputs, std::span<const Column> outputs) {
    const int width = tile_width(batch_);
    for (size_t i = 0; i < group.rows.size(); ++i) {
      for (const Index k : run.inputs) pass_.reads.push_back(inputs[k][i] * width);
      for (const Column& output : outputs) pass_.writes.push_back(output[i] * width);
      for (const Index k : run.constants)
        pass_.constants.push_back(
            group.constants[(k - form.variable_slots) * group.rows.size() + i]);
    }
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

ScenarioPass::ScenarioPass(const Batch& batch, const Slots& at, Need need, TapeCache& tapes,
                           int vector_bytes) {
  if (vector_bytes > 0) code = std::make_unique<NativeCode>(vector_bytes, tile_width(batch));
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
  const auto [entry, is_new] = passes_.try_emplace(need, batch_, at_, need, tapes_, vector_bytes_);
  if (is_new && entry->second.code && !entry->second.code->finish()) {
    was_code_refused = true;
    entry->second = {batch_, at_, need, tapes_, vector_bytes_ = 0};
  }
  return entry->second;
}

}  // namespace qrcuda::cpu
