"""Pyomo's `Complementarity` and `Piecewise` as exact rows, in place of their transformations."""

import math
from typing import Any, NamedTuple

from pyomo.core import expr, value
from pyomo.core.base.piecewise import Bound, PiecewiseData
from pyomo.core.expr.numeric_expr import MaxExpression, MinExpression

from qrcuda._errors import InputError

AT_LEAST, AT_MOST = (0, math.inf), (-math.inf, 0)

#: A body, what to subtract from it, and the limits of the difference; None for an equation.
Parts = tuple[Any, Any, tuple[float, float] | None]


class Lookup(NamedTuple):
    """A linear table's value."""

    input: Any
    knots: list[float]
    values: list[float]


def is_condition(ctype: type) -> bool:
    """By name, as importing `pyomo.mpec` would cost every model that has none."""
    return ctype.__name__ == "Complementarity" and ctype.__module__.startswith("pyomo.mpec")


def definition_of(block: Any) -> Any:
    """What is replaced when the block is given another meaning."""
    return block._range_pts if isinstance(block, PiecewiseData) else block._args


def parts_of(block: Any) -> list[Parts]:
    return _piecewise(block) if isinstance(block, PiecewiseData) else [_condition(*block._args)]


def _piecewise(block: Any) -> list[Parts]:
    x, y = block.referenced_variables()
    knots, values = ([float(value(p)) for p in ps] for ps in (block._domain_pts, block._range_pts))
    points = list(dict.fromkeys(zip(knots, values, strict=True)))
    knots, values = [p[0] for p in points], [p[1] for p in points]
    if steps := [a for a, b in zip(knots, knots[1:], strict=False) if a == b]:
        raise InputError(
            f"it has a step at {steps[0]:g}, so it is no function. Give the step a width, or "
            "write it as a Complementarity"
        )
    limits = {Bound.Equal: None, Bound.Lower: AT_LEAST, Bound.Upper: AT_MOST}[block._bound_type]
    return [(y, Lookup(x, knots, values), limits), (x, 0, (knots[0], knots[-1]))]


def _condition(first: Any, second: Any) -> Parts:
    for one, other in (first, second), (second, first):
        if isinstance(one, expr.EqualityExpression):
            return one.args[0], one.args[1], None
        is_free = not isinstance(other, expr.RelationalExpression | bool)
        if isinstance(one, expr.RangedExpression) and is_free:
            lower, x, upper = one.args
            return _between(lower, x, upper, other), 0, None
    if not all(isinstance(side, expr.InequalityExpression) for side in (first, second)):
        raise InputError(
            "a condition needs two inequalities, or a range and an expression, or an equation"
        )
    return MinExpression(tuple(side.args[1] - side.args[0] for side in (first, second))), 0, None


def _between(lower: Any, x: Any, upper: Any, f: Any) -> Any:
    """0 where f is 0, or x is at `lower` with f positive, or at `upper` with f negative."""
    if upper is not None and value(upper) != math.inf:
        f = MaxExpression((x - upper, f))
    return f if lower is None or value(lower) == -math.inf else MinExpression((x - lower, f))
