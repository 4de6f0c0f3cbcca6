#include "codegen/stages.hpp"

#include <algorithm>

namespace qrcuda::codegen {
namespace {

bool is_left_to_tape(Op op) {
  return is_call(op) || op == Op::Floor || op == Op::Ceil || op == Op::Not || op == Op::And ||
         op == Op::Or;
}

// The first stage that can use each value.
std::vector<int> earliest_stages(const Program& program) {
  std::vector<int> earliest;
  for (const Instruction& instruction : program.code) {
    int stage = 0;
    for (const Value input : instruction.operands()) stage = std::max(stage, earliest[input]);
    earliest.push_back(stage + (is_left_to_tape(instruction.op) ? 1 : 0));
  }
  return earliest;
}

// Powers of one base follow each other, and share its logarithm.
void share_bases(Tape& calls) {
  std::ranges::stable_sort(calls.steps, {},
                           [](const Tape::Step& s) { return std::pair(s.op, s.a); });
  for (size_t k = 1; k < calls.steps.size(); ++k) {
    Tape::Step &step = calls.steps[k], &last = calls.steps[k - 1];
    if (step.op == Op::Pow && last.op == Op::Pow && step.a == last.a)
      step.shape = Tape::Shape::SameBase;
  }
}

}  // namespace

// Calls come as early as they can, and arithmetic as late, so that little passes between stages.
Stages::Stages(const Program& program, const Tables* tables)
    : stage_of(program.code.size(), -1), home_of(program.code.size(), -1) {
  const std::vector<int> earliest = earliest_stages(program);
  const int last = earliest.empty() ? 0 : std::ranges::max(earliest);
  const auto home = [&](Value value) {
    return home_of[value] >= 0 ? home_of[value] : home_of[value] = home_count++;
  };
  list.resize(last + 1);
  std::vector<int> first_use(program.code.size(), last), last_use(program.code.size(), 0);
  Flags is_output(program.code.size(), 0);
  for (const Value output : program.outputs) is_output[output] = 1;
  for (auto value = static_cast<Value>(program.code.size()); value-- > 0;) {
    const Instruction& instruction = program.code[value];
    const std::span<const Value> operands = instruction.operands();
    const bool is_called = is_left_to_tape(instruction.op);
    const int stage = is_called ? earliest[value] - 1 : first_use[value];
    if (is_called) {
      const Index a = home(operands.front()), b = home(operands[operands.size() / 2]),
                  c = home(operands.back());
      list[stage].calls.steps.push_back(
          {instruction.op, Tape::Shape::Registers, home(value), a, b, c, instruction.number});
    } else if (!operands.empty()) {
      stage_of[value] = stage;
      if (last_use[value] > stage) home(value);
    }
    if (is_called ? is_output[value] != 0
                  : !operands.empty() || is_output[value] != 0 || home_of[value] >= 0)
      list[is_called ? last : stage].values.push_back(value);
    for (const Value input : operands) {
      first_use[input] = std::min(first_use[input], stage);
      last_use[input] = std::max(last_use[input], stage);
    }
  }
  for (Stage& stage : list) {
    std::ranges::reverse(stage.values);
    share_bases(stage.calls);
    stage.calls.tables = tables;
  }
}

}  // namespace qrcuda::codegen
