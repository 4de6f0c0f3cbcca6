"""A solve, and the second tries for failures that come of how Pyomo and IDAES write a model."""

from collections.abc import Container
from typing import Any

from qrcuda._core import PyomoReader
from qrcuda._options import Settings
from qrcuda._stages import is_idaes, is_initialisation_stage
from qrcuda.pyomo._memory import recall, remember
from qrcuda.pyomo._solution import Solution
from qrcuda.pyomo._system import Problem, System, constant_of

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


class Attempts:
    def __init__(
        self, model: Any, reader: PyomoReader, problem: Problem, settings: Settings, diagnoses: bool
    ) -> None:
        self._model, self._reader, self._problem = model, reader, problem
        self._settings, self._diagnoses = settings, diagnoses

    def best(self) -> Solution:
        solution = self._attempt()
        if solution.report.status == "under_specified" and self._may_hold():
            self._settings = [*self._settings, ("underspecified", "hold")]
            solution = self._attempt()
        if solution.report.status in _MAY_BE_OF_FORM:
            solution = self._without_vanished_terms(solution)
        if solution.report.status == "infeasible":
            solution = self._without_floors(solution)
        return solution

    def _attempt(self, unfloored: Container[int] = ()) -> Solution:
        self._problem.pose(unfloored)
        system, settings = self._problem.system, self._settings
        host = system.host
        recall(self._model, system)
        record = host.diagnose(settings) if self._diagnoses else host.run("SOLVE", settings)
        solution = Solution(self._problem, record)
        if solution.report.converged and not self._diagnoses:
            remember(self._model, system, solution.point)
        return solution

    def _may_hold(self) -> bool:
        is_open = "underspecified" not in dict(self._settings)
        return is_open and is_initialisation_stage(self._model)

    def _without_vanished_terms(self, failure: Solution) -> Solution:
        """With the parameters and fixed variables as constants, if fewer terms then remain."""
        problem = self._problem
        rows, plugin = problem.rows + problem.objectives, problem.system.plugin
        smaller = System(self._reader, rows, plugin, constant_of)
        dropped = smaller.dropped_terms
        if dropped == 0 or dropped == System(self._reader, rows, plugin).dropped_terms:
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
        solution = self._attempt(floored)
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
