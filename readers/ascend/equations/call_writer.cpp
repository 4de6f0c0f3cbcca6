// The part of ResidualWriter that writes tables and imported functions.
#include <fmt/core.h>

#include "readers/ascend/equations/residual_writer.hpp"
#include "readers/ascend/parse/cures.hpp"
#include "readers/ascend/parse/expression_parser.hpp"

namespace qrcuda::ascend {
namespace {

constexpr std::string_view how_to_import =
    "name its library with --functions FILE, or pass functions= in Python";

std::string fault_of_unknown_call(const Type& model, Symbol name) {
  if (model.slot_of(name) >= 0) {
    return fmt::format(
        "{0} is no function; write {0}[...] for an element, or {0} * (...) for a "
        "product",
        *name);
  }
  const std::string fault = no_such_function(*name);
  if (!cure_of_function(*name).empty()) return fault;
  return fmt::format("{}{} To import a function, {}", fault, fault.ends_with('?') ? "" : ".",
                     how_to_import);
}

}  // namespace

Dimension ResidualWriter::write_lookup(const Expr& call) {
  const TableLookups::Found table = tables_.find(call);
  const std::span arguments = std::span(call.operands).last(table.inputs.size());
  residual_.constant(table.number);
  for (size_t k = 0; k < arguments.size(); ++k) {
    const Samples::Axis& axis = table.inputs[k].axis;
    const size_t first = residual_.nodes().size();
    const Dimension given = write(arguments[k]);
    if (!Units::agree(given, axis.dimension)) {
      throw Error(arguments[k].position,
                  fmt::format("this is {}, but {} in the table {} {}", spell_dimension(given),
                              axis.name, table.name,
                              axis.unit.text.empty()
                                  ? fmt::format("has no units; give them there, as in {} [{}]",
                                                axis.name, units_.as_written(given))
                                  : "is in {" + axis.unit.text + '}'));
    }
    Expression input;
    input.append(residual_, first, residual_.nodes().size());
    add_range(table.inputs[k], std::move(input), arguments[k].position);
  }
  residual_.look_up(static_cast<int>(arguments.size()));
  return table.dimension;
}

// In the table's own units, which are those that a message should have.
void ResidualWriter::add_range(const TableLookups::Input& input, Expression value,
                               Position position) {
  const Unit& unit = input.axis.unit;
  if (value.nodes().back().op == Op::Constant) {
    const double number = unit.from_si(value.constants().back());
    if (number >= input.lower && number <= input.upper) return;
    throw Error(position, fmt::format("{} cannot be {:.6g}", *input.description, number));
  }
  if (unit.factor != 1) {
    value.constant(unit.factor);
    value.apply(Op::Div);
  }
  if (unit.offset != 0) {
    value.constant(unit.offset);
    value.apply(Op::Sub);
  }
  ranges_.push_back({std::move(value), evaluator_.library.pool.symbol(*input.description + " in "),
                     true, input.lower, input.upper});
}

Dimension ResidualWriter::write_call(const Expr& call) {
  const Calls::Function function = functions_.find(call.called, 0, 1, call.position);
  if (!function)
    throw Error(call.position, fault_of_unknown_call(*evaluator_.model->type, call.called));
  add_call(function, arguments_of(call.operands), call.position);
  return any_dimension;
}

void ResidualWriter::write_black_box(const Statement& statement) {
  const Expr& call = statement.expressions[0];
  std::vector<Calls::Argument> arguments = arguments_of(call.operands);
  if (!statement.data.empty()) append_data(evaluator_, statement.data, arguments);
  std::vector<Residuals::Row> rows;
  for (const Name& output : statement.sources) {
    write_name(output, [&](Dimension) { rows.emplace_back().value.take(residual_, 0); });
  }
  if (rows.empty()) throw Error(call.position, "this black box has no outputs");
  const auto outputs = static_cast<Index>(rows.size());
  for (Index k = 0; k < outputs; ++k) {
    const Calls::Function function = functions_.find(call.called, k, outputs, call.position);
    if (!function) {
      throw Error(call.position, fmt::format("this black-box relation needs the function {}; {}",
                                             *call.called, how_to_import));
    }
    residual_ = std::move(rows[k].value);
    add_call(function, arguments, call.position);
    residual_.apply(Op::Sub);
    rows[k].value = std::exchange(residual_, {});
    if (outputs > 1)
      rows[k].prefix = evaluator_.library.pool.symbol(fmt::format("output {} of ", k + 1));
  }
  result_.rows = std::move(rows);
}

// A name that stands for several values gives as many arguments.
std::vector<Calls::Argument> ResidualWriter::arguments_of(std::span<const Expr> items) {
  std::vector<Calls::Argument> arguments;
  const size_t first = residual_.nodes().size();
  for (const Expr& item : items) {
    if (const Symbol text = evaluator_.symbol_in(item)) {
      arguments.emplace_back(*text);
      continue;
    }
    write_items({&item, 1}, [&](Dimension) {
      std::get<Expression>(arguments.emplace_back()).take(residual_, first);
    });
  }
  return arguments;
}

void ResidualWriter::add_call(Calls::Function function, std::vector<Calls::Argument> arguments,
                              Position position) {
  if (const std::string fault = Calls::fault_of(*function, arguments); !fault.empty())
    throw Error(position, fault);
  result_.calls.push_back({std::move(function), std::move(arguments)});
  residual_.variable(-static_cast<Index>(result_.calls.size()));
}

std::vector<Expression> bind_rows(const Residuals& residuals, std::span<const Index> numbers,
                                  Calls& calls) {
  std::vector<Index> results;
  const auto bound = [&](const Expression& expression) {
    Expression copy;
    for (Node node : expression.nodes()) {
      if (Index& v = node.argument; node.op == Op::Variable)
        v = v < 0 ? results[-1 - v] : numbers.empty() ? v : numbers[v];
      copy.copy(node, expression);
    }
    return copy;
  };
  for (Residuals::Call call : residuals.calls) {
    for (Calls::Argument& argument : call.arguments) {
      if (auto* number = std::get_if<Expression>(&argument)) *number = bound(*number);
    }
    results.push_back(calls.add(call.function, call.arguments));
  }
  std::vector<Expression> values;
  values.reserve(residuals.rows.size());
  for (const Residuals::Row& row : residuals.rows) values.push_back(bound(row.value));
  return values;
}

}  // namespace qrcuda::ascend
