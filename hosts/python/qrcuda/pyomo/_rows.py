"""Keeps what has been read of each constraint, for as long as its expression stays the same."""

import math
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

from pyomo.core import is_constant, value
from pyomo.core.base.block import BlockData
from pyomo.core.expr import EqualityExpression

from qrcuda._core import PyomoReader
from qrcuda._errors import InputError
from qrcuda.pyomo import _nodes, _switches
from qrcuda.pyomo._switches import AT_LEAST, AT_MOST


class Row(NamedTuple):
    """A body less its bound. `number` is the reader's."""

    number: int
    component: Any
    limits: tuple[float, float] | None = None  # Those of an inequality.


class _Sides(NamedTuple):
    """Which bounds an inequality has. Parameters can change that."""

    has_lower: bool
    has_upper: bool
    meet: bool


class _Entry(NamedTuple):
    component: Any  # Keeps its identity from being used again.
    expression: Any
    sides: _Sides | None
    rows: tuple[Row, ...]


def _sides_of(constraint: Any, may_be_finite: Callable[[Any], bool]) -> _Sides:
    lower, _, upper = constraint.to_bounded_expression()
    low = -math.inf if lower is None else value(lower)
    high = math.inf if upper is None else value(upper)
    has_lower = low != -math.inf or may_be_finite(lower)
    return _Sides(has_lower, high != math.inf or may_be_finite(upper), low == high)


def _is_same(lower: Any, upper: Any) -> bool:
    """Whether two bounds that meet will always do so."""
    return lower is upper or (is_constant(lower) and is_constant(upper))


def _expression_of(constraint: Any) -> Any:
    """A row of a `MatrixConstraint` has none, and can change unseen; so it is read each time."""
    try:
        expression = constraint.expr
    except AttributeError:
        is_block = isinstance(constraint, BlockData)
        expression = _switches.definition_of(constraint) if is_block else None
    return object() if expression is None else expression


def is_in_a_model(component: Any) -> bool:
    return component.parent_component() is not None and component.parent_block() is not None


class Rows:
    def __init__(self) -> None:
        self.reader = PyomoReader(_nodes)
        #: Goes up when a named expression has changed, which outdates the systems made before.
        self.edition = 0
        self._count = self._counted = 0
        self._entries: dict[int, _Entry] = {}

    def notice_changes(self) -> None:
        self.edition += self.reader.forget_changed()

    def is_mostly_outdated(self) -> bool:
        """The reader forgets no row. This looks only when their number has doubled."""
        if self._count < 2 * self._counted + 100:
            return False
        current = sum(len(e.rows) for e in self._entries.values() if is_in_a_model(e.component))
        if self._count > 2 * current:
            return True
        self._counted = self._count
        return False

    def is_current(self, row: Row) -> bool:
        entry = self._entries[id(row.component)]
        return is_in_a_model(row.component) and any(own is row for own in entry.rows)

    def of_constraints(
        self, constraints: Iterable[Any], may_be_finite: Callable[[Any], bool] = lambda bound: False
    ) -> list[Row]:
        """A bound that is now infinite is read only if it `may_be_finite` later."""
        rows: list[Row] = []
        entries = self._entries
        for constraint in constraints:
            expression = _expression_of(constraint)
            is_plain = type(expression) is EqualityExpression or isinstance(constraint, BlockData)
            sides = None if is_plain else _sides_of(constraint, may_be_finite)
            entry = entries.get(id(constraint))
            if entry is None or entry.expression is not expression or entry.sides != sides:
                entry = _Entry(constraint, expression, sides, self._read(constraint, sides))
                entries[id(constraint)] = entry
            rows += entry.rows
        return rows

    def of_objective(self, objective: Any) -> Row:
        entry = self._entries.get(id(objective))
        if entry is None:  # It is a named expression, so the reader sees when it changes.
            entry = _Entry(objective, None, None, (self._row(objective, objective, 0),))
            self._entries[id(objective)] = entry
        return entry.rows[0]

    def _read(self, constraint: Any, sides: _Sides | None) -> tuple[Row, ...]:
        if isinstance(constraint, BlockData):
            try:
                parts = _switches.parts_of(constraint)
            except InputError as error:
                raise InputError(f"{constraint.name}: {error}") from None
            return tuple(self._row(constraint, *part) for part in parts)
        lower, body, upper = constraint.to_bounded_expression()
        if sides is None or (sides.meet and _is_same(lower, upper)):
            return (self._row(constraint, body, lower),)
        rows = []
        if sides.has_lower:
            rows.append(self._row(constraint, body, lower, None if sides.meet else AT_LEAST))
        if sides.has_upper:
            rows.append(self._row(constraint, body, upper, AT_MOST))
        return tuple(rows)

    def _row(
        self, component: Any, body: Any, bound: Any, limits: tuple[float, float] | None = None
    ) -> Row:
        try:
            number = self.reader.read(body, bound)
        except InputError as error:
            raise InputError(f"{component.name}: {error}") from None
        self._count += 1
        return Row(number, component, limits)
