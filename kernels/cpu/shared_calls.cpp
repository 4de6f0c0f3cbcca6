#include "kernels/cpu/shared_calls.hpp"

#include <algorithm>
#include <deque>
#include <map>
#include <unordered_set>

#include "codegen/program_builder.hpp"

namespace qrcuda::cpu {
namespace {

using codegen::Instruction, codegen::Program, codegen::Value;

// With only what the instances read.
std::unique_ptr<Group> part_of(const Group& group, std::span<const Index> instances) {
  const auto pick = [&](const auto& table) {
    std::decay_t<decltype(table)> part;
    for (size_t first = 0; first < table.size(); first += group.rows.size()) {
      for (const Index i : instances) part.push_back(table[first + i]);
    }
    return part;
  };
  return std::make_unique<Group>(Group{.form = group.form,
                                       .rows = pick(group.rows),
                                       .variables = pick(group.variables),
                                       .constants = pick(group.constants)});
}

// One instance's call. Equal numbers mean equal results, but for the sign.
struct Call {
  Value number;
  bool is_negated;
};

class CallNumbers {
 public:
  // By value and instance; empty for the values that are no calls.
  std::vector<std::vector<Call>> of(const Program& program, const Group& group) {
    Flags is_wanted(program.code.size(), 0);
    for (size_t value = program.code.size(); value-- > 0;) {
      if (is_call(program.code[value].op)) is_wanted[value] = 1;
      for (const Value input : program.code[value].operands()) is_wanted[input] |= is_wanted[value];
    }
    std::vector<std::vector<Call>> calls(program.code.size());
    std::vector<Value> numbers(program.code.size());
    for (size_t i = 0; i < group.rows.size(); ++i) {
      for (size_t value = 0; value < numbers.size(); ++value) {
        if (is_wanted[value] == 0) continue;
        numbers[value] = number_of(program.code[value], group, i, numbers);
        if (is_call(program.code[value].op)) calls[value].push_back(by_symmetry(numbers[value]));
      }
    }
    return calls;
  }

  size_t size() const { return all_rows_.size(); }

 private:
  Value number_of(const Instruction& instruction, const Group& group, size_t i,
                  std::span<const Value> numbers) {
    const auto cell = [&] { return instruction.slot() * group.rows.size() + i; };
    const auto operand = [&](int k) {
      return k < operand_count(instruction.op) ? numbers[instruction.inputs[k]] : 0;
    };
    switch (instruction.op) {
      case Op::Variable: return all_rows_.variable(group.variables[cell()]);
      case Op::Constant: return all_rows_.literal(group.constants[cell()]);
      case Op::Literal: return all_rows_.literal(instruction.number);
      case Op::PowInt: return all_rows_.power(operand(0), instruction.slot());
      case Op::Table:
        return all_rows_.look_up({operand(0), operand(1), operand(2)}, instruction.slot());
      default: return all_rows_.apply(instruction.op, operand(0), operand(1), operand(2));
    }
  }

  // The sine and cosine of a difference are those of the opposite one.
  Call by_symmetry(Value number) {
    const Instruction call = all_rows_[number];
    if (call.op != Op::Sin && call.op != Op::Cos) return {number, false};
    const Instruction angle = all_rows_[call.inputs[0]];
    if (angle.op != Op::Sub || angle.inputs[0] <= angle.inputs[1]) return {number, false};
    return {all_rows_.apply(call.op, all_rows_.sub(angle.inputs[1], angle.inputs[0])),
            call.op == Op::Sin};
  }

  codegen::ProgramBuilder all_rows_;  // On the batch's own variables, with constants filled in.
};

class CallSharer {
 public:
  // For the next group.
  void add(const Group& group, const Form& form, const Program& program) {
    const std::vector<std::vector<Call>> calls = numbers_.of(program, group);
    makers_.resize(numbers_.size());
    Draft& draft = drafts_.emplace_back(Draft{{&group, program}});
    std::map<std::vector<Index>, Draft*> preludes;
    std::vector<Instruction>& code = draft.work.program.code;
    Flags is_needed(code.size(), 0);
    for (const Value output : program.outputs) is_needed[output] = 1;
    for (auto value = static_cast<Value>(code.size()); value-- > 0;) {
      if (is_needed[value] == 0) continue;
      if (is_call(code[value].op)) {
        const std::vector<Index> first = first_to_make(calls[value], draft);
        // A prelude reads and writes about as much as a third of its calls cost.
        const bool takes = 3 * first.size() <= 2 * group.rows.size();
        Draft*& maker = preludes[first];
        if (takes && !first.empty() && maker == nullptr) maker = add_prelude(group, program, first);
        offer(value, calls[value], first, takes ? maker : &draft);
        if (takes) take(value, calls[value], form, draft.work);
      }
      for (const Value input : code[value].operands()) is_needed[input] = 1;
    }
    order_.push_back(&draft);
  }

  SharedCalls finish() && {
    SharedCalls calls{.cell_count = cell_count_};
    for (Draft* draft : order_) {
      SharedCalls::Work& work = calls.groups.emplace_back(std::move(draft->work));
      for (const auto& [key, cells] : draft->given) {
        const auto [value, is_negated] = key;
        if (is_negated) work.program.code.push_back({Op::Neg, {value}});
        work.program.outputs.push_back(is_negated ? Value(work.program.code.size()) - 1 : value);
        work.given.insert(work.given.end(), cells.begin(), cells.end());
      }
    }
    return calls;
  }

 private:
  struct Draft {
    SharedCalls::Work work;
    std::map<std::pair<Value, bool>, std::vector<Index>> given;  // By value, and whether negated.
  };
  // The first to make a call.
  struct Maker {
    Draft* draft = nullptr;
    Index instance = 0;
    Value value = 0;
    bool is_negated = false;
  };

  // The instances whose calls nothing that runs before them has made.
  std::vector<Index> first_to_make(std::span<const Call> calls, const Draft& own) const {
    std::vector<Index> instances;
    std::unordered_set<Value> seen;
    for (Index i = 0; i < std::ssize(calls); ++i) {
      const Draft* maker = makers_[calls[i].number].draft;
      if ((maker == nullptr || maker == &own) && seen.insert(calls[i].number).second)
        instances.push_back(i);
    }
    return instances;
  }

  Draft* add_prelude(const Group& group, const Program& program, std::span<const Index> instances) {
    Draft& draft = drafts_.emplace_back(
        Draft{{.program = {program.code}, .prelude = part_of(group, instances)}});
    draft.work.group = draft.work.prelude.get();
    order_.push_back(&draft);
    return &draft;
  }

  void offer(Value value, std::span<const Call> calls, std::span<const Index> instances,
             Draft* draft) {
    for (Index k = 0; k < std::ssize(instances); ++k) {
      const Call call = calls[instances[k]];
      makers_[call.number] = {draft, draft->work.prelude ? k : instances[k], value,
                              call.is_negated};
    }
  }

  void take(Value value, std::span<const Call> calls, const Form& form, SharedCalls::Work& work) {
    const size_t slot = form.constant_slots + work.taken.size() / calls.size();
    work.program.code[value] = {Op::Constant, {}, double(slot)};
    for (const Call call : calls) {
      const Maker& maker = makers_[call.number];
      std::vector<Index>& cells =
          maker.draft->given[{maker.value, maker.is_negated != call.is_negated}];
      cells.resize(maker.draft->work.group->rows.size(), -1);
      if (cells[maker.instance] < 0) cells[maker.instance] = cell_count_++;
      work.taken.push_back(cells[maker.instance]);
    }
  }

  CallNumbers numbers_;
  std::vector<Maker> makers_;  // By number.
  std::deque<Draft> drafts_;
  std::vector<Draft*> order_;
  Index cell_count_ = 0;
};

}  // namespace

SharedCalls share_calls(const System& system, std::span<const Group* const> groups,
                        FunctionRef<Program(const Group&)> program_of) {
  CallSharer sharer;
  for (const Group* group : groups) {
    const Form& form = system.forms[group->form];
    sharer.add(*group, form, form.callback ? Program{} : program_of(*group));
  }
  return std::move(sharer).finish();
}

}  // namespace qrcuda::cpu
