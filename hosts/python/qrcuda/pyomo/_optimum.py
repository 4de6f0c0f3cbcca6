"""An optimisation of a Pyomo model, with its outcome as a solver's."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from pyomo.common.collections import ComponentMap

from qrcuda import _core
from qrcuda._options import Settings
from qrcuda._results import Optimum
from qrcuda.pyomo._solution import Solution
from qrcuda.pyomo._system import Problem

if TYPE_CHECKING:
    from qrcuda._studies import Range


class OptimalSolution(Solution):
    """Its duals and reduced costs are the prices that the check of optimality found."""

    def __init__(self, problem: Problem, record: dict[str, Any]) -> None:
        super().__init__(problem, record)
        self.record, self._problem = record, problem

    def get_duals(self, cons_to_load: Sequence[Any] | None = None) -> dict[Any, float]:
        duals = dict.fromkeys(self.contents.constraints, 0.0)
        system, rows = self._problem.system, self._problem.rows
        for row, equation in zip(rows, system.equations_of(rows), strict=True):
            duals[row.component] += self.record["multipliers"][equation]
        return duals if cons_to_load is None else {c: duals[c] for c in cons_to_load}

    def get_reduced_costs(self, vars_to_load: Sequence[Any] | None = None) -> Mapping[Any, float]:
        return self._prices(("lower", "upper"), vars_to_load)

    def _prices(
        self, sides: Sequence[str], variables: Sequence[Any] | None = None
    ) -> Mapping[Any, float]:
        prices: dict[Any, float] = ComponentMap(
            (variable, 0.0) for variable in self.get_vars(variables)
        )
        for binding, number in zip(Optimum(self.record).binding, self.record["bound"], strict=True):
            leaf = self._problem.system.leaves[number] if binding.kind == "bound" else None
            if binding.side in sides and leaf is not None and leaf in prices:
                prices[leaf] += binding.price
        return prices

    def imports(self) -> dict[str, Mapping[Any, float]]:
        found = super().imports()
        for name, side in (("ipopt_zL_out", "lower"), ("ipopt_zU_out", "upper")):
            if self.contents.imported(name) is not None:
                found[name] = self._prices([side])
        return found


def find_optimum(
    problem: Problem, decisions: Sequence[Range], settings: Settings
) -> OptimalSolution:
    """Of a problem that is posed, and has one objective. The Pyomo model is left as it is."""
    system, objective = problem.system, problem.contents.objectives[0]
    row = (objective.name, system.equations_of(problem.objectives)[0])
    is_maximized = not objective.is_minimizing()
    record = _core.optimize(system.host, None, row, is_maximized, decisions, [], settings)
    return OptimalSolution(problem, record)
