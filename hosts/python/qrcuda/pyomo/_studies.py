"""Samples, fits and optimisations of a Pyomo model."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from pyomo.core import Block, Objective

from qrcuda._errors import InputError, NotSolved
from qrcuda._options import settings_of
from qrcuda._results import Fit, Optimum, Summary
from qrcuda.pyomo._contents import Contents
from qrcuda.pyomo._optimum import find_optimum
from qrcuda.pyomo._solution import report_of
from qrcuda.pyomo._sweep import open_problem, pose_sweep, sweep
from qrcuda.pyomo._system import System

if TYPE_CHECKING:
    from numpy.typing import NDArray

    from qrcuda._studies import Range


def sample(
    model: Any,
    inputs: Any,
    outputs: Any = None,
    *,
    samples: float = 1000,
    seed: int = 0,
    sobol: bool = False,
    correlations: Any = None,
    **keywords: Any,
) -> dict[str, NDArray[Any]]:
    """A `sweep` of random inputs, each with a distribution such as "normal(350,2)"."""
    from qrcuda import _studies

    system, varied, _ = pose_sweep(model, inputs, [], Block(concrete=True))
    chosen = _studies.samples_of(system.host, varied, samples, seed, sobol, correlations)
    rows = [(system.leaves[own.variable], own.values) for own in _studies.drawn(varied, chosen)]
    return sweep(model, rows, outputs, **keywords)


def summarize(
    model: Any,
    inputs: Any,
    outputs: Any = None,
    *,
    samples: float = 1000,
    seed: int = 0,
    sobol: bool = False,
    correlations: Any = None,
    progress: bool | None = None,
    **options: Any,
) -> Summary:
    """The statistics of what `sample` would give, in constant memory."""
    from qrcuda import _studies

    scratch = Block(concrete=True)
    system, varied, wanted = pose_sweep(model, inputs, outputs, scratch)
    chosen = _studies.samples_of(system.host, varied, samples, seed, sobol, correlations)
    return _studies.summarize(
        system.host, chosen, wanted, progress, options, lambda record: report_of(record, system)
    )


def fit(
    model: Any, data: Any, estimate: Any, *, sd: Any = None, weights: Any = None, **options: Any
) -> Fit:
    """Estimates fixed variables and mutable parameters, as `Model.fit` does, and loads them.

    `data` maps components or their names to values; it may also be a list of pairs or a DataFrame.
    Free variables and expressions are measured, and the rest are inputs.
    """
    from qrcuda import _studies
    from qrcuda._scenarios import Input
    from qrcuda.pyomo._arguments import in_own_units

    columns, parameters = _members(model, data), _members(model, estimate)
    given = [(leaf, values) for leaf, values in columns if _is_given(leaf)]
    measured = [(leaf, values) for leaf, values in columns if not _is_given(leaf)]
    if not measured:
        raise InputError("no column names a free variable, so nothing is measured")
    scratch = Block(concrete=True)
    system, varied, wanted = pose_sweep(
        model, given + [(leaf, None) for leaf, _ in parameters], [m for m, _ in measured], scratch
    )

    def outputs(pairs: list[tuple[Any, Any]]) -> list[Input]:
        return [Input(str(m), wanted.get(str(m), -1), in_own_units(m, x)) for m, x in pairs]

    result = _studies.fit(
        system.host,
        _ranges(system, parameters),
        _studies.experiments_of(system.host, varied[: len(given)], outputs(measured)),
        outputs(_members(model, {} if sd is None else sd)),
        weights,
        options,
        lambda record: report_of(record, system),
    )
    _load(system, parameters)
    return result


def optimize(
    model: Any, *, minimize: Any = None, maximize: Any = None, vary: Any = (), **options: Any
) -> Optimum:
    """Finds a local optimum of the active objective, or of this expression, and loads it.

    The decisions are the model's degrees of freedom, and the fixed variables and mutable parameters
    in `vary`, which may map them to ranges. Raises NotSolved, and then leaves the model as it is.
    """
    from qrcuda._studies import sense_of
    from qrcuda.pyomo._arguments import checked_input, component_of

    goal, is_maximized = sense_of(minimize, maximize)
    contents, scratch = Contents(model), Block(concrete=True)
    if goal is not None:
        scratch.objective = Objective(
            expr=component_of(model, goal), sense=-1 if is_maximized else 1
        )
        contents.objectives = [scratch.objective]
    if len(contents.objectives) != 1:
        raise InputError(
            f"{model.name} has {len(contents.objectives)} active objectives; "
            "leave one active, or give minimize or maximize"
        )
    decisions = [(checked_input(leaf), ends) for leaf, ends in _members(model, vary)]
    problem = open_problem(contents, {id(leaf) for leaf, _ in decisions}, scratch, None)
    solution = find_optimum(problem, _ranges(problem.system, decisions), settings_of(options))
    if not solution.report.converged:
        raise NotSolved(solution.report)
    _load(problem.system, decisions)
    solution.load_import_suffixes()
    return Optimum(solution.record)


def _is_given(leaf: Any) -> bool:
    return bool(leaf.fixed if leaf.is_variable_type() else not leaf.is_potentially_variable())


def _members(model: Any, given: Any) -> list[tuple[Any, Any]]:
    """Each member of these components or names, with what a mapping or a pair gives it."""
    from qrcuda.pyomo._arguments import is_slice, members_of

    if is_slice(given) or isinstance(given, str) or hasattr(given, "is_indexed"):
        given = [given]
    elif isinstance(given, Mapping) or hasattr(given, "columns"):
        given = list(given.items())
    pairs = [entry if isinstance(entry, tuple) else (entry, None) for entry in given]
    return [(member, own) for key, own in pairs for member in members_of(model, key).values()]


def _ranges(system: System, leaves: list[tuple[Any, Any]]) -> list[Range]:
    from qrcuda._studies import Range, ends_of
    from qrcuda.pyomo._arguments import in_own_units

    columns = {identity: column for column, identity in enumerate(system.identities)}
    ranges = []
    for leaf, ends in leaves:
        if id(leaf) not in columns:
            raise InputError(f"{leaf.name} occurs in no active constraint or objective")
        lower, upper = (in_own_units(leaf, end) for end in ends_of(leaf.name, ends))
        ranges.append(Range((leaf.name, columns[id(leaf)]), lower, upper))
    return ranges


def _load(system: System, moved: list[tuple[Any, Any]]) -> None:
    """The unknowns, and the given values that the study has moved."""
    point = dict(zip(system.identities, system.host.point(), strict=True))
    for leaf, _ in [*moved, *system.unknowns]:
        if leaf.is_variable_type():
            leaf.set_value(point[id(leaf)], skip_validation=True)
        else:
            leaf.set_value(point[id(leaf)])
