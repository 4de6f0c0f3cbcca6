"""What Pyomo's expression classes mean, for the compiled reader, which asks once for each class."""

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


def source_of(function: Any) -> tuple[Any, ...]:
    """Its name, and its library or else ways to evaluate it and its slopes."""
    if isinstance(function, AMPLExternalFunction):
        return function._function, function._library
    has_slopes = function._grad is not None or function._fgh is not None
    slopes = partial(_slopes, function) if has_slopes else None
    return function.name, partial(_value, function), slopes


def _value(function: Any, *arguments: Any) -> float:
    return float(function.evaluate([*arguments, function._fcn_id]))


def _slopes(function: Any, *arguments: Any) -> list[float]:
    gradient = function.evaluate_fgh([*arguments, function._fcn_id], fgh=1)[1]
    return [float(gradient[k]) for k, given in enumerate(arguments) if not isinstance(given, str)]
