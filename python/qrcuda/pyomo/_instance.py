"""What a solver keeps of a model from one solve to the next."""

from typing import Any

from qrcuda._options import Settings
from qrcuda._stages import is_initialisation_stage
from qrcuda.pyomo._contents import Contents
from qrcuda.pyomo._rows import Row, Rows
from qrcuda.pyomo._solution import Solution
from qrcuda.pyomo._system import System, constant_of

# Failures that a term can cause which is there in form, though a zero multiplies it.
_MAY_BE_OF_FORM = (
    "under_specified",
    "over_specified",
    "structurally_singular",
    "singular_jacobian",
    "evaluation_error",
    "unsupported",
)


def _is_mostly_unused(kept: int, used: int) -> bool:
    return kept > 4 * used + 100


class Instance:
    def __init__(self) -> None:
        self._rows = Rows()
        self._system: System | None = None
        self._last: Solution | None = None

    def solve(self, model: Any, plugin: str, settings: Settings, diagnoses: bool) -> Solution:
        contents = Contents(model)
        system, rows, objectives = self.update(contents, plugin)

        def attempt(system: System, settings: Settings) -> Solution:
            system.pose(rows, objectives, contents)
            host = system.host
            record = host.diagnose(settings) if diagnoses else host.run("SOLVE", settings)
            return Solution(system, rows, objectives, contents, record)

        solution = attempt(system, settings)
        if (
            solution.report.status == "under_specified"
            and "underspecified" not in dict(settings)
            and is_initialisation_stage(model)
        ):
            settings = [*settings, ("underspecified", "hold")]
            solution = attempt(system, settings)
        if solution.report.status in _MAY_BE_OF_FORM and (
            smaller := self._without_vanished_terms(rows + objectives, plugin)
        ):
            second = attempt(smaller, settings)
            if second.report.status != solution.report.status:
                solution = second
                solution.report.notes.append(
                    "Terms that vanish for the present parameters and fixed values were left out."
                )
        self._last = solution
        return solution

    def update(self, contents: Contents, plugin: str) -> tuple[System, list[Row], list[Row]]:
        """The system, and its rows that are the active constraints and objectives."""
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
        return system, rows, objectives

    def _with_idle(self, wanted: list[Row], system: System) -> list[Row]:
        """Adds the rows that are merely switched off, so that switching back is free."""
        numbers = {row.number for row in wanted}
        return wanted + [
            row for row in system.rows if row.number not in numbers and self._rows.is_current(row)
        ]

    def _without_vanished_terms(self, rows: list[Row], plugin: str) -> System | None:
        """The system for the present given values alone, if fewer terms remain in it."""
        smaller = System(self._rows.reader, rows, plugin, constant_of)
        if smaller.dropped_terms == 0:
            return None
        general = System(self._rows.reader, rows, plugin)
        return smaller if smaller.dropped_terms > general.dropped_terms else None
