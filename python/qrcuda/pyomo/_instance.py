"""What a solver keeps of a model from one solve to the next."""

from typing import Any

from qrcuda._options import Settings
from qrcuda.pyomo._attempts import Attempts
from qrcuda.pyomo._contents import Contents
from qrcuda.pyomo._rows import Row, Rows
from qrcuda.pyomo._solution import Solution
from qrcuda.pyomo._system import Problem, System


def _is_mostly_unused(kept: int, used: int) -> bool:
    return kept > 4 * used + 100


class Instance:
    def __init__(self) -> None:
        self._rows = Rows()
        self._system: System | None = None
        self._last: Solution | None = None

    def solve(self, model: Any, plugin: str, settings: Settings, diagnoses: bool) -> Solution:
        problem = self.update(Contents(model), plugin)
        self._last = Attempts(model, self._rows.reader, problem, settings, diagnoses).best()
        return self._last

    def update(self, contents: Contents, plugin: str) -> Problem:
        if self._last is not None:
            self._last.expire()
            self._last = None
        components = contents.constraints + contents.objectives
        if _is_mostly_unused(self._rows.count, len(components)) or (
            not self._rows.knows_any(components)
        ):
            self._rows, self._system = Rows(), None
        rows = self._rows.of_constraints(contents.constraints)
        objectives = [self._rows.of_objective(objective) for objective in contents.objectives]
        wanted = rows + objectives
        # Dropped first, since opening its successor may fail.
        system, self._system = self._system, None
        has_changed = self._rows.reader.forget_changed()
        if system is None or has_changed or system.plugin != plugin:
            system = System(self._rows.reader, wanted, plugin)
        elif not system.holds(wanted):
            system = System(self._rows.reader, self._with_idle(wanted, system), plugin)
        self._system = system
        return Problem(system, rows, objectives, contents)

    def _with_idle(self, wanted: list[Row], system: System) -> list[Row]:
        """Adds the rows that are merely switched off, so that switching back is free."""
        numbers = {row.number for row in wanted}
        return wanted + [
            row for row in system.rows if row.number not in numbers and self._rows.is_current(row)
        ]
