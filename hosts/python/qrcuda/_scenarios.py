"""A sweep's table of cases and its columns of results, for any kind of model."""

import logging
from collections.abc import Callable, Collection, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from qrcuda._core import Host, statuses
from qrcuda._errors import InputError, NotSolved
from qrcuda._options import settings_of
from qrcuda._progress import bar_for
from qrcuda._report import Report, log_cautions

Columns = dict[str, NDArray[Any]]
log = logging.getLogger("qrcuda")


class Input(NamedTuple):
    name: str
    variable: int  # -1 for a constant.
    values: Any


class Curve(NamedTuple):
    """`rows` has an array for the input, for "status" and for each output, in the order met."""

    rows: Columns
    folds: list[dict[str, float]]
    notes: list[str]


def numbers_of(given: Input) -> NDArray[np.float64]:
    if hasattr(given.values, "magnitude"):  # NumPy would drop its units.
        raise InputError(f'the values of {given.name} must be in SI, or texts such as "2 bar"')
    try:
        numbers = np.asarray(given.values, dtype=float)
    except (TypeError, ValueError) as error:
        raise InputError(f"the values of {given.name} must be numbers: {error}") from None
    if numbers.ndim > 1:
        raise InputError(f"the values of {given.name} must be one list, not {numbers.shape}")
    return numbers


def refuse_values(inputs: Sequence[Input], is_bad: Callable[[Any], Any]) -> None:
    for given in inputs:
        numbers = numbers_of(given)
        for case in np.flatnonzero(is_bad(numbers)):
            raise InputError(f"value {case} of {given.name} is {numbers.flat[case]}")


def without_gaps(host: Host, inputs: Sequence[Input], table: NDArray[np.float64]) -> Any:
    """A row with a NaN repeats the last whole one, or the base case, so that no path is bent."""
    base = [host.value(given.variable) for given in inputs]
    sources = np.where(np.isnan(table).any(axis=1), 0, np.arange(1, len(table) + 1))
    return np.vstack([base, table])[np.maximum.accumulate(sources)]


def values_of(inputs: Sequence[Input], grid: bool) -> list[NDArray[np.float64]]:
    """The sides of a grid, or else one table with a row for each scenario."""
    if not inputs:
        raise InputError("a sweep needs at least one input")
    seen: set[int] = set()
    for given in inputs:
        if given.variable in seen and given.variable >= 0:
            raise InputError(f"{given.name} is varied twice")
        seen.add(given.variable)
    sides = [numbers_of(given) for given in inputs]
    if grid:
        return [np.ascontiguousarray(side) for side in sides]
    if len({side.size for side in sides if side.ndim == 1}) > 1:
        counts = ", ".join(f"{i.name} has {s.size}" for i, s in zip(inputs, sides, strict=True))
        raise InputError(
            f"the inputs need the same number of values, but {counts}; "
            "for all combinations, pass grid=True"
        )
    table = np.empty((next((side.size for side in sides if side.ndim == 1), 1), len(sides)))
    for k, side in enumerate(sides):
        table[:, k] = side
    return [table]


def check_names(names: Collection[str], *own: str) -> None:
    for name in own:
        if name in names:
            raise InputError(f"a variable named {name} would hide the column of that name")


def columns_of(
    varied: Sequence[str], inputs: Any, numbers: Any, names: Sequence[str], results: Any
) -> Columns:
    columns: Columns = dict(zip(varied, inputs.reshape(-1, len(varied)).T, strict=True))
    used = np.array(statuses[: numbers.max(initial=0) + 1])
    # Where all have converged, the rows share one string.
    columns["status"] = used[numbers] if len(used) > 1 else np.broadcast_to(used, len(numbers))
    for name, column in zip(names, results.reshape(len(numbers), len(names)).T, strict=True):
        columns.setdefault(name, column)
    return columns


def run(
    host: Host,
    inputs: Sequence[Input],
    outputs: Mapping[str, int],
    *,
    grid: bool,
    sensitivities: bool,
    folds: bool,
    one_at_a_time: bool,
    progress: bool | None,
    options: Mapping[str, Any],
    report_of: Callable[[dict[str, Any]], Report] = Report,
) -> Columns:
    """Raises NotSolved only if no values of the inputs could help."""
    varied = [given.name for given in inputs]
    check_names([*varied, *outputs], "status", *(["folds"] if folds else []))
    values = values_of(inputs, grid)
    has_gaps = not all(np.isfinite(array).all() for array in values)
    has_constants = any(given.variable < 0 for given in inputs)
    if has_gaps:
        refuse_values(inputs, (lambda x: ~np.isfinite(x)) if has_constants else np.isinf)
    if has_gaps and grid:
        sides = np.meshgrid(*values, indexing="ij")
        values, grid = [np.column_stack([side.ravel() for side in sides])], False
    bar = bar_for(progress)
    try:
        base, done = host.sweep(
            [given.variable for given in inputs],
            [without_gaps(host, inputs, values[0])] if has_gaps else values,
            grid,
            list(outputs.values()),
            sensitivities,
            one_at_a_time,
            settings_of(options),
            bar,
            [*varied, *outputs] if has_constants else [],
        )
    finally:
        if bar:
            bar.close()
    if done is None:
        raise NotSolved(report_of(base))
    cases, numbers, results, counts, notes = done
    for note in notes:
        log.warning(note)
    names = list(outputs)
    if sensitivities:
        names += [f"d({output})/d({name})" for output in outputs for name in varied]
    table = cases if grid else values[0][: len(numbers)]
    if has_gaps:
        fail_gaps(table, numbers, results.reshape(len(numbers), len(names)), counts)
    columns = columns_of(varied, table, numbers, names, results)
    if folds:
        columns["folds"] = np.where(counts < 0, np.nan, counts)
    return columns


def fail_gaps(table: Any, numbers: Any, results: Any, folds: Any) -> None:
    gaps = np.isnan(table).any(axis=1)
    numbers[gaps], results[gaps], folds[gaps] = statuses.index("evaluation_error"), np.nan, -1
    log.warning("Rows that were not solved because an input is NaN: %d.", gaps.sum())


def slopes(
    host: Host,
    inputs: Sequence[Input],
    outputs: Mapping[str, int],
    options: Mapping[str, Any],
    report_of: Callable[[dict[str, Any]], Report] = Report,
) -> Columns:
    """The outputs' derivatives at the one value that each input has."""
    plain = {"grid": False, "folds": False, "one_at_a_time": False, "progress": False}
    row = run(
        host, inputs, outputs, sensitivities=True, options=options, report_of=report_of, **plain
    )
    if row["status"][0] != "converged":
        raise NotSolved(report_of(host.diagnose(settings_of(options))))
    found = {i.name: np.array([row[f"d({o})/d({i.name})"][0] for o in outputs]) for i in inputs}
    return {"output": np.array(list(outputs), dtype=str), **found}


def follow(
    host: Host,
    ends: Input,
    outputs: Mapping[str, int],
    points: int | None,
    options: Mapping[str, Any],
    report_of: Callable[[dict[str, Any]], Report] = Report,
) -> Curve:
    """Raises NotSolved if there is no root at the start, or if the time is up."""
    check_names([ends.name, *outputs], "status")
    refuse_values([ends], lambda numbers: ~np.isfinite(numbers))
    start, end = numbers_of(ends)
    record, inputs, numbers, results, is_fold = host.follow(
        ends.variable, start, end, points or 0, list(outputs.values()), settings_of(options)
    )
    log_cautions(host)
    report = report_of(record)
    if not report.converged:
        raise NotSolved(report)
    points_and_folds = columns_of([ends.name], inputs, numbers, list(outputs), results)
    rows = {name: column[is_fold == 0] for name, column in points_and_folds.items()}
    del points_and_folds["status"]
    folds = [
        {name: float(column[k]) for name, column in points_and_folds.items()}
        for k in np.flatnonzero(is_fold)
    ]
    return Curve(rows, folds, report.notes)
