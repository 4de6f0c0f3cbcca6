"""What one solve found, in the terms of the Pyomo model."""

import logging
from collections.abc import Mapping, Sequence
from typing import Any

from pyomo.common.collections import ComponentMap
from pyomo.contrib.solver.common.solution_loader import SolutionLoader
from pyomo.contrib.solver.common.util import NoDualsError, NoReducedCostsError, NoSolutionError
from pyomo.core.staleflag import StaleFlagManager

from qrcuda._report import Report
from qrcuda.pyomo._system import Problem, System

log = logging.getLogger("qrcuda")

# From this solve_result_num on, the model was refused as it is posed.
_REFUSED = 500


def report_of(record: dict[str, Any], system: System) -> Report:
    """With the model's own components in its findings."""
    report = Report(record)
    numbers = record["outcome"].numbers()
    report.diagnosis = [
        finding._replace(
            equations=[system.rows[e].component for e in equations if e < len(system.rows)],
            variables=[system.leaves[v] for v in variables if v < len(system.leaves)],
        )
        for finding, (equations, variables) in zip(report.diagnosis, numbers, strict=True)
    ]
    report.roots = [{v.name: root[k] for v, k in system.unknowns} for root in record["roots"]]
    return report


class Solution(SolutionLoader):  # type: ignore[misc]
    """After a failed search it holds the last point, and after a refusal none."""

    def __init__(self, problem: Problem, record: dict[str, Any]) -> None:
        system, self._rows, self._objectives, self.contents = problem
        self.report = report_of(record, system)
        self.code: int = record["code"]
        self.has_point = self.code < _REFUSED
        self._system: System | None = system
        self._unknowns, self.point = system.unknowns, system.host.point()

    def expire(self) -> None:
        """The system is about to move on. The values remain, but no slopes can be taken."""
        self._system = None

    def _current_system(self) -> System:
        if self._system is None:
            raise RuntimeError("The results in the solver are no longer valid.")
        return self._system

    def get_number_of_solutions(self) -> int:
        return int(self.has_point)

    def degrees_of_freedom(self) -> int:
        return len(self._unknowns) - sum(row.limits is None for row in self._rows)

    def pairs(self) -> list[tuple[Any, float]]:
        """The unknowns with their values."""
        return [(variable, self.point[column]) for variable, column in self._unknowns]

    def get_vars(self, vars_to_load: Sequence[Any] | None = None) -> Mapping[Any, float]:
        if not self.has_point:
            raise NoSolutionError(f"{NoSolutionError.default_message}\n{self.report.message}")
        values: Mapping[Any, float] = ComponentMap(self.pairs())
        if vars_to_load is not None:
            values = ComponentMap((v, values.get(v, v.value)) for v in vars_to_load)
        return values

    def load_vars(self, vars_to_load: Sequence[Any] | None = None) -> None:
        if vars_to_load is not None or not self.has_point:
            super().load_vars(vars_to_load)
            return
        for variable, number in self.pairs():
            variable.set_value(number, True)
        StaleFlagManager.mark_all_as_stale(delayed=True)

    def objective(self) -> float | None:
        if not self._objectives or not self.report.converged:
            return None
        system = self._current_system()
        return float(system.host.linearize(system.equations_of(self._objectives[:1]))[1][0])

    def get_duals(self, cons_to_load: Sequence[Any] | None = None) -> dict[Any, float]:
        """How the objective changes with each right side; an inequality's changes nothing."""
        if not self.report.converged:
            raise NoDualsError()
        duals = dict.fromkeys(self.contents.constraints, 0.0)
        if self._objectives:
            from qrcuda.pyomo._duals import find_duals

            duals |= find_duals(self._current_system(), self._rows, self._objectives[0])
        return duals if cons_to_load is None else {c: duals[c] for c in cons_to_load}

    def get_reduced_costs(self, vars_to_load: Sequence[Any] | None = None) -> Mapping[Any, float]:
        """All are 0, as the equations alone determine the solution."""
        if not self.report.converged:
            raise NoReducedCostsError()
        costs: Mapping[Any, float] = ComponentMap((v, 0.0) for v in self.get_vars(vars_to_load))
        return costs

    def load_import_suffixes(self) -> None:
        for suffix in self.contents.suffixes:
            if suffix.import_enabled():
                suffix.clear()
        for name, values in self.imports().items():
            self.contents.imported(name).update(values)

    def imports(self) -> dict[str, Mapping[Any, float]]:
        """The values for those of `dual` and `rc` that the model asks for."""
        found: dict[str, Mapping[Any, float]] = {}
        if self.report.converged and self.contents.imported("rc") is not None:
            found["rc"] = self.get_reduced_costs()
        if self.report.converged and self.contents.imported("dual") is not None:
            try:
                found["dual"] = self.get_duals()
            except NoDualsError as error:
                log.warning("The dual suffix is left empty. %s", error)
        return found
