"""Makes IDAES use qrcuda wherever it would use IPOPT."""

import logging
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from functools import partial
from importlib import import_module
from importlib.util import find_spec
from typing import Any

from pyomo.opt import SolverFactory

from qrcuda import _core
from qrcuda._options import settings_of
from qrcuda.pyomo import LegacyQrcuda
from qrcuda.pyomo._legacy import asks_for_files
from qrcuda.pyomo._optimum import find_optimum
from qrcuda.pyomo._solution import Solution
from qrcuda.pyomo._sweep import open_problem

__all__ = ["Substitution", "use"]

# Among IDAES's own loggers, so that its lines appear where theirs do.
log = logging.getLogger("idaes.qrcuda")

# IPOPT and its wrappers, with the packages that register them.
_PACKAGES = {"ipopt": "idaes", "ipopt_v2": "idaes", "ipopt-watertap": "watertap_solvers"}
# WaterTAP's wrapper scales the Jacobian for IPOPT by these. qrcuda scales its rows by itself.
_WRAPPER_OPTIONS = ("ignore_variable_scaling", "ignore_constraint_scaling")
# With more degrees of freedom, IPOPT is likely to be the quicker.
_MOST_DECISIONS = 20

# A wrapper that is handed a solve asks for "ipopt" again, and then has to get the real one.
_is_handing_on = ContextVar("is_handing_on", default=False)


@contextmanager
def _handing_on() -> Iterator[None]:
    token = _is_handing_on.set(True)
    try:
        yield
    finally:
        _is_handing_on.reset(token)


class _StandIn(LegacyQrcuda):
    """Solves what it can confirm, and hands the rest to the solver whose name it took."""

    def __init__(self, ipopt: Any, optimizes: bool, /, **keywords: Any) -> None:
        self._ipopt, self._optimizes = ipopt, optimizes
        self._keywords = dict(keywords)
        super().__init__(**keywords)

    def executable(self) -> Any:
        with _handing_on():
            return self._make_ipopt().executable()

    def has_linear_solver(self, linear_solver: str) -> bool:
        """The answer is IPOPT's, since the choice matters only to the solves that it is handed."""
        with _handing_on():
            return self._has_ipopt() and bool(self._make_ipopt().has_linear_solver(linear_solver))

    def solve(self, model: Any, **keywords: Any) -> Any:
        if asks_for_files(model, keywords):
            return self._hand_on(model, keywords, "its files were asked for")
        start = time.perf_counter()
        options = self._options_for(keywords)
        if "output_file" in options and self._has_ipopt():
            return self._hand_on(model, keywords, "IPOPT's own log was asked for")
        own = {key: v for key, v in options.items() if key not in _WRAPPER_OPTIONS}
        solution = self._find(model, own)
        if solution.report.status == "unsupported" and solution.contents.objectives:
            solution, reason = self._optimize(solution, own)
            if reason and self._has_ipopt():
                return self._hand_on(model, keywords, reason)
            if reason:
                solution.report.notes.append(
                    "IPOPT would have been given it, but is not installed."
                )
        return self._deliver(model, solution, keywords, start)

    def _optimize(self, refusal: Solution, options: Mapping[str, Any]) -> tuple[Solution, str]:
        """The best that there is to deliver and, unless that is an optimum, why it is none."""
        contents = refusal.contents
        freedom = refusal.degrees_of_freedom()
        if not self._optimizes or len(contents.objectives) > 1 or "solver" in options:
            return refusal, "it has an objective and degrees of freedom"
        if freedom > _MOST_DECISIONS:
            return refusal, f"it has an objective and {freedom} degrees of freedom"
        problem = open_problem(contents, set(), None, None)
        found = find_optimum(problem, [], _core.translate_ipopt_options(settings_of(options))[0])
        if not found.report.converged:
            return found, f"it confirmed no optimum ({found.report.status})"
        log.info(
            "qrcuda optimised %s: %s.", contents.model().name, found.record["text"].splitlines()[-1]
        )
        return found, ""

    def _make_ipopt(self) -> Any:
        ipopt = self._ipopt(**self._keywords)
        if self._executable and hasattr(ipopt, "set_executable"):
            ipopt.set_executable(self._executable)
        for key, value in self.options.items():
            ipopt.options[key] = value
        if "writer_config" in vars(ipopt).get("config", ()):
            for key, value in self.config.writer_config.items():
                ipopt.config.writer_config[key] = value
        return ipopt

    def _has_ipopt(self) -> bool:
        with _handing_on():
            return bool(self._make_ipopt().available(exception_flag=False))

    def _hand_on(self, model: Any, keywords: Mapping[str, Any], reason: str) -> Any:
        log.info("qrcuda hands %s on to IPOPT, as %s.", getattr(model, "name", model), reason)
        with _handing_on():
            return self._make_ipopt().solve(model, **keywords)


def _make_solver(ipopt: Any, optimizes: bool, /, **keywords: Any) -> Any:
    return ipopt(**keywords) if _is_handing_on.get() else _StandIn(ipopt, optimizes, **keywords)


class Substitution:
    """In force from `use()` until `undo()`, or until the end of its `with` block."""

    def __init__(self, optimize: bool = True) -> None:
        import_module("idaes")  # It sets up the log, and finds its own IPOPT.
        names = [name for name, package in _PACKAGES.items() if find_spec(package)]
        for name in names:
            import_module(_PACKAGES[name])
        self._replaced = {
            name: (SolverFactory.get_class(name), SolverFactory.doc(name)) for name in names
        }
        for name, (registered, _) in self._replaced.items():
            is_ours = isinstance(registered, partial) and registered.func is _make_solver
            stand_in = partial(
                _make_solver, registered.args[0] if is_ours else registered, optimize
            )
            SolverFactory.register(name, "qrcuda, in IPOPT's place")(stand_in)

    def undo(self) -> None:
        for name, (registered, doc) in self._replaced.items():
            SolverFactory.register(name, doc)(registered)
        self._replaced = {}

    def __enter__(self) -> "Substitution":
        return self

    def __exit__(self, *raised: object) -> None:
        self.undo()


def use(*, optimize: bool = True) -> Substitution:
    """From now on, qrcuda takes the place of IPOPT and of WaterTAP's wrapper of it.

    An optimisation goes on to IPOPT if it has many degrees of freedom, if qrcuda confirms no
    optimum, or without `optimize`.
    """
    return Substitution(optimize)
