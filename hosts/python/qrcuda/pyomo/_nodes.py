"""What Pyomo's expression classes mean, for the compiled reader, which asks once for each class."""

import math
from collections.abc import Callable
from functools import partial
from numbers import Real
from typing import Any

from pyomo.common.numeric_types import native_logical_types, native_numeric_types
from pyomo.core import expr
from pyomo.core.base.external import AMPLExternalFunction, PythonCallbackFunction
from pyomo.core.expr.numvalue import NonNumericValue

from qrcuda._errors import InputError
from qrcuda.pyomo._switches import Lookup

_OPERATIONS = [
    (expr.SumExpression, "sum", ""),
    (expr.ProductExpression, "operator", "multiply"),
    (expr.DivisionExpression, "operator", "divide"),
    (expr.PowExpression, "operator", "power"),
    (expr.NegationExpression, "operator", "negate"),
    (expr.UnaryFunctionExpression, "function", ""),
    (expr.Expr_ifExpression, "operator", "if"),
    (expr.numeric_expr.MinExpression, "chain", "min"),
    (expr.numeric_expr.MaxExpression, "chain", "max"),
    (expr.ExternalFunctionExpression, "call", ""),
    (expr.EqualityExpression, "operator", "=="),
    (expr.relational_expr.NotEqualExpression, "operator", "!="),
    (expr.InequalityExpression, "inequality", ""),
    (expr.RangedExpression, "range", ""),
    (expr.NotExpression, "operator", "not"),
    (expr.AndExpression, "chain", "and"),
    (expr.OrExpression, "chain", "or"),
    (Lookup, "lookup", ""),
]

# Balances the rounding and the truncation error of a central difference.
_RELATIVE_STEP = 6e-6


def classify(node: Any) -> tuple[str, str]:
    if isinstance(node, Real) or type(node) in native_numeric_types | native_logical_types:
        return "number", ""
    for base, kind, operation in _OPERATIONS:
        if isinstance(node, base):
            return kind, operation
    if hasattr(node, "is_numeric_type") and not node.is_indexed():
        if node.is_named_expression_type():
            return "named", ""
        if node.is_numeric_type() and (node.is_variable_type() or node.is_parameter_type()):
            return "leaf", ""
        if not node.is_expression_type() and not node.is_potentially_variable():
            return "constant", ""  # Units are among these.
    raise InputError(f"qrcuda cannot evaluate {node}, which is a {type(node).__name__}")


def parts_of_call(node: Any) -> tuple[Any, list[Any]]:
    """The function, and its arguments with texts as plain strings."""
    function = node._fcn
    arguments = node.args[:-1] if isinstance(function, PythonCallbackFunction) else node.args
    return function, [a.value if isinstance(a, NonNumericValue) else a for a in arguments]


def source_of(function: Any) -> tuple[str, str | Callable[..., tuple[float, list[float]]]]:
    """Its name, and its library or else a way to evaluate it."""
    if isinstance(function, AMPLExternalFunction):
        return function._function, function._library
    return function.name, partial(_evaluate, function)


def _evaluate(function: Any, arguments: list[Any], wants_slopes: bool) -> tuple[float, list[float]]:
    def value_at(point: list[Any]) -> float:
        return float(function.evaluate([*point, function._fcn_id]))

    if not wants_slopes:
        return value_at(arguments), []
    numbers = [k for k, argument in enumerate(arguments) if not isinstance(argument, str)]
    if function._grad is None and function._fgh is None:
        return value_at(arguments), [_difference(value_at, arguments, k) for k in numbers]
    value, gradient, _ = function.evaluate_fgh([*arguments, function._fcn_id], fgh=1)
    return float(value), [float(gradient[k]) for k in numbers]


def _difference(value_at: Callable[[list[Any]], float], point: list[Any], k: int) -> float:
    """Central, or one-sided at the edge of the function's domain, where a bound often lies."""
    step = _RELATIVE_STEP * (abs(point[k]) or 1)

    def beside(offset: float) -> float:
        try:
            return value_at([*point[:k], point[k] + offset, *point[k + 1 :]])
        except Exception:  # The caller has evaluated the point itself, so this is the edge.
            return math.nan

    above, below = beside(step), beside(-step)
    if math.isfinite(above) and math.isfinite(below):
        return (above - below) / (2 * step)
    return (above - value_at(point) if math.isfinite(above) else value_at(point) - below) / step
