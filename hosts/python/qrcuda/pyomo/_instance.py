"""What a solver keeps of a model from one solve to the next."""

from typing import Any

from qrcuda._options import Settings
from qrcuda.pyomo._attempts import Attempts
from qrcuda.pyomo._contents import Contents
from qrcuda.pyomo._readings import Reading, reading_of
from qrcuda.pyomo._rows import Row, Rows
from qrcuda.pyomo._solution import Solution
from qrcuda.pyomo._system import Problem, System


class Instance:
    def __init__(self) -> None:
        self._reading: Reading | None = None
        self._edition = 0
        self._system: System | None = None
        self._last: Solution | None = None

    def solve(self, model: Any, plugin: str, settings: Settings, diagnoses: bool) -> Solution:
        problem = self.update(Contents(model), plugin)
        self._last = Attempts(model, problem, settings, diagnoses).best()
        return self._last

    def update(self, contents: Contents, plugin: str) -> Problem:
        if self._last is not None:
            self._last.expire()
            self._last = None
        # Dropped first, since opening its successor may fail.
        system, self._system = self._system, None
        reading = reading_of(contents, self._reading)
        store = reading.rows
        if reading is not self._reading or store.edition != self._edition:
            system = None
        self._reading, self._edition = reading, store.edition
        rows = store.of_constraints(contents.constraints)
        objectives = [store.of_objective(objective) for objective in contents.objectives]
        wanted = rows + objectives
        if system is None or system.plugin != plugin or not system.holds_any(wanted):
            system = System(store.reader, wanted, plugin)
        elif not system.holds(wanted):
            system = System(store.reader, _with_idle(wanted, system, store), plugin)
        self._system = system
        return Problem(system, rows, objectives, contents)


def _with_idle(wanted: list[Row], system: System, store: Rows) -> list[Row]:
    """Adds the rows that are merely switched off, so that switching back is free."""
    numbers = {row.number for row in wanted}
    return wanted + [r for r in system.rows if r.number not in numbers and store.is_current(r)]
