"""The entry of `model.solutions`, from which `select` and `store_to` take a solution."""

from functools import cached_property
from typing import Any

from pyomo.core.base.PyomoModel import ModelSolution

from qrcuda.pyomo._rows import is_in_a_model
from qrcuda.pyomo._solution import Solution


class StoredSolution(ModelSolution):  # type: ignore[misc]
    """Few scripts look at it, so Pyomo's tables are made only when they are read."""

    def __init__(self, solution: Solution, status: Any) -> None:
        self._metadata = {"status": status, "message": None, "gap": None}
        self._numbers = [("variable", "Value", solution.pairs())]
        for section, name in (("variable", "rc"), ("constraint", "dual")):
            if (suffix := solution.contents.imported(name)) is not None:
                self._numbers.append((section, name.capitalize(), list(suffix.items())))

    @cached_property
    def _entry(self) -> dict[str, dict[int, Any]]:
        tables: dict[str, dict[int, Any]] = ModelSolution()._entry
        for section, key, pairs in self._numbers:
            for component, number in pairs:
                tables[section].setdefault(id(component), (component, {}))[1][key] = number
        return tables

    def __reduce__(self) -> tuple[Any, ...]:
        """As Pyomo's own, less the components that were deleted, which it could not clone."""
        state: Any = self.__getstate__()
        for entries in state["_entry"].values():
            entries[:] = [entry for entry in entries if is_in_a_model(entry[0])]
        return ModelSolution, (), state
