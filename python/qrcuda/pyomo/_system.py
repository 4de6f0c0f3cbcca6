"""Rows of a Pyomo model as a system that is open in the solver."""

import math
from collections.abc import Callable, Container, Sequence
from typing import Any, NamedTuple

from pyomo.core import value

from qrcuda._core import PyomoReader
from qrcuda._errors import InputError
from qrcuda.pyomo._contents import Contents
from qrcuda.pyomo._rows import Row


def constant_of(leaf: Any) -> float | None:
    """The value of a parameter or a fixed variable."""
    if leaf.is_variable_type() and not leaf.fixed:
        return None
    number = value(leaf, exception=False)
    if number is None:
        raise InputError(f"{leaf.name} is used as a given, but it has no value")
    return float(number)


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
        self.rows, self.plugin = rows, plugin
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

    def equations_of(self, rows: Sequence[Row]) -> list[int]:
        equations = self._equations
        return [equations[row.number] for row in rows]

    def pose(
        self,
        rows: Sequence[Row],
        objectives: Sequence[Row],
        contents: Contents,
        unfloored: Container[int],
    ) -> None:
        """Includes these rows alone, and takes the values, bounds and flags from the model.

        The `unfloored` columns get a lower bound of 0.
        """
        included = self.equations_of(rows), self.equations_of(objectives)
        if included != self._included:
            self._used, self._included = self.host.include(*included), included
        nominals = contents.nominals()
        self._set_variables(nominals, unfloored)
        if nominals or self._is_scaled:
            self.host.set_equation_nominals([nominals.get(id(r.component), 1) for r in self.rows])
        self._is_scaled = bool(nominals)
        self.host.set_unsupported(contents.unsupported or self._find_discrete())

    def _set_variables(self, nominals: dict[int, float], unfloored: Container[int]) -> None:
        leaves = [self.leaves[column] for column in self._used]
        values, fixed, lower, upper = [], [], [], []
        for leaf in leaves:
            is_variable = leaf.is_variable_type()
            is_fixed = not is_variable or leaf.fixed
            low, high = leaf.bounds if is_variable else (None, None)
            values.append((constant_of(leaf) if is_fixed else leaf.value) or 0.0)
            fixed.append(is_fixed)
            lower.append(-math.inf if low is None else low)
            upper.append(math.inf if high is None else high)
        if unfloored:
            lower = [0 if k in unfloored else low for k, low in zip(self._used, lower, strict=True)]
        nominal = [nominals.get(id(v), 1.0) for v in leaves] if nominals else [1.0] * len(leaves)
        self.host.set_variables(values, fixed, lower, upper, nominal)
        columns = zip(leaves, self._used, fixed, strict=True)
        self.unknowns = [(leaf, column) for leaf, column, is_fixed in columns if not is_fixed]

    def _find_discrete(self) -> str:
        for variable in {id(v.domain): v for v, _ in self.unknowns}.values():
            if not variable.is_continuous():
                return f"{variable.name} is discrete, and qrcuda solves only for real variables."
        return ""


class Problem(NamedTuple):
    """A system, with those of its rows that are the active constraints and objectives."""

    system: System
    rows: list[Row]
    objectives: list[Row]
    contents: Contents

    def pose(self, unfloored: Container[int] = ()) -> None:
        self.system.pose(self.rows, self.objectives, self.contents, unfloored)
