#include "core/system/operator.hpp"

#include <array>

namespace qrcuda {

std::string_view name_of(Op op) {
  // clang-format off
  static constexpr auto names = std::to_array<std::string_view>({
      "variable", "constant", "shared", "literal",
      "-", "fabs", "sqrt", "cbrt", "exp", "log", "log10", "lnm", "sin", "cos", "tan", "asin", "acos",
      "atan", "sinh", "cosh", "tanh", "asinh", "acosh", "atanh", "erf", "floor", "ceil", "hold",
      "not", "pow",
      "+", "-", "*", "/", "pow", "atan2", "min", "max", "<", "<=", ">", ">=", "==", "!=", "and", "or",
      "if", "sum", "table"});
  // clang-format on
  static_assert(names.size() == static_cast<size_t>(Op::Table) + 1);
  return names[static_cast<size_t>(op)];
}

}  // namespace qrcuda
