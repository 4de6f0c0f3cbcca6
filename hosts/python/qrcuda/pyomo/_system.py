"""Rows of a Pyomo model as a system that is open in the solver."""

import math
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

from qrcuda._core import PyomoReader
from qrcuda._errors import InputError
from qrcuda.pyomo._contents import Contents
from qrcuda.pyomo._rows import Row

#: By column: the lower and upper bounds that take the place of a variable's own.
Bounds = Mapping[int, tuple[float | None, float | None]]


def constant_of(leaf: Any) -> float | None:
    """The value of a parameter or a fixed variable."""
    if leaf.is_variable_type() and not leaf.fixed:
        return None
    number = leaf(exception=False)
    if number is None:
        raise InputError(f"{leaf.name} is used as a given, but it has no value")
    try:
        return float(number.item() if hasattr(number, "item") else number)
    except (TypeError, ValueError):
        raise InputError(f"{leaf.name} must be one number, but it is {number!r}") from None


def _is_pinned(variable: Any) -> bool:
    """Whether equal bounds leave it one value of its domain."""
    low, high = variable.bounds
    return low is not None and low == high and low in variable.domain


class System:
    """Its columns are the leaves: variables, and parameters as fixed variables.

    A leaf that `constants` gives a value is none, and the system holds for that value alone.
    """

    def __init__(
        self,
        reader: PyomoReader,
        rows: Sequence[Row],
        plugin: str,
        constants: Callable[[Any], float | None] | None = None,
    ) -> None:
        self.reader, self.rows, self.plugin = reader, rows, plugin
        self.host, self.leaves, self.dropped_terms = reader.open(
            [row.number for row in rows],
            [(k, *row.limits) for k, row in enumerate(rows) if row.limits],
            [row.component for row in rows],
            constants,
            plugin,
        )
        self.identities = list(map(id, self.leaves))
        self._equations = {row.number: k for k, row in enumerate(rows)}
        self._included: tuple[list[int], list[int]] | None = None
        self._used: list[int] = []
        self._is_scaled = False
        #: The free variables of the last `pose`, with their columns.
        self.unknowns: list[tuple[Any, int]] = []

    def holds(self, rows: Sequence[Row]) -> bool:
        return all(row.number in self._equations for row in rows)

    def holds_any(self, rows: Sequence[Row]) -> bool:
        return any(row.number in self._equations for row in rows)

    def equations_of(self, rows: Sequence[Row]) -> list[int]:
        equations = self._equations
        return [equations[row.number] for row in rows]

    def pose(
        self,
        rows: Sequence[Row],
        objectives: Sequence[Row],
        contents: Contents,
        bounds: Bounds,
    ) -> None:
        """Includes these rows alone, and takes the values, bounds and flags from the model."""
        included = self.equations_of(rows), self.equations_of(objectives)
        if included != self._included:
            self._used, self._included = self.host.include(*included), included
        nominals = contents.nominals()
        self._set_variables(nominals, bounds)
        if nominals or self._is_scaled:
            self.host.set_equation_nominals([nominals.get(id(r.component), 1) for r in self.rows])
        self._is_scaled = bool(nominals)
        self.host.set_unsupported(contents.unsupported or self._find_discrete())

    def unknowns_outside(self, rows: Sequence[Row]) -> list[tuple[Any, int]]:
        """Those that these rows do not use. The system then has to be posed again."""
        self._included = None
        used = set(self.host.include(self.equations_of(rows), []))
        return [(variable, column) for variable, column in self.unknowns if column not in used]

    def _set_variables(self, nominals: dict[int, float], bounds: Bounds) -> None:
        leaves = [self.leaves[column] for column in self._used]
        values, fixed, lower, upper = [], [], [], []
        for leaf, column in zip(leaves, self._used, strict=True):
            is_variable = leaf.is_variable_type()
            is_fixed = not is_variable or leaf.fixed
            low, high = bounds.get(column) or (leaf.bounds if is_variable else (None, None))
            values.append((constant_of(leaf) if is_fixed else leaf.value) or 0.0)
            fixed.append(is_fixed)
            lower.append(-math.inf if low is None else low)
            upper.append(math.inf if high is None else high)
        nominal = [nominals.get(id(v), 1.0) for v in leaves] if nominals else [1.0] * len(leaves)
        self.host.set_variables(values, fixed, lower, upper, nominal)
        columns = zip(leaves, self._used, fixed, strict=True)
        self.unknowns = [(leaf, column) for leaf, column, is_fixed in columns if not is_fixed]

    def _find_discrete(self) -> str:
        samples = {id(v.domain): v for v, _ in self.unknowns}
        discrete = {domain for domain, v in samples.items() if not v.is_continuous()}
        for variable, _ in self.unknowns if discrete else []:
            if id(variable.domain) in discrete and not _is_pinned(variable):
                return f"{variable.name} is discrete, and qrcuda solves only for real variables."
        return ""


class Problem(NamedTuple):
    """A system, with those of its rows that are the active constraints and objectives."""

    system: System
    rows: list[Row]
    objectives: list[Row]
    contents: Contents

    def pose(self, bounds: Bounds | None = None) -> None:
        self.system.pose(self.rows, self.objectives, self.contents, bounds or {})
