#include "kernels/cpu/shared_calls.hpp"

#include <algorithm>
#include <map>

#include "codegen/program_builder.hpp"

namespace qrcuda::cpu {
namespace {

using codegen::Instruction, codegen::Program, codegen::Value;

class CallSharer {
 public:
  CallSharer(const System& system, std::span<const Group* const> groups)
      : system_(system), groups_(groups) {}

  // For the next group.
  void add(Program program) {
    const auto group = static_cast<Index>(drafts_.size());
    const std::vector<std::vector<Value>> numbers = number_calls(program, *groups_[group]);
    drafts_.push_back({std::move(program)});
    std::vector<Instruction>& code = drafts_.back().program.code;
    Flags is_needed(code.size(), 0);
    for (const Value output : drafts_.back().program.outputs) is_needed[output] = 1;
    for (auto value = static_cast<Value>(code.size()); value-- > 0;) {
      if (is_needed[value] == 0) continue;
      if (is_call(code[value].op)) {
        is_made_before(numbers[value], group) ? take(value, numbers[value])
                                              : offer(value, numbers[value]);
      }
      for (const Value input : code[value].operands()) is_needed[input] = 1;
    }
  }

  SharedCalls finish() && {
    SharedCalls calls{.cell_count = cell_count_};
    for (Draft& draft : drafts_) {
      calls.groups.push_back({std::move(draft.program), std::move(draft.taken)});
      SharedCalls::Work& work = calls.groups.back();
      for (const auto& [value, cells] : draft.given) {
        work.program.outputs.push_back(value);
        work.given.insert(work.given.end(), cells.begin(), cells.end());
      }
    }
    return calls;
  }

 private:
  struct Draft {
    Program program;
    std::vector<Index> taken;
    std::map<Value, std::vector<Index>> given;
  };
  // The first to make a call.
  struct Maker {
    Index group = -1, instance = 0;
    Value value = 0;
  };

  // By value and instance, for the calls and their arguments. Equal numbers mean equal results.
  std::vector<std::vector<Value>> number_calls(const Program& program, const Group& group) {
    Flags is_wanted(program.code.size(), 0);
    for (size_t value = program.code.size(); value-- > 0;) {
      if (is_call(program.code[value].op)) is_wanted[value] = 1;
      for (const Value input : program.code[value].operands()) is_wanted[input] |= is_wanted[value];
    }
    std::vector<std::vector<Value>> numbers(program.code.size());
    for (size_t value = 0; value < numbers.size(); ++value) {
      for (size_t i = 0; is_wanted[value] != 0 && i < group.rows.size(); ++i)
        numbers[value].push_back(number_of(program.code[value], group, i, numbers));
    }
    makers_.resize(all_rows_.size());
    return numbers;
  }

  Value number_of(const Instruction& instruction, const Group& group, size_t i,
                  const std::vector<std::vector<Value>>& numbers) {
    const auto cell = [&] { return instruction.slot() * group.rows.size() + i; };
    const auto operand = [&](int k) {
      return k < operand_count(instruction.op) ? numbers[instruction.inputs[k]][i] : 0;
    };
    switch (instruction.op) {
      case Op::Variable: return all_rows_.variable(group.variables[cell()]);
      case Op::Constant: return all_rows_.literal(group.constants[cell()]);
      case Op::Literal: return all_rows_.literal(instruction.number);
      case Op::PowInt: return all_rows_.power(operand(0), instruction.slot());
      default: return all_rows_.apply(instruction.op, operand(0), operand(1), operand(2));
    }
  }

  bool is_made_before(std::span<const Value> numbers, Index group) const {
    return std::ranges::all_of(numbers, [&](Value number) {
      return makers_[number].group >= 0 && makers_[number].group < group;
    });
  }

  void offer(Value value, std::span<const Value> numbers) {
    for (Index i = 0; i < std::ssize(numbers); ++i) {
      if (makers_[numbers[i]].group < 0)
        makers_[numbers[i]] = {Index(drafts_.size()) - 1, i, value};
    }
  }

  void take(Value value, std::span<const Value> numbers) {
    Draft& draft = drafts_.back();
    const Form& form = system_.forms[groups_[drafts_.size() - 1]->form];
    const size_t slot = form.constant_slots + draft.taken.size() / numbers.size();
    draft.program.code[value] = {Op::Constant, {}, double(slot)};
    for (const Value number : numbers) {
      const Maker& maker = makers_[number];
      std::vector<Index>& cells = drafts_[maker.group].given[maker.value];
      cells.resize(groups_[maker.group]->rows.size(), -1);
      if (cells[maker.instance] < 0) cells[maker.instance] = cell_count_++;
      draft.taken.push_back(cells[maker.instance]);
    }
  }

  const System& system_;
  std::span<const Group* const> groups_;
  codegen::ProgramBuilder all_rows_;  // On the batch's own variables, with constants filled in.
  std::vector<Maker> makers_;         // By its values.
  std::vector<Draft> drafts_;
  Index cell_count_ = 0;
};

}  // namespace

SharedCalls share_calls(const System& system, std::span<const Group* const> groups,
                        scenarios::Need need) {
  constexpr auto shared = codegen::SharedConstants::Inline;
  CallSharer sharer(system, groups);
  for (const Group* group : groups) {
    const Form& form = system.forms[group->form];
    const Flags wanted =
        need == scenarios::Jacobian ? group->unknown_slots : Flags(form.variable_slots, 0);
    sharer.add(form.callback                  ? Program{}
               : need == scenarios::Residuals ? codegen::residual_program(form, shared)
                                              : codegen::gradient_program(form, wanted, shared));
  }
  return std::move(sharer).finish();
}

}  // namespace qrcuda::cpu
