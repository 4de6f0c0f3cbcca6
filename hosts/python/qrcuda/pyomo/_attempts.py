"""A solve, and the second tries for failures that come of how Pyomo and IDAES write a model."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from pyomo.core import value
from pyomo.core.expr import replace_expressions

from qrcuda._options import Settings
from qrcuda._parts import is_idaes, is_part
from qrcuda.pyomo._memory import recall, remember
from qrcuda.pyomo._solution import Solution
from qrcuda.pyomo._system import Bounds, Problem, System, constant_of

# Failures that a term can cause which is there in form, though a zero multiplies it.
_MAY_BE_OF_FORM = (
    "under_specified",
    "over_specified",
    "structurally_singular",
    "singular_jacobian",
    "evaluation_error",
    "unsupported",
)

# IPOPT relaxes every bound by this much, and IDAES's property packages count on it.
_HIGHEST_FLOOR = 1e-8


def _has_floor(variable: Any) -> bool:
    """A tiny positive bound, by which a property package keeps an iteration away from log(0)."""
    lower = variable.lb
    is_tiny = lower is not None and 0 < lower <= _HIGHEST_FLOOR
    return is_tiny and is_idaes(variable.parent_block(), "StateBlockData")


def _smooth_minima(failure: Solution) -> list[Any]:
    """The rows of a failed block in which a mixer takes the `smooth_min` of two pressures."""
    return [
        row
        for finding in failure.report.diagnosis
        if finding.kind == "failed_block"
        for row in finding.equations
        if row.parent_component().local_name == "minimum_pressure_constraint"
        and is_idaes(row.parent_block(), "UnitModelBlockData")
        and row.body.polynomial_degree() is None
    ]


def _residual(row: Any, solution: Solution) -> float:
    values = {id(variable): x for variable, x in solution.get_vars().items()}
    return float(value(replace_expressions(row.body, values)) - value(row.upper))


def _has_valid_value(variable: Any) -> bool:
    if variable.value is None or variable.value not in variable.domain:
        return False
    low, high = variable.bounds
    return (low is None or low <= variable.value) and (high is None or variable.value <= high)


def _first_names(variables: list[Any]) -> str:
    names, others = ", ".join(v.name for v in variables[:5]), len(variables[5:])
    return f"{names} and {others} more" if others else names


@contextmanager
def _fixed(variables: list[Any]) -> Iterator[None]:
    try:
        for variable in variables:
            variable.fixed = True
        yield
    finally:
        for variable in variables:
            variable.fixed = False


class Attempts:
    def __init__(self, model: Any, problem: Problem, settings: Settings, diagnoses: bool) -> None:
        self._model, self._problem = model, problem
        self._settings, self._diagnoses = settings, diagnoses
        self._held: list[Any] = []  # Variables that only inequalities use.

    def best(self) -> Solution:
        solution = self._attempt()
        if solution.report.status == "under_specified" and self._may_hold():
            self._settings = [*self._settings, ("underspecified", "hold")]
            solution = self._attempt()
        if solution.report.status in ("under_specified", "unsupported"):
            solution = self._with_slacks_held(solution)
        if solution.report.status in _MAY_BE_OF_FORM:
            solution = self._without_vanished_terms(solution)
        if solution.report.status == "infeasible":
            solution = self._without_floors(solution)
        if not solution.report.converged:
            solution = self._with_pressures_held(solution)
        return solution

    def _attempt(self, bounds: Bounds | None = None) -> Solution:
        with _fixed(self._held):
            self._problem.pose(bounds)
        system, settings = self._problem.system, self._settings
        host = system.host
        recall(self._model, system)
        record = host.diagnose(settings) if self._diagnoses else host.run("SOLVE", settings)
        solution = Solution(self._problem, record)
        if self._held:
            solution.report.notes.append(
                "These occur only in inequalities, and were held at their values: "
                f"{_first_names(self._held)}."
            )
        if solution.report.converged and not self._diagnoses:
            remember(self._model, system, solution.point)
        return solution

    def _may_hold(self) -> bool:
        is_open = "underspecified" not in dict(self._settings)
        return is_open and is_part(self._model)

    def _with_slacks_held(self, failure: Solution) -> Solution:
        """A variable that only inequalities use is no degree of freedom, and is not solved for."""
        problem = self._problem
        equalities = [row for row in problem.rows if row.limits is None]
        if len(equalities) == len(problem.rows):
            return failure
        slacks = problem.system.unknowns_outside(equalities + problem.objectives)
        self._held = [v for v, _ in slacks if _has_valid_value(v)]
        return self._attempt() if self._held else failure

    def _without_vanished_terms(self, failure: Solution) -> Solution:
        """With the parameters and fixed variables as constants, if fewer terms then remain.

        That also serves one that is infinite, as only a constant may be.
        """
        problem = self._problem
        rows, plugin = problem.rows + problem.objectives, problem.system.plugin
        reader = problem.system.reader
        smaller = System(reader, rows, plugin, constant_of)
        dropped = smaller.dropped_terms
        vanishes = dropped > 0 and dropped != System(reader, rows, plugin).dropped_terms
        if not vanishes and not any(map(math.isinf, failure.point)):
            return failure
        self._problem = problem._replace(system=smaller)
        solution = self._attempt()
        if solution.report.status == failure.report.status:
            return failure  # Its diagnosis can name the fixed variables.
        solution.report.notes.append(
            "Terms that vanish for the present parameters and fixed values were left out."
        )
        return solution

    def _without_floors(self, failure: Solution) -> Solution:
        """For a component that is absent, or less than a trace."""
        floored = {k: v for v, k in self._problem.system.unknowns if _has_floor(v)}
        if not floored:
            return failure
        solution = self._attempt({k: (0, v.ub) for k, v in floored.items()})
        if not solution.report.converged:
            return failure
        below = [v for v, x in solution.get_vars(list(floored.values())).items() if x < v.lb]
        if below:
            others = f" So are {len(below) - 1} more." if len(below) > 1 else ""
            solution.report.notes.append(
                f"{below[0].name} is between 0 and the floor of {below[0].lb:g} that its property "
                f"package gives it.{others}"
            )
        return solution

    def _with_pressures_held(self, failure: Solution) -> Solution:
        """For a loop with no pump, whose pressure would have to be a little below itself."""
        whole, solution = self._problem, failure
        opened: list[Any] = []
        while not solution.report.converged and (rows := _smooth_minima(solution)):
            opened += rows
            self._problem = whole
            solution = self._attempt_without(opened)
        if not solution.report.converged:
            return failure
        misses = [(row, _residual(row, solution)) for row in opened]
        if any(abs(miss) > value(row.parent_block().eps_pressure) for row, miss in misses):
            return failure
        solution.report.notes += [
            f"{row.name} is off by {miss:.2g}, which is within its smoothing. It closes a loop of "
            "pressures that has no exact root, so its pressure was held where it started."
            for row, miss in misses
        ]
        return solution

    def _attempt_without(self, minima: list[Any]) -> Solution:
        left_out = set(map(id, minima))
        rows = [row for row in self._problem.rows if id(row.component) not in left_out]
        self._problem = self._problem._replace(rows=rows)
        pressures = [row.parent_block().minimum_pressure[row.index()] for row in minima]
        with _fixed([v for v in pressures if not v.fixed and v.value is not None]):
            return self._attempt()
