"""Makes IDAES use qrcuda wherever it would use IPOPT."""

import logging
import time
from collections.abc import Mapping
from functools import partial
from typing import Any

from pyomo.opt import SolverFactory

from qrcuda.pyomo import LegacyQrcuda
from qrcuda.pyomo._legacy import asks_for_files

__all__ = ["Substitution", "use"]

# Among IDAES's own loggers, so that its lines appear where theirs do.
log = logging.getLogger("idaes.qrcuda")

_IPOPT_NAMES = ("ipopt", "ipopt_v2")


class _StandIn(LegacyQrcuda):
    """Solves what is square, and hands the rest to the solver whose name it took."""

    def __init__(self, ipopt: Any, /, **keywords: Any) -> None:
        self._ipopt = ipopt
        self._keywords = dict(keywords)
        super().__init__(**keywords)

    def executable(self) -> Any:
        return self._make_ipopt().executable()

    def solve(self, model: Any, **keywords: Any) -> Any:
        if asks_for_files(model, keywords):
            return self._hand_on(model, keywords, "its files were asked for")
        start = time.perf_counter()
        options = self._options_for(keywords)
        if "output_file" in options and self._has_ipopt():
            return self._hand_on(model, keywords, "IPOPT's own log was asked for")
        solution = self._find(model, options)
        if solution.report.status in ("unsupported", "under_specified") and (
            solution.contents.objectives
        ):
            if self._has_ipopt():
                return self._hand_on(model, keywords, "it has an objective and degrees of freedom")
            solution.report.notes.append("IPOPT would have been given it, but is not installed.")
        return self._deliver(model, solution, keywords, start)

    def _make_ipopt(self) -> Any:
        ipopt = self._ipopt(**self._keywords)
        if self._executable and hasattr(ipopt, "set_executable"):
            ipopt.set_executable(self._executable)
        for key, value in self.options.items():
            ipopt.options[key] = value
        if "writer_config" in getattr(ipopt, "config", ()):
            for key, value in self.config.writer_config.items():
                ipopt.config.writer_config[key] = value
        return ipopt

    def _has_ipopt(self) -> bool:
        return bool(self._make_ipopt().available(exception_flag=False))

    def _hand_on(self, model: Any, keywords: Mapping[str, Any], reason: str) -> Any:
        log.info("qrcuda hands %s on to IPOPT, as %s.", getattr(model, "name", model), reason)
        return self._make_ipopt().solve(model, **keywords)


class Substitution:
    """In force from `use()` until `undo()`, or until the end of its `with` block."""

    def __init__(self) -> None:
        import idaes  # noqa: F401  It sets up the log, and finds its own IPOPT.

        self._replaced = {
            name: (SolverFactory.get_class(name), SolverFactory.doc(name)) for name in _IPOPT_NAMES
        }
        for name, (registered, _) in self._replaced.items():
            is_ours = isinstance(registered, partial) and registered.func is _StandIn
            stand_in = registered if is_ours else partial(_StandIn, registered)
            SolverFactory.register(name, "qrcuda, in IPOPT's place")(stand_in)

    def undo(self) -> None:
        for name, (registered, doc) in self._replaced.items():
            SolverFactory.register(name, doc)(registered)
        self._replaced = {}

    def __enter__(self) -> "Substitution":
        return self

    def __exit__(self, *raised: object) -> None:
        self.undo()


def use() -> Substitution:
    """From now on, the solvers "ipopt" and "ipopt_v2" are qrcuda for all but optimisation."""
    return Substitution()
