"""A sweep's table of cases and its columns of results, for any kind of model."""

import logging
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from qrcuda._core import Host
from qrcuda._errors import InputError, NotSolved
from qrcuda._options import settings_of
from qrcuda._report import Report

Columns = dict[str, NDArray[Any]]
log = logging.getLogger("qrcuda")


class Input(NamedTuple):
    name: str
    variable: int
    values: Any


def numbers_of(given: Input) -> NDArray[np.float64]:
    try:
        numbers = np.asarray(given.values, dtype=float)
    except (TypeError, ValueError) as error:
        raise InputError(f"the values of {given.name} must be numbers: {error}") from None
    if numbers.ndim > 1:
        raise InputError(f"the values of {given.name} must be one list, not {numbers.shape}")
    if not np.isfinite(numbers).all():
        case = np.flatnonzero(~np.isfinite(numbers))[0]
        raise InputError(f"value {case} of {given.name} is {numbers.flat[case]}")
    return numbers


def make_cases(inputs: Sequence[Input], grid: bool) -> NDArray[np.float64]:
    """A row for each scenario. In a grid the last input changes fastest."""
    if not inputs:
        raise InputError("a sweep needs at least one input")
    seen: set[int] = set()
    for given in inputs:
        if given.variable in seen:
            raise InputError(f"{given.name} is varied twice")
        seen.add(given.variable)
    sides = [numbers_of(given) for given in inputs]
    if not grid and len({side.size for side in sides if side.ndim == 1}) > 1:
        counts = ", ".join(f"{i.name} has {s.size}" for i, s in zip(inputs, sides, strict=True))
        raise InputError(
            f"the inputs need the same number of values, but {counts}; "
            "for all combinations, pass grid=True"
        )
    spread = np.meshgrid(*sides, indexing="ij") if grid else np.broadcast_arrays(*sides)
    return np.column_stack([side.ravel() for side in spread])


def run(
    host: Host,
    inputs: Sequence[Input],
    outputs: Mapping[str, int],
    *,
    grid: bool,
    sensitivities: bool,
    options: Mapping[str, Any],
    report_of: Callable[[dict[str, Any]], Report] = Report,
) -> Columns:
    """Raises NotSolved only if no values of the inputs could help."""
    cases = make_cases(inputs, grid)
    varied = [given.name for given in inputs]
    if "status" in varied or "status" in outputs:
        raise InputError("a variable named status would hide the column of statuses")
    base, done = host.sweep(
        [given.variable for given in inputs],
        cases,
        list(outputs.values()),
        sensitivities,
        settings_of(options),
    )
    if done is None:
        raise NotSolved(report_of(base))
    statuses, results, notes = done
    for note in notes:
        log.warning(note)
    names = list(outputs)
    if sensitivities:
        names += [f"d({output})/d({name})" for output in outputs for name in varied]
    columns: Columns = dict(zip(varied, cases.T, strict=True))
    columns["status"] = np.array(statuses, dtype=str)
    for name, column in zip(names, results.reshape(len(cases), len(names)).T, strict=True):
        columns.setdefault(name, column)
    return columns
