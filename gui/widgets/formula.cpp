#include "gui/widgets/formula.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace qrcuda::gui {
namespace {

constexpr size_t most_letters = 1500;
constexpr int deepest_intermediate = 2;

enum class Binding { Comparison, Sum, Product, Power, Atom };

struct Phrase {
  std::string text;
  Binding binding = Binding::Atom;

  std::string within(Binding least) const { return binding < least ? '(' + text + ')' : text; }
};

Phrase number_phrase(double value) {
  return {fmt::format("{:.6g}", value), value < 0 ? Binding::Sum : Binding::Atom};
}

Phrase joined(const Phrase& left, std::string_view sign, const Phrase& right, Binding binding,
              Binding on_right) {
  return {fmt::format("{} {} {}", left.within(binding), sign, right.within(on_right)), binding};
}

Phrase call(std::string_view function, std::span<const Phrase> arguments) {
  std::vector<std::string_view> texts;
  for (const Phrase& argument : arguments) texts.push_back(argument.text);
  return {fmt::format("{}({})", function, fmt::join(texts, ", "))};
}

Phrase combine(Node node, std::span<const Phrase> x) {
  const std::string_view name = name_of(node.op);
  switch (node.op) {
    case Op::Neg: return {'-' + x[0].within(Binding::Product), Binding::Sum};
    case Op::Sub: return joined(x[0], name, x[1], Binding::Sum, Binding::Product);
    case Op::Mul: return joined(x[0], name, x[1], Binding::Product, Binding::Product);
    case Op::Div: return joined(x[0], name, x[1], Binding::Product, Binding::Power);
    case Op::Pow:
    case Op::PowInt: {
      const Phrase exponent = node.op == Op::Pow ? x[1] : number_phrase(node.argument);
      return {x[0].within(Binding::Atom) + '^' + exponent.within(Binding::Atom), Binding::Power};
    }
    case Op::Add:
    case Op::Sum: {
      Phrase sum = x[0];
      for (Phrase term : x.subspan(1)) {
        const bool subtracts = term.binding == Binding::Sum && term.text.starts_with('-');
        term.text.erase(0, subtracts ? 1 : 0);
        sum = joined(sum, subtracts ? "-" : "+", term, Binding::Sum, Binding::Sum);
      }
      return sum;
    }
    default:
      return node.op >= Op::Less && node.op <= Op::Or
                 ? joined(x[0], name, x[1], Binding::Comparison, Binding::Sum)
                 : call(name, x);
  }
}

class Writer {
 public:
  Writer(const System& system, FunctionRef<std::string(Index)> names)
      : system_(system), names_(names) {}

  // The operands of the row's last node if that subtracts, and otherwise the whole and 0.
  std::pair<Phrase, Phrase> sides(Index row, int depth) const {
    const auto [number, instance] = system_.rows[row];
    const Form& form = system_.forms[number];
    std::vector<Phrase> stack;
    for (const Index v : form.callback ? form.variables_of(instance) : std::span<const Index>{}) {
      if (!system_.is_definition(row) || v != system_.defined_by(row))
        stack.push_back(variable(v, depth));
    }
    if (form.callback) return {{"0"}, call("external", stack)};
    for (const Node& node : form.nodes) {
      if (&node == &form.nodes.back() && node.op == Op::Sub) return {stack[0], stack[1]};
      const size_t first = stack.size() - node.operands();
      Phrase phrase = node.operands() > 0 ? combine(node, std::span(stack).subspan(first))
                                          : leaf(node, row, depth);
      if (phrase.text.size() > most_letters) phrase.text = "...";
      stack.resize(first);
      stack.push_back(std::move(phrase));
    }
    return {stack[0], {"0"}};
  }

 private:
  Phrase leaf(Node node, Index row, int depth) const {
    const auto [number, instance] = system_.rows[row];
    const Form& form = system_.forms[number];
    switch (node.op) {
      case Op::Constant: return number_phrase(form.constants_of(instance)[node.argument]);
      case Op::Shared: return number_phrase(form.shared[node.argument]);
      case Op::Literal: return number_phrase(node.argument);
      default:
        if (system_.is_definition(row) && node.argument == 0) return {};
        return variable(form.variables_of(instance)[node.argument], depth);
    }
  }

  Phrase variable(Index v, int depth) const {
    if (!system_.is_intermediate(v)) return {names_(v)};
    return depth < deepest_intermediate ? sides(system_.definition_of(v), depth + 1).second
                                        : Phrase{"..."};
  }

  const System& system_;
  FunctionRef<std::string(Index)> names_;
};

}  // namespace

std::string formula(const System& system, Index equation,
                    FunctionRef<std::string(Index)> name_of_variable) {
  const auto [left, right] = Writer(system, name_of_variable).sides(equation, 0);
  const auto range = std::ranges::find(system.inequalities, equation, &Inequality::equation);
  if (range == system.inequalities.end()) return fmt::format("{} = {}", left.text, right.text);
  const Phrase middle = right.text == "0" ? left : combine({Op::Sub}, std::array{left, right});
  return fmt::format("{:.6g} <= {} <= {:.6g}", range->lower, middle.text, range->upper);
}

}  // namespace qrcuda::gui
