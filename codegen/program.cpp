#include "codegen/program.hpp"

#include "codegen/derivative.hpp"
#include "codegen/inverse.hpp"
#include "codegen/program_builder.hpp"

namespace qrcuda::codegen {

Program pruned(std::span<const Instruction> code, std::vector<Value> outputs) {
  Flags needed(code.size(), 0);
  for (const Value output : outputs) needed[output] = 1;
  for (size_t value = code.size(); value-- > 0;) {
    for (const Value input : code[value].operands()) needed[input] |= needed[value];
  }
  Program program;
  std::vector<Value> renumbered(code.size(), 0);
  for (size_t value = 0; value < code.size(); ++value) {
    if (needed[value] == 0) continue;
    renumbered[value] = static_cast<Value>(program.code.size());
    program.code.push_back(code[value]);
    for (Value& input : program.code.back().inputs) input = renumbered[input];
  }
  for (Value& output : outputs) output = renumbered[output];
  program.outputs = std::move(outputs);
  return program;
}

Program residual_program(const Form& form, SharedConstants shared) {
  ProgramBuilder builder;
  const Value residual = builder.add_form(form, shared);
  return builder.finish({residual});
}

Program gradient_program(const Form& form, const Flags& wanted_slots, SharedConstants shared) {
  ProgramBuilder builder;
  const Value residual = builder.add_form(form, shared);
  std::vector<Value> outputs{residual, add_size(builder, residual)};
  for (const Value slope : add_gradient(builder, residual, wanted_slots)) outputs.push_back(slope);
  return builder.finish(std::move(outputs));
}

std::optional<Program> direct_program(const Form& form, Index slot) {
  constexpr SharedConstants shared = SharedConstants::Inline;
  Flags marked(form.variable_slots, 0);
  marked[slot] = 1;
  ProgramBuilder builder;
  const Value residual = builder.add_form(form, shared);
  std::optional<Value> root = add_inverse(builder, residual, marked);
  if (!root) {
    const Value slope = add_gradient(builder, residual, marked).front();
    if (builder.dependents(marked, slope)[slope] != 0) return std::nullopt;
    // From the value at 0, not at the start: a tiny root would drown in the start's rounding.
    const Value at_zero = builder.add_form(form, shared, slot, builder.literal(0));
    root = builder.neg(builder.div(at_zero, slope));
  }
  return builder.finish({*root});
}

}  // namespace qrcuda::codegen
