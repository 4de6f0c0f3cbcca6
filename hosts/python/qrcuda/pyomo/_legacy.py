"""qrcuda on Pyomo's classic interface, which `pyomo.environ.SolverFactory` and IDAES use."""

import logging
import os
import shlex
import time
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from pyomo.contrib.solver.common.base import LegacySolverWrapper
from pyomo.contrib.solver.common.config import TextIO_or_Logger
from pyomo.contrib.solver.common.results import legacy_termination_condition_map
from pyomo.core import Block, SymbolMap
from pyomo.core.base.block import BlockData
from pyomo.core.base.label import NumericLabeler
from pyomo.core.staleflag import StaleFlagManager
from pyomo.opt import Solution as Entry
from pyomo.opt import SolutionStatus, SolverResults, SolverStatus, TerminationCondition

from qrcuda import _core
from qrcuda._by_file import QrcudaByFile
from qrcuda._errors import InputError
from qrcuda.pyomo._solution import Solution
from qrcuda.pyomo._solver import CONDITIONS, Qrcuda, options_of, require_convergence
from qrcuda.pyomo._stored import StoredSolution

log = logging.getLogger("qrcuda")

_KEYWORDS = {"tee", "load_solutions", "logfile", "timelimit", "report_timing"}
_OPTIONS = {"options", "solver_options", "options_string"}
# These shape a file, or ask for what is always done.
_WITHOUT_EFFECT = {
    *("symbolic_solver_labels", "file_determinism", "export_nonlinear_variables", "suffixes"),
    *("export_defined_variables", "skip_trivial_constraints", "show_section_timing"),
    *("column_order", "row_order", "scale_model", "linear_presolve", "writer_config"),
    *("io_options", "solver_io", "warmstart", "keepfiles", "solnfile"),
}


def _parse_options(text: str) -> dict[str, str]:
    """AMPL allows `key value` as well as `key=value`."""
    words = [part for word in shlex.split(text) for part in word.split("=", 1) if part]
    if len(words) % 2:
        raise InputError(f"option {words[-1]!r} needs a value")
    return dict(zip(words[::2], words[1::2], strict=True))


def asks_for_files(model: Any, keywords: Mapping[str, Any]) -> bool:
    """Or gives what only Pyomo's writer takes: a file's name, or a model of pyomo.kernel."""
    is_block = isinstance(model, BlockData | Block)
    return not is_block or bool(keywords.get("keepfiles") or keywords.get("solnfile"))


class LegacyQrcuda(LegacySolverWrapper, Qrcuda):  # type: ignore[misc]
    """As Pyomo's AMPL solvers behave: a call's options last for that call alone."""

    # Of the class, since the wrapper's own would keep a solver from being copied.
    _capabilities = LegacySolverWrapper._all_true()

    def __init__(self, **keywords: Any) -> None:
        self._executable = keywords.pop("executable", None)
        for key in ("solver_io", "validate", "solver", "type"):
            keywords.pop(key, None)
        super().__init__(**keywords)

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__(state)
        options = self.__dict__["options"] = self.config.solver_options
        options.__class__ = LegacySolverWrapper._UpdatableConfigDict

    def set_options(self, options: Any) -> None:
        given = _parse_options(options) if isinstance(options, str) else options
        for key, value in given.items():
            if value is not None:
                self.options[key] = value

    def set_executable(self, name: str | None = None, validate: bool = True) -> None:
        """A program that is named is run, through files."""
        self._executable = name

    def executable(self) -> Any:
        return self._by_file().executable()

    def _by_file(self) -> QrcudaByFile:
        packaged = Path(_core.__file__).with_name("bin") / "qrcuda"
        program = self._executable or (str(packaged) if packaged.exists() else None)
        options = {key: v for key, v in options_of(self.config).items() if key != "solver"}
        return QrcudaByFile(executable=program, options=options)

    def solve(self, model: Any, **keywords: Any) -> Any:
        """The results also have qrcuda's own `report`, unless files were asked for."""
        if self._executable or asks_for_files(model, keywords):
            return self._by_file().solve(model, **keywords)
        start = time.perf_counter()
        solution = self._find(model, self._options_for(keywords))
        return self._deliver(model, solution, keywords, start)

    def _options_for(self, keywords: Mapping[str, Any]) -> dict[str, Any]:
        known = (_KEYWORDS, _OPTIONS, _WITHOUT_EFFECT, ["raise_exception_on_nonoptimal_result"])
        if unknown := set(keywords).difference(*known):
            raise ValueError(f"solve() does not know the keywords {', '.join(sorted(unknown))}")
        options: dict[str, Any] = _parse_options(os.environ.get("qrcuda_options", ""))  # noqa: SIM112
        options |= options_of(self.config)
        if keywords.get("timelimit") is not None:
            options["time_limit"] = keywords["timelimit"]
        options |= keywords.get("options") or keywords.get("solver_options") or {}
        options |= _parse_options(keywords.get("options_string") or "")
        options.pop("wantsol", None)
        return options

    def _deliver(
        self, model: Any, solution: Solution, keywords: Mapping[str, Any], start: float
    ) -> Any:
        report = solution.report
        results = _results_of(solution)
        for stream in _streams_of(keywords.get("tee") or keywords.get("report_timing")):
            print(report, file=stream)
        if keywords.get("logfile"):
            Path(keywords["logfile"]).write_text(f"{report}\n", encoding="utf-8")
        if keywords.get("raise_exception_on_nonoptimal_result"):
            require_convergence(report)
        if not keywords.get("load_solutions", True):
            _attach(solution, results)
        else:
            if not report.converged:
                log.warning("qrcuda, on the model %r: %s", model.name, report.message)
            _load(solution, model)
        results.solver.time = time.perf_counter() - start
        return results


def _streams_of(tee: Any) -> list[Any]:
    """The classic interface takes any truth value, as well as what the newer one takes."""
    if hasattr(tee, "write"):
        return [tee]
    is_named = isinstance(tee, logging.Logger | list | tuple)
    return list(TextIO_or_Logger(tee if is_named else bool(tee)))


def _results_of(solution: Solution) -> Any:
    report = solution.report
    results = SolverResults()
    results.__dict__["report"] = report  # Not one of its sections, which it writes as YAML.
    solver, problem = results.solver.add(), results.problem.add()
    solver.status = SolverStatus.ok if report.converged else SolverStatus.warning
    if solution.has_point:
        solver.termination_condition = legacy_termination_condition_map[CONDITIONS[report.status]]
    else:
        solver.status, solver.termination_condition = SolverStatus.error, TerminationCondition.error
    solver.message = f"qrcuda {_core.version}: " + report.message.replace("\n", "; ")
    solver.id, solver.error_rc = solution.code, 0
    problem.number_of_constraints = report.equations
    problem.number_of_variables = report.unknowns
    problem.number_of_objectives = len(solution.contents.objectives)
    return results


def _status_of(solution: Solution) -> Any:
    if solution.report.converged:
        return SolutionStatus.optimal
    is_cut_short = solution.report.status.endswith("_limit")
    return SolutionStatus.stoppedByLimit if is_cut_short else SolutionStatus.infeasible


def _load(solution: Solution, model: Any) -> None:
    if not solution.has_point:
        return
    StaleFlagManager.mark_all_as_stale()
    solution.load_solution()
    if hasattr(model, "solutions"):
        model.solutions.solutions = [StoredSolution(solution, _status_of(solution))]
        model.solutions.index = 0


def _attach(solution: Solution, results: Any) -> None:
    """For `model.solutions.load_from(results)`."""
    results._smap_id = results._smap = None
    if not solution.has_point:
        return
    symbols = results._smap = SymbolMap(NumericLabeler("x"))
    entry = Entry()
    entry.status = _status_of(solution)
    for variable, number in solution.get_vars().items():
        entry.variable[symbols.getSymbol(variable)] = {"Value": number}
    for name, values in solution.imports().items():
        section = entry.constraint if name == "dual" else entry.variable
        for component, number in values.items():
            section.setdefault(symbols.getSymbol(component), {})[name.capitalize()] = number
    results.solution.insert(entry)
