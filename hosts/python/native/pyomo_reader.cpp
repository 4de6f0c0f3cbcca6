#include "hosts/python/native/pyomo_reader.hpp"

#include <fmt/core.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include <algorithm>
#include <map>

#include "core/support/error.hpp"
#include "hosts/python/native/functions.hpp"
#include "readers/nl/function_libraries.hpp"

namespace qrcuda::python {
namespace {

Op operator_named(std::string_view name) {
  using enum Op;
  // clang-format off
  static const std::map<std::string_view, Op> operators{
      {"negate", Neg}, {"multiply", Mul}, {"divide", Div}, {"power", Pow}, {"if", Select},
      {"==", Equal}, {"!=", NotEqual}, {"not", Not}, {"and", And}, {"or", Or}, {"min", Min},
      {"max", Max}, {"abs", Abs}, {"sqrt", Sqrt}, {"exp", Exp}, {"log", Log}, {"log10", Log10},
      {"sin", Sin}, {"cos", Cos}, {"tan", Tan}, {"asin", Asin}, {"acos", Acos}, {"atan", Atan},
      {"sinh", Sinh}, {"cosh", Cosh}, {"tanh", Tanh}, {"asinh", Asinh}, {"acosh", Acosh},
      {"atanh", Atanh}, {"floor", Floor}, {"ceil", Ceil}};
  // clang-format on
  const auto found = operators.find(name);
  if (found == operators.end()) throw InputError(fmt::format("the function {} is not known", name));
  return found->second;
}

Op comparison(nb::handle is_strict) { return nb::bool_(is_strict) ? Op::Less : Op::LessEqual; }

// From its name, and its library or a Python function and its gradient.
Calls::Function function_of(nb::handle source, const std::shared_ptr<Mailbox>& mailbox) {
  const auto name = nb::cast<std::string>(source[0]);
  if (!nb::isinstance<nb::str>(source[1]))
    return std::make_shared<PythonFunction>(name, source[1], source[2], mailbox)->output(0, 1);
  const auto library = nb::cast<std::string>(source[1]);
  Calls::Function function;
  try {
    function = nl::find_library_function(library, name);
  } catch (const std::runtime_error& error) {
    throw InputError(error.what());
  }
  if (!function) throw InputError(fmt::format("{} has no function {}", library, name));
  return function;
}

}  // namespace

Index PyomoReader::Register::number_of(nb::handle object) {
  const auto [entry, is_new] =
      numbers.try_emplace(object.ptr(), static_cast<Index>(objects.size()));
  if (is_new) objects.push_back(nb::borrow(object));
  return entry->second;
}

Index PyomoReader::read(nb::handle body, nb::handle bound) {
  Formula formula;
  append(body, formula);
  append(bound, formula);
  formula.push_back({Token::Kind::Operator, Op::Sub});
  algebra_.rows.push_back(std::move(formula));
  return static_cast<Index>(algebra_.rows.size()) - 1;
}

bool PyomoReader::forget_changed() {
  bool has_changed = false;
  for (size_t k = 0; k < named_values_.size(); ++k) {
    if (!named_values_[k].is_valid() || named_values_[k].is(nb::getattr(named_.objects[k], expr_)))
      continue;
    named_values_[k].reset();
    has_changed = true;
  }
  return has_changed;
}

Uses PyomoReader::uses_of(std::span<const Index> rows) {
  struct Visit {
    Index named;  // -1 for the row.
    size_t next = 0;
  };
  Uses uses;
  std::vector<bool> has_leaf;
  for (const Index row : rows) {
    for (std::vector<Visit> path{{-1}}; !path.empty();) {
      const Index named = path.back().named;
      const Formula& formula = named < 0 ? algebra_.rows.at(row) : named_formula(named);
      if (path.back().next == formula.size()) {
        if (named >= 0) uses.named.push_back(named);
        path.pop_back();
        continue;
      }
      const Token& token = formula[path.back().next++];
      if (token.kind == Token::Kind::Leaf) {
        has_leaf.resize(leaves_.objects.size());
        if (!has_leaf[token.index]) uses.leaves.push_back(token.index);
        has_leaf[token.index] = true;
      } else if (token.kind == Token::Kind::Named) {
        uses.named_counts.resize(named_.objects.size());
        if (uses.named_counts[token.index]++ == 0) {
          path.push_back({token.index});
        } else if (std::ranges::count(path, token.index, &Visit::named) > 0) {
          throw InputError(
              fmt::format("{} is defined by itself", nb::str(named_.objects[token.index]).c_str()));
        }
      }
    }
  }
  return uses;
}

const Formula& PyomoReader::named_formula(Index named) {
  if (!named_values_[named].is_valid()) {
    const nb::object value = nb::getattr(named_.objects[named], expr_);
    if (value.is_none())
      throw InputError(fmt::format("{} has no expression", nb::str(named_.objects[named]).c_str()));
    Formula formula;
    append(value, formula);
    algebra_.named[named] = std::move(formula);
    named_values_[named] = value;
  }
  return algebra_.named[named];
}

void PyomoReader::append(nb::handle root, Formula& formula) {
  tasks_.clear();
  tasks_.push_back({nb::borrow(root)});
  while (!tasks_.empty()) {
    const Task task = std::move(tasks_.back());
    tasks_.pop_back();
    task.node.is_valid() ? visit(task.node, formula) : formula.push_back(task.token);
  }
}

const PyomoReader::Meaning& PyomoReader::meaning_of(nb::handle node) {
  if (const auto known = meanings_.find(Py_TYPE(node.ptr())); known != meanings_.end())
    return known->second;
  using enum Class;
  static const std::map<std::string, Class> classes{
      {"number", Number},         {"constant", Constant}, {"leaf", Leaf}, {"named", Named},
      {"operator", Operator},     {"chain", Chain},       {"sum", Sum},   {"function", Function},
      {"inequality", Inequality}, {"range", Range},       {"call", Call}, {"lookup", Lookup}};
  const auto [kind, op] =
      nb::cast<std::pair<std::string, std::string>>(nodes_.attr("classify")(node));
  return meanings_[Py_TYPE(node.ptr())] = {classes.at(kind),
                                           op.empty() ? Op::Literal : operator_named(op),
                                           nb::borrow(node.type())};
}

void PyomoReader::visit(nb::handle node, Formula& formula) {
  const Meaning& meaning = meaning_of(node);
  switch (meaning.kind) {
    case Class::Number:
      return formula.push_back({.kind = Token::Kind::Number, .number = double(nb::float_(node))});
    case Class::Constant: return tasks_.push_back({node()});
    case Class::Leaf:
      return formula.push_back({.kind = Token::Kind::Leaf, .index = leaves_.number_of(node)});
    case Class::Named:
      formula.push_back({.kind = Token::Kind::Named, .index = named_.number_of(node)});
      named_values_.resize(named_.objects.size());
      return algebra_.named.resize(named_.objects.size());
    case Class::Range: return plan_range(node);
    case Class::Call: return plan_call(node);
    case Class::Lookup: return plan_lookup(node);
    default: return plan_operation(node, meaning);
  }
}

// Tasks are taken from the end, so they are planned in reverse.
void PyomoReader::plan_operation(nb::handle node, const Meaning& meaning) {
  const nb::tuple operands(nb::getattr(node, args_));
  const auto count = static_cast<Index>(operands.size());
  switch (meaning.kind) {
    case Class::Sum: tasks_.push_back({{}, {.kind = Token::Kind::Sum, .operands = count}}); break;
    case Class::Function: plan(operator_named(nb::str(node.attr("getname")()).c_str())); break;
    case Class::Inequality: plan(comparison(node.attr("strict"))); break;
    case Class::Chain:
      for (Index k = 1; k < count; ++k) plan(meaning.op);
      break;
    default: plan(meaning.op);
  }
  for (Index k = count; k-- > 0;) tasks_.push_back({operands[k]});
}

void PyomoReader::plan_range(nb::handle node) {
  const nb::tuple operands(nb::getattr(node, args_)), is_strict(nb::getattr(node, "strict"));
  plan(Op::And);
  for (const int side : {1, 0}) {
    plan(comparison(is_strict[side]));
    tasks_.push_back({operands[side + 1]});
    tasks_.push_back({operands[side]});
  }
}

void PyomoReader::plan_lookup(nb::handle node) {
  Table table{.first_knots = nb::cast<std::vector<double>>(node.attr("knots")),
              .values = nb::cast<std::vector<double>>(node.attr("values"))};
  if (const std::string fault = fault_of(table); !fault.empty()) throw InputError(fault);
  plan(Op::Table);
  tasks_.push_back({{}, {.kind = Token::Kind::Number}});
  tasks_.push_back({node.attr("input")});
  tasks_.push_back({{}, {.kind = Token::Kind::Table, .index = Index(algebra_.tables.size())}});
  algebra_.tables.push_back(std::move(table));
}

void PyomoReader::plan_call(nb::handle node) {
  const nb::object call = nodes_.attr("parts_of_call")(node);
  const auto arguments = nb::cast<nb::list>(call[1]);
  const Index function = functions_.number_of(call[0]);
  algebra_.functions.resize(functions_.objects.size());
  if (!algebra_.functions[function])
    algebra_.functions[function] = function_of(nodes_.attr("source_of")(call[0]), mailbox_);
  const auto count = static_cast<Index>(arguments.size());
  tasks_.push_back({{}, {.kind = Token::Kind::Call, .index = function, .operands = count}});
  for (Index k = 0; k < count; ++k) {
    if (!nb::isinstance<nb::str>(arguments[k])) continue;
    const auto text = static_cast<Index>(algebra_.texts.size());
    algebra_.texts.push_back(nb::cast<std::string>(arguments[k]));
    tasks_.push_back({{}, {.kind = Token::Kind::Text, .index = text, .operands = k}});
  }
  for (Index k = count; k-- > 0;) {
    if (!nb::isinstance<nb::str>(arguments[k])) tasks_.push_back({arguments[k]});
  }
}

}  // namespace qrcuda::python
