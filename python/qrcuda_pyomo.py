"""Importing this registers qrcuda with Pyomo, as IDAES's get_solver() needs.

Plain Pyomo finds the program on PATH without it.
"""

import traceback
from typing import Any

from pyomo.opt import SolverFactory
from pyomo.solvers.plugins.solvers.ASL import ASL


def _is_initializing() -> bool:
    """IDAES's initialisation routines leave out equations, and count on the solver not to mind."""
    return any(
        frame.f_globals.get("__name__", "").startswith("idaes.")
        and "initializ" in frame.f_code.co_name
        for frame, _ in traceback.walk_stack(None)
    )


class Qrcuda(ASL):  # type: ignore[misc]
    """The qrcuda program, through the AMPL solver protocol."""

    def __init__(self, **keywords: Any) -> None:
        super().__init__(**keywords)
        self.options.solver = "qrcuda"

    def solve(self, *arguments: Any, **keywords: Any) -> Any:
        # A diagnosis is of little use without the model's own names.
        keywords.setdefault("symbolic_solver_labels", True)
        if _is_initializing() and "underspecified" not in self.options:
            keywords["options"] = {"underspecified": "hold", **keywords.get("options", {})}
        return super().solve(*arguments, **keywords)


SolverFactory.register("qrcuda", doc="qrcuda, for square systems of equations")(Qrcuda)
