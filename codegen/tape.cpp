#include "codegen/tape.hpp"

#include <utility>

namespace qrcuda::codegen {
namespace {

using Shape = Tape::Shape;

// Each step is a pass over memory, so literals, magnitudes and single-use products are folded into
// the step that uses them. Registers are reused as soon as they are dead, to stay in the L1 cache.
class TapeWriter {
 public:
  TapeWriter(const Program& program, const Form& form)
      : program_(program),
        form_(form),
        uses_(program.code.size(), 0),
        register_of_(program.code.size(), -1),
        folded_(program.code.size(), 0) {
    tape_.registers = input_count();
    tape_.tables = form.tables.get();
    for (const Instruction& instruction : program.code) {
      for (const Value input : instruction.operands()) ++uses_[input];
    }
    for (const Value output : program.outputs) ++uses_[output];
    for (const Instruction& instruction : program.code) fold_product(instruction);
    fold_magnitudes();
  }

  Tape write() && {
    for (Value value = 0; value < std::ssize(program_.code); ++value) {
      const Instruction& instruction = program_.code[value];
      if (instruction.op == Op::Variable) {
        register_of_[value] = instruction.slot();
      } else if (instruction.op == Op::Constant) {
        register_of_[value] = form_.variable_slots + instruction.slot();
      } else if (instruction.op != Op::Literal && folded_[value] == 0) {
        write_step(value, choose_step(instruction));
      }
    }
    for (const Value output : program_.outputs) tape_.outputs.push_back(load(output));
    return std::move(tape_);
  }

 private:
  // A step whose operands are still the program's values; -1 where there is none.
  struct Draft {
    Op op;
    Shape shape;
    std::array<Value, 3> inputs;
    double number = 0;
  };

  Index input_count() const { return form_.variable_slots + form_.constant_slots; }
  bool is_literal(Value value) const { return program_.code[value].op == Op::Literal; }
  double number(Value value) const { return program_.code[value].number; }

  bool has_magnitude(const Instruction& user) const {
    return program_.code[user.inputs[0]].op == Op::Abs ||
           program_.code[user.inputs[1]].op == Op::Abs;
  }

  void fold_product(const Instruction& sum) {
    if (sum.op != Op::Add && sum.op != Op::Sub) return;
    if (is_literal(sum.inputs[0]) || is_literal(sum.inputs[1]) || has_magnitude(sum)) return;
    for (const Value term : {sum.inputs[1], sum.inputs[0]}) {
      const Instruction& product = program_.code[term];
      if (product.op != Op::Mul || uses_[term] != 1) continue;
      const bool is_scaled = is_literal(product.inputs[0]) || is_literal(product.inputs[1]);
      if (!is_scaled && has_magnitude(product)) continue;
      if (is_scaled && sum.op == Op::Sub && term == sum.inputs[0]) continue;
      folded_[term] = 1;
      return;
    }
  }

  // Sizes are mostly sums and products of magnitudes, which such a step can take as it reads them.
  // One that has another kind of user needs its own step anyway.
  void fold_magnitudes() {
    std::vector<Index> takers(uses_.size(), 0);
    for (size_t value = 0; value < uses_.size(); ++value) {
      const auto& [op, inputs, number] = program_.code[value];
      const auto is_plain = [&](Value input) { return !is_literal(input) && folded_[input] == 0; };
      if ((op != Op::Add && op != Op::Mul) || folded_[value] != 0 || !is_plain(inputs[0]) ||
          !is_plain(inputs[1]))
        continue;
      ++takers[inputs[0]];
      ++takers[inputs[1]];
    }
    for (size_t value = 0; value < uses_.size(); ++value) {
      if (program_.code[value].op != Op::Abs || takers[value] != uses_[value]) continue;
      folded_[value] = 1;
      uses_[program_.code[value].inputs[0]] += uses_[value] - 1;
    }
  }

  bool is_folded_magnitude(Value value) const {
    return folded_[value] != 0 && program_.code[value].op == Op::Abs;
  }

  Draft magnitude_step(Op op, Value a, Value b) const {
    if (!is_folded_magnitude(b)) std::swap(a, b);
    b = program_.code[b].inputs[0];
    if (!is_folded_magnitude(a)) return {op, Shape::OfMagnitude, {a, b, -1}};
    return {op, Shape::OfMagnitudes, {program_.code[a].inputs[0], b, -1}};
  }

  Draft choose_step(const Instruction& instruction) {
    const Op op = instruction.op;
    const auto [a, b, c] = instruction.inputs;
    if (op >= Op::Add && op <= Op::Div) {
      if (is_folded_magnitude(a) || is_folded_magnitude(b)) return magnitude_step(op, a, b);
      if (folded_[a] != 0) return product_step(op, Shape::ProductFirst, a, b);
      if (folded_[b] != 0) return product_step(op, Shape::ProductSecond, b, a);
      if (is_literal(a)) return {op, Shape::NumberFirst, {b, -1, -1}, number(a)};
      if (is_literal(b)) return {op, Shape::NumberSecond, {a, -1, -1}, number(b)};
    }
    if (op == Op::Pow && std::exchange(last_base_, a) == a)
      return {op, Shape::SameBase, {a, b, -1}};
    const int count = operand_count(op);
    return {op, Shape::Registers, {a, count > 1 ? b : -1, count > 2 ? c : -1}, instruction.number};
  }

  Draft product_step(Op op, Shape shape, Value product, Value other) const {
    Value a = program_.code[product].inputs[0];
    Value b = program_.code[product].inputs[1];
    if (is_literal(a)) std::swap(a, b);
    if (!is_literal(b)) return {op, shape, {a, b, other}};
    return {Op::Add, Shape::ScaledSum, {a, -1, other}, op == Op::Add ? number(b) : -number(b)};
  }

  void write_step(Value value, const Draft& draft) {
    std::array<Index, 3> inputs{};
    for (int k = 0; k < 3; ++k) inputs[k] = draft.inputs[k] < 0 ? 0 : load(draft.inputs[k]);
    for (const Value input : draft.inputs) {
      if (input >= 0 && --uses_[input] == 0 && register_of_[input] >= input_count()) {
        free_.push_back(register_of_[input]);
      }
    }
    register_of_[value] = allocate();
    tape_.steps.push_back({draft.op, draft.shape, register_of_[value], inputs[0], inputs[1],
                           inputs[2], draft.number});
  }

  // A literal gets a register only when a step needs it in one.
  Index load(Value value) {
    if (register_of_[value] < 0) {
      write_step(value, {Op::Literal, Shape::Registers, {-1, -1, -1}, number(value)});
    }
    return register_of_[value];
  }

  Index allocate() {
    if (free_.empty()) return tape_.registers++;
    const Index reused = free_.back();
    free_.pop_back();
    return reused;
  }

  const Program& program_;
  const Form& form_;
  Tape tape_;
  std::vector<Index> uses_;  // Still to come.
  std::vector<Index> register_of_;
  Flags folded_;
  std::vector<Index> free_;
  Value last_base_ = -1;
};

}  // namespace

Tape make_tape(const Program& program, const Form& form) {
  return TapeWriter(program, form).write();
}

}  // namespace qrcuda::codegen
