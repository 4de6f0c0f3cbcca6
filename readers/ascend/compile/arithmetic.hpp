#pragma once

#include "readers/ascend/parse/types.hpp"

// The operators of methods and constant expressions, where integers stay integers and dimensions
// are checked. Operands must be defined. All throw Error at `position`.
namespace qrcuda::ascend {

// Of a number that is used as a real. It refuses the 0 that 1/2 gives.
double real_of(Value value, Position position);

Value apply_binary(Pool& pool, Operator op, Value a, Value b, Position position);
Value apply_unary(Pool& pool, const Expr& operation, Value a);

// The dimension of a function's result; empty if it does not take such an operand.
std::optional<Dimension> dimension_of_function(Units& units, Op function, Dimension operand);

// `value`, made fit to replace `old` in a slot that holds `kind`.
Value converted(Pool& pool, Value value, Value::Kind kind, Value old, Position position);
// The same for a constant of this type.
Value converted_constant(Pool& pool, Value value, const Type& type, Value old, Position position);

}  // namespace qrcuda::ascend
