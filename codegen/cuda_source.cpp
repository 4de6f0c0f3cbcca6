#include "codegen/cuda_source.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>

#include "codegen/register_pressure.hpp"

namespace qrcuda::codegen {
namespace {

constexpr std::string_view layout =
#include "device_layout.hpp.inc"
    ;
constexpr std::string_view lane =
#include "device_lane.cuh.inc"
    ;
constexpr std::string_view operators =
#include "device_operators.cuh.inc"
    ;
constexpr std::string_view interpolation =
#include "interpolation.hpp.inc"
    ;

std::string literal_text(double value) {
  if (!std::isfinite(value)) {
    return fmt::format("__longlong_as_double({}LL)", std::bit_cast<std::int64_t>(value));
  }
  std::string text = fmt::format("{}", value);
  if (text.find_first_of(".e") == std::string::npos) text += ".0";
  return std::signbit(value) ? '(' + text + ')' : text;
}

std::string name_in_source(const Program& program, Value value) {
  const Instruction& instruction = program.code[value];
  switch (instruction.op) {
    case Op::Literal: return literal_text(instruction.number);
    case Op::Variable: return fmt::format("x{}", instruction.slot());
    case Op::Constant: return fmt::format("c{}", instruction.slot());
    case Op::Shared: return fmt::format("s{}", instruction.slot());
    default: return fmt::format("t{}", value);
  }
}

// A format for the operands' names {0} to {2}, the operator's name {3} and the number {4}.
std::string_view spelling(Op op) {
  switch (op) {
    case Op::Variable:
    case Op::Constant:
    case Op::Shared: return "lane.{3}({4})";
    case Op::Neg: return "-{0}";
    case Op::Hold: return "{0}";
    case Op::Not: return "choose({0}, 0.0, 1.0)";
    case Op::PowInt: return "power<{4}>({0})";
    case Op::Add:
    case Op::Sub:
    case Op::Mul: return "{0} {3} {1}";
    case Op::Div: return "quotient({0}, {1})";
    case Op::Exp:
    case Op::Log: return "call_{3}({0})";
    case Op::Pow: return "call_pow({0}, {1})";
    case Op::Atan2: return "{3}({0}, {1})";
    case Op::Min: return "smaller({0}, {1})";
    case Op::Max: return "larger({0}, {1})";
    case Op::And: return "both({0}, {1})";
    case Op::Or: return "either({0}, {1})";
    case Op::Select: return "choose({0}, {1}, {2})";
    case Op::Table: return "qrcuda::interpolation::look_up(lane.group.tables, {0}, {1}, {2}, {4})";
    default: return operand_count(op) == 1 ? "{3}({0})" : "truth({0} {3} {1}, {0}, {1})";
  }
}

std::string store(size_t output, std::string_view value) {
  if (output >= 2) return fmt::format("  lane.set_derivative({}, {});\n", output - 2, value);
  return fmt::format("  lane.set_{}({});\n", output == 0 ? "residual" : "size", value);
}

void write_kernel(std::string& text, std::string_view name, std::string_view part,
                  std::span<const DeviceForm> forms) {
  // Unless one block per multiprocessor is said to be enough, the compiler spills to fit more.
  const bool is_light = std::ranges::all_of(
      forms, [](const DeviceForm& form) { return form.most_alive <= most_alive_if_light; });
  const auto out = std::back_inserter(text);
  fmt::format_to(out,
                 "\nextern \"C\" __global__ void __launch_bounds__(qrcuda::device::tile_size{})\n"
                 "    {}(const Pass pass) {{\n"
                 "  const Lane lane(pass);\n"
                 "  if (!lane.has_work()) return;\n"
                 "  switch (lane.group.function) {{\n",
                 is_light ? "" : ", 1", name);
  for (size_t k = 0; k < forms.size(); ++k) {
    fmt::format_to(out, "    case {0}: form_{0}_{1}(lane); break;\n", k, part);
  }
  text += "  }\n}\n";
}

}  // namespace

std::string_view operator_helpers() { return operators; }

std::string lane_source() { return fmt::format("{}\n{}", layout, lane); }

std::string device_body(const Program& program) {
  std::string text;
  const auto out = std::back_inserter(text);
  const auto named = [&](Value value) { return name_in_source(program, value); };
  for (const Value value : order_for_registers(program).values) {
    const Instruction& instruction = program.code[value];
    const auto [a, b, c] = instruction.inputs;
    if (instruction.op != Op::Literal) {
      fmt::format_to(out, "  const double {} = {};\n", named(value),
                     fmt::format(fmt::runtime(spelling(instruction.op)), named(a), named(b),
                                 named(c), name_of(instruction.op), instruction.slot()));
    }
    for (size_t k = 0; k < program.outputs.size(); ++k) {
      if (program.outputs[k] == value) text += store(k, named(value));
    }
  }
  return text;
}

DeviceForm::DeviceForm(const Form& form) : has_tables(form.tables != nullptr) {
  const Program value = residual_program(form, SharedConstants::Load);
  const Program slopes =
      gradient_program(form, Flags(form.variable_slots, 1), SharedConstants::Load);
  residual = device_body(value);
  gradient = device_body(slopes);
  most_alive = order_for_registers(slopes).most_alive;
  instructions = static_cast<int>(value.code.size() + slopes.code.size());
}

std::string cuda_source(std::span<const DeviceForm> forms) {
  std::string text = fmt::format(
      "// Generated by qrcuda " QRCUDA_VERSION
      ". In each form, x are variables, c are constants of the\n"
      "// instance, s are constants that all instances share, and t are temporaries.\n\n{}\n{}",
      lane_source(), operators);
  if (std::ranges::any_of(forms, &DeviceForm::has_tables)) text += interpolation;
  for (size_t k = 0; k < forms.size(); ++k) {
    text += '\n';
    // Quoted and escaped, since a remark may hold any of the user's text.
    if (!forms[k].remark.empty()) text += fmt::format("// {:?}\n", forms[k].remark);
    text += fmt::format(
        "__device__ inline void form_{0}_residual(const Lane& lane) {{\n{1}}}\n\n"
        "__device__ inline void form_{0}_gradient(const Lane& lane) {{\n{2}}}\n",
        k, forms[k].residual, forms[k].gradient);
  }
  write_kernel(text, residual_kernel, "residual", forms);
  write_kernel(text, gradient_kernel, "gradient", forms);
  return text;
}

}  // namespace qrcuda::codegen
