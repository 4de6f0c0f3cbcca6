"""qrcuda on the interface of pyomo.contrib.solver."""

import datetime
import logging
import sys
import time
from collections.abc import Mapping
from typing import Any

from pyomo.common.config import ConfigDict, ConfigValue
from pyomo.common.timing import HierarchicalTimer
from pyomo.contrib.solver.common.base import Availability, PersistentSolverBase
from pyomo.contrib.solver.common.config import PersistentSolverConfig
from pyomo.contrib.solver.common.results import Results, SolutionStatus, TerminationCondition
from pyomo.contrib.solver.common.util import NoOptimalSolutionError
from pyomo.core.staleflag import StaleFlagManager

from qrcuda import _core
from qrcuda._options import settings_of
from qrcuda._report import Report
from qrcuda.pyomo._contents import Contents
from qrcuda.pyomo._instance import Instance
from qrcuda.pyomo._solution import Solution

log = logging.getLogger("qrcuda")

# Of options without effect. A script passes the same ones to each of its solves.
_notes_given: set[str] = set()

# Any other status is an error.
CONDITIONS = {
    "converged": TerminationCondition.convergenceCriteriaSatisfied,
    "infeasible": TerminationCondition.locallyInfeasible,
    "stalled": TerminationCondition.locallyInfeasible,
    "singular_jacobian": TerminationCondition.locallyInfeasible,
    "evaluation_error": TerminationCondition.locallyInfeasible,
    "iteration_limit": TerminationCondition.iterationLimit,
    "time_limit": TerminationCondition.maxTimeLimit,
    "interrupted": TerminationCondition.interrupted,
}


def _config() -> Any:
    config = PersistentSolverConfig()
    description = "Accepted so that scripts for IPOPT run unchanged; no file is written."
    config.declare("writer_config", ConfigDict(implicit=True, description=description))
    return config


def options_of(config: Any) -> dict[str, Any]:
    general = {"threads": config.threads, "time_limit": config.time_limit}
    return {key: v for key, v in general.items() if v is not None} | dict(config.solver_options)


def require_convergence(report: Report) -> None:
    if not report.converged:
        error = NoOptimalSolutionError(f"qrcuda: {report.message}")
        error.report = report
        raise error


class Qrcuda(PersistentSolverBase):  # type: ignore[misc]
    """Solves in this process, and finds out by itself what has changed since the last solve."""

    CONFIG = _config()

    def __init__(self, **keywords: Any) -> None:
        super().__init__(**keywords)
        self._instance = Instance()
        self._model: Any = None

    def __getstate__(self) -> dict[str, Any]:
        """Pyomo's `config` cannot be pickled, so its values go in its place."""
        own = {key: v for key, v in vars(self).items() if key not in ("options", "_active_config")}
        values = {key: self.config[key] for key in self.config}
        plain = {key: v.value() if isinstance(v, ConfigDict) else v for key, v in values.items()}
        plain["tee"] = [True if stream is sys.stdout else stream for stream in self.config.tee]
        return {**own, "config": plain, "_instance": None, "_model": None}

    def __setstate__(self, state: dict[str, Any]) -> None:
        config = self.CONFIG(value=state["config"])
        self.__dict__.update(state, config=config, _active_config=config, _instance=Instance())

    def available(self) -> Any:
        return Availability.FullLicense

    def version(self) -> tuple[int, ...]:
        return tuple(int(part) for part in _core.version.split("."))

    def _find(self, model: Any, options: Mapping[str, Any], diagnoses: bool = False) -> Solution:
        own = dict(options)
        plugin = own.pop("solver", None) or _core.default_solver
        settings, notes = _core.translate_ipopt_options(settings_of(own))
        self._model = model
        solution = self._instance.solve(model, plugin, settings, diagnoses)
        solution.report.notes += [note for note in notes if note not in _notes_given]
        _notes_given.update(notes)
        for note in solution.report.notes:
            log.info(note)
        return solution

    def diagnose(self, model: Any, **options: Any) -> Report:
        """Examines the model, whether or not it solves, and leaves its values alone."""
        return self._find(model, options_of(self.config) | options, diagnoses=True).report

    def solve(self, model: Any, **keywords: Any) -> Any:
        """The results also have qrcuda's own `report`."""
        start = time.perf_counter()
        results = Results()
        results.timing_info.start_timestamp = datetime.datetime.now(datetime.UTC)
        config = self.config(value=keywords, preserve_implicit=True)
        timer = config.timer or HierarchicalTimer()
        timer.start("solve")
        try:
            solution = self._find(model, options_of(config))
        finally:
            timer.stop("solve")
        report = solution.report
        for stream in config.tee:
            print(report, file=stream)
        StaleFlagManager.mark_all_as_stale()
        if config.raise_exception_on_nonoptimal_result:
            require_convergence(report)
        if config.load_solutions:
            solution.load_solution()
        self._describe(solution, results)
        results.solver_config = config
        results.timing_info.timer = timer
        results.timing_info.wall_time = time.perf_counter() - start
        return results

    def _describe(self, solution: Solution, results: Any) -> None:
        report = solution.report
        results.declare("report", ConfigValue())
        results.report = report
        results.solution_loader = solution
        results.termination_condition = CONDITIONS.get(report.status, TerminationCondition.error)
        if solution.has_point:
            status = SolutionStatus.optimal if report.converged else SolutionStatus.infeasible
            results.solution_status = status
        results.incumbent_objective = solution.objective()
        results.solver_name = self.name
        results.solver_version = self.version()
        results.solver_log = str(report)
        results.extra_info.iteration_count = report.iterations

    def set_instance(self, model: Any) -> None:
        """Reads the model ahead of its first solve."""
        self._model = model
        plugin = self.config.solver_options.get("solver") or _core.default_solver
        self._instance.update(Contents(model), plugin)

    def _announce_change(self, *components: Any, **named: Any) -> None:
        """Changes need not be announced: each solve takes the model as it then is."""
        if self._model is None:
            raise RuntimeError("the solver has no model yet; call set_instance() or solve()")

    add_block = add_constraints = remove_block = remove_constraints = _announce_change
    set_objective = update_variables = update_parameters = _announce_change
