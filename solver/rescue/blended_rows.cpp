#include "solver/rescue/blended_rows.hpp"

#include <algorithm>

#include "core/system/conditions.hpp"
#include "kernels/cpu/machine.hpp"

namespace qrcuda::rescue {

namespace {

// By switch: whether only switches, changes of sign and subtractions of 0 lie above it.
Flags find_conditions(const Form& form) {
  struct Operand {
    size_t first_switch;
    bool is_zero;
  };
  Flags is_condition;
  std::vector<Operand> stack;
  for (const Node node : form.nodes) {
    const auto operands = std::span(stack).last(node.operands());
    const size_t first = operands.empty() ? is_condition.size() : operands[0].first_switch;
    const bool keeps_zeros =
        node.op == Op::Neg ||
        (node.op == Op::Sub && std::ranges::any_of(operands, &Operand::is_zero));
    if (is_switch(node)) {
      is_condition.push_back(1);
    } else if (!keeps_zeros) {
      std::fill(is_condition.begin() + ptrdiff_t(first), is_condition.end(), 0);
    }
    stack.resize(stack.size() - node.operands());
    stack.push_back({first, node == Node{Op::Literal, 0}});
  }
  return is_condition;
}

}  // namespace

// An intermediate is assigned its true value at every point, so it cannot be blended.
bool has_switches(const Batch& batch, const Group& group) {
  return !group.assigns && has_switch(batch.system->forms[group.form]);
}

bool has_switches(const Batch& batch) {
  return std::ranges::any_of(batch.groups,
                             [&](const Group& group) { return has_switches(batch, group); });
}

BlendedRows::BlendedRows(const Batch& batch, const Group& of)
    : group(of), constants_(of.constants) {
  const Form& form = batch.system->forms[group.form];
  Form part{.variable_slots = form.variable_slots,
            .constant_slots =
                form.constant_slots + 3 * Index(std::ranges::count_if(form.nodes, is_switch)),
            .shared = form.shared,
            .tables = form.tables};
  is_condition_ = find_conditions(form);
  constants_.resize(part.constant_slots * group.rows.size());
  std::vector<Node> nodes;
  const auto tape_of = [&](size_t first, size_t last) {
    part.nodes.assign(nodes.begin() + ptrdiff_t(first), nodes.begin() + ptrdiff_t(last));
    return codegen::make_tape(
        codegen::gradient_program(part, group.unknown_slots, codegen::SharedConstants::Inline),
        part);
  };
  std::vector<size_t> starts;  // Of the finished operands.
  for (const Node node : form.nodes) {
    starts.push_back(nodes.size());
    if (is_switch(node)) {
      const size_t a = starts.end()[-3], b = starts.end()[-2];
      const Index u = form.constant_slots + 3 * Index(operands_.size());
      operands_.push_back({tape_of(a, b), tape_of(b, nodes.size())});
      is_minimum_.push_back(node.op == Op::Min ? 1 : 0);
      nodes.insert(nodes.begin() + ptrdiff_t(b), {{Op::Constant, u}, {Op::Mul}});
      nodes.insert(nodes.end(),
                   {{Op::Constant, u + 1}, {Op::Mul}, {Op::Add}, {Op::Constant, u + 2}, {Op::Sub}});
    } else {
      nodes.push_back(node);
    }
    starts.resize(starts.size() - node.operands());
  }
  rows_ = tape_of(0, nodes.size());
}

void BlendedRows::blend(size_t number, Index instance, double u, double v, double c) {
  size_t cell = group.constants.size() + 3 * number * group.rows.size() + instance;
  for (const double value : {u, v, c})
    constants_[std::exchange(cell, cell + group.rows.size())] = value;
}

BlendedRows::Linear BlendedRows::evaluate(const codegen::Tape& tape, const Vector& point) const {
  const size_t count = group.rows.size();
  Linear result{Vector(count), Vector(count * (tape.outputs.size() - 2))};
  cpu::Machine& machine = cpu::thread_machine();
  machine.begin(tape);
  for (size_t first = 0; first < count; first += cpu::tile_size) {
    const int lanes = int(std::min<size_t>(cpu::tile_size, count - first));
    Index input = 0;
    for (size_t cell = first; cell < group.variables.size(); cell += count, ++input) {
      for (int k = 0; k < lanes; ++k) machine[input][k] = point[group.variables[cell + k]];
    }
    for (size_t cell = first; cell < constants_.size(); cell += count)
      std::copy_n(&constants_[cell], lanes, machine[input++]);
    while (input-- > 0) machine.pad(input, lanes);
    machine.run(tape, lanes);
    std::copy_n(machine[tape.outputs[0]], lanes, &result.values[first]);
    for (size_t k = 2; k < tape.outputs.size(); ++k)
      std::copy_n(machine[tape.outputs[k]], lanes, &result.slopes[(k - 2) * count + first]);
  }
  return result;
}

}  // namespace qrcuda::rescue
