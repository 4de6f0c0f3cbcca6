#include "readers/ascend/equations/residual_writer.hpp"

#include <fmt/core.h>

#include "readers/ascend/compile/arithmetic.hpp"

namespace qrcuda::ascend {
namespace {

[[noreturn]] void fail_not_real(Position position) {
  throw Error(position, "this has no real value, so it cannot be part of an equation");
}

}  // namespace

ResidualWriter::ResidualWriter(Evaluator& evaluator, SystemBuilder& builder,
                               FunctionLookup functions)
    : evaluator_(evaluator),
      units_(evaluator.library.pool.units),
      tables_(evaluator, builder),
      functions_(std::move(functions)) {}

const Residuals& ResidualWriter::write_statement(const Statement& statement, Numbering numbering) {
  const Expr& relation = statement.expressions[0];
  if (statement.kind == Statement::Kind::Objective) return write_formula(relation, numbering);
  begin(numbering);
  if (statement.kind == Statement::Kind::BlackBox) {
    write_black_box(statement);
    return result_;
  }
  const Dimension left = write(relation.operands[0]);
  combine(Operator::Minus, left, write(relation.operands[1]));
  residual_.apply(Op::Sub);
  return finish();
}

const Residuals& ResidualWriter::write_formula(const Expr& expr, Numbering numbering) {
  begin(numbering);
  result_.dimension = write(expr);
  return finish();
}

void ResidualWriter::begin(const Numbering& numbering) {
  numbering_ = &numbering;
  residual_.clear();
  ranges_.clear();
  result_.calls.clear();
  result_.dimension_fault.clear();
}

// By a swap, so that a mesh's many equations need no memory of their own.
const Residuals& ResidualWriter::finish() {
  result_.rows.resize(1);
  result_.rows[0].prefix = nullptr;
  std::swap(result_.rows[0].value, residual_);
  std::ranges::move(ranges_, std::back_inserter(result_.rows));
  return result_;
}

Dimension ResidualWriter::write(const Expr& expr) {
  if (expr.kind == Expr::Kind::Chain) return write_chain(expr);
  if (expr.kind == Expr::Kind::Unary) return write_unary(expr);
  if (expr.kind == Expr::Kind::Aggregate && expr.op <= Operator::Maximum)
    return write_aggregate(expr);
  if (expr.kind == Expr::Kind::Call)
    return expr.op == Operator::Function ? write_call(expr) : write_lookup(expr);
  if (expr.kind != Expr::Kind::Reference)
    return write_constant(evaluator_.value(expr), expr.position);
  Dimension result = any_dimension;
  int count = 0;
  write_reference(expr, [&](Dimension dimension) {
    result = dimension;
    ++count;
  });
  if (count == 1) return result;
  throw Error(expr.position,
              fmt::format("{} stands for {} values; is a SUM missing?", spell(expr.name), count));
}

Dimension ResidualWriter::write_chain(const Expr& expr) {
  constexpr std::array<Op, 5> operations{Op::Add, Op::Sub, Op::Mul, Op::Div, Op::Pow};
  Dimension result = write(expr.operands[0]);
  for (const Expr& operand : std::span(expr.operands).subspan(1)) {
    if (operand.joiner > Operator::Power) fail_not_real(expr.position);
    const Dimension next = write(operand);
    result = combine(operand.joiner, result, next);
    residual_.apply(operations[static_cast<size_t>(operand.joiner)]);
  }
  return result;
}

Dimension ResidualWriter::write_unary(const Expr& expr) {
  if (expr.op == Operator::Not) fail_not_real(expr.position);
  const Dimension operand = write(expr.operands[0]);
  if (expr.op == Operator::Minus) {
    residual_.apply(Op::Neg);
    return operand;
  }
  if (expr.op != Operator::Function) {
    residual_.constant(expr.op == Operator::Square ? 2 : 3);
    const Dimension result = combine(Operator::Power, operand, dimensionless);
    residual_.apply(Op::Pow);
    return result;
  }
  residual_.apply(expr.function);
  const std::optional<Dimension> result = dimension_of_function(units_, expr.function, operand);
  if (!result) {
    note_fault(
        fmt::format("{} is applied to {}", name_of(expr.function), spell_dimension(operand)));
  }
  return result.value_or(any_dimension);
}

Dimension ResidualWriter::write_aggregate(const Expr& expr) {
  const bool is_sum = expr.op == Operator::Sum, is_product = expr.op == Operator::Product;
  const Op fold = is_product ? Op::Mul : expr.op == Operator::Minimum ? Op::Min : Op::Max;
  Dimension result = is_product ? dimensionless : any_dimension;
  Index terms = 0;
  write_items(expr.operands, [&](Dimension dimension) {
    result = combine(is_product ? Operator::Times : Operator::Plus, result, dimension);
    if (++terms > 1 && !is_sum) residual_.apply(fold);
  });
  if (is_sum) residual_.sum(terms);
  if (is_sum || terms > 0) return result;
  return write_constant(is_product ? Value::of_integer(1) : evaluator_.value(expr), expr.position);
}

void ResidualWriter::write_items(std::span<const Expr> items,
                                 FunctionRef<void(Dimension)> on_term) {
  const bool is_complete = evaluator_.each_item(items, [&](const Expr& item) {
    if (item.kind == Expr::Kind::Range) {
      return evaluator_.each_value(
          item, [&](Value value) { on_term(write_constant(value, item.position)); });
    }
    item.kind == Expr::Kind::Reference ? write_reference(item, on_term) : on_term(write(item));
    return true;
  });
  if (!is_complete) evaluator_.fail_blocked();
}

Dimension ResidualWriter::write_constant(Value value, Position position) {
  if (!value.is_number()) fail_not_real(position);
  residual_.constant(value.number());
  return value.number() == 0 ? any_dimension : value.dimension;
}

void ResidualWriter::write_reference(const Expr& expr, FunctionRef<void(Dimension)> on_term) {
  if (evaluator_.binding(expr.name[0].id) == nullptr) return write_name(expr.name, on_term);
  on_term(write_constant(evaluator_.value(expr), expr.position));
}

void ResidualWriter::write_name(const Name& name, FunctionRef<void(Dimension)> on_term) {
  const Position position = name[0].position;
  Evaluator::Path path;
  const auto write_term = [&](Ref ref) {
    Instance& instance = *ref.instance;
    if (instance.kind == Instance::Kind::Constant) {
      if (!ref.value().is_defined())
        throw Error(position, spell(name) + " has no value; a constant gets one with :==");
      return on_term(write_constant(ref.value(), position));
    }
    if (instance.kind != Instance::Kind::Atom || ref.slot > 0 ||
        instance.type->slot_kinds[0] != Value::Kind::Real) {
      throw Error(position,
                  spell(name) + (instance.kind == Instance::Kind::Array
                                     ? " needs a subscript"
                                     : " is neither a real variable nor a constant number"));
    }
    residual_.variable((*numbering_)(instance, path));
    on_term(ref.value().dimension);
  };
  if (!evaluator_.visit(name, write_term, &path)) evaluator_.fail_blocked();
}

// For a power, the exponent has just been written.
Dimension ResidualWriter::combine(Operator op, Dimension a, Dimension b) {
  if (op == Operator::Times || op == Operator::Divide) {
    return units_.product(a, b, op == Operator::Times ? 1 : -1);
  }
  if (op == Operator::Power) {
    if (!Units::agree(b, dimensionless)) note_fault("an exponent is " + spell_dimension(b));
    const bool is_constant = residual_.nodes().back().op == Op::Constant;
    return units_.power(a, is_constant ? residual_.constants().back() : not_a_number)
        .value_or(any_dimension);
  }
  if (!Units::agree(a, b)) {
    note_fault(
        fmt::format("one term is {} and another {}", spell_dimension(a), spell_dimension(b)));
  }
  return a == any_dimension ? b : a;
}

void ResidualWriter::note_fault(const std::string& fault) {
  if (result_.dimension_fault.empty()) result_.dimension_fault = fault;
}

std::string ResidualWriter::spell_dimension(Dimension dimension) const {
  return dimension == dimensionless ? "a plain number" : '{' + units_.as_written(dimension) + '}';
}

}  // namespace qrcuda::ascend
