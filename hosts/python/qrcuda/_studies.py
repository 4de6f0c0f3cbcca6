"""Samples, fits and optimisations, for any kind of model."""

import math
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from qrcuda import _core
from qrcuda._core import Experiments, Host, Samples
from qrcuda._errors import InputError, NotSolved
from qrcuda._options import settings_of
from qrcuda._progress import bar_for
from qrcuda._report import Report
from qrcuda._results import Fit, Summary
from qrcuda._scenarios import Input, log, numbers_of, refuse_values

Record = dict[str, Any]
#: A name, and the number of its variable or equation.
Column = tuple[str, int]


class Range(NamedTuple):
    """An end that is None is the variable's own bound."""

    column: Column
    lower: float | None
    upper: float | None


def ends_of(name: object, ends: Any) -> tuple[Any, Any]:
    if ends is None:
        return None, None
    if isinstance(ends, str) or not hasattr(ends, "__len__") or len(ends) != 2:
        raise InputError(f"the range of {name} must be (low, high), not {ends!r}")
    if any(isinstance(end, float) and math.isnan(end) for end in ends):
        raise InputError(f"the range of {name} has a NaN; None stands for no end")
    return ends[0], ends[1]


def sense_of(minimize: Any, maximize: Any) -> tuple[Any, bool]:
    if minimize is not None and maximize is not None:
        raise InputError("give minimize or maximize, not both")
    return (minimize, False) if maximize is None else (maximize, True)


def _columns(inputs: Sequence[Input]) -> list[Column]:
    variables = [given.variable for given in inputs]
    for given in inputs:
        if variables.count(given.variable) > 1:
            raise InputError(f"{given.name} is given twice")
    return [(given.name, given.variable) for given in inputs]


def _by_row(name: str, values: Any, rows: int) -> Any:
    numbers = numbers_of(Input(name, -1, values))
    if numbers.ndim == 1 and numbers.size != rows:
        raise InputError(f"{name} has {numbers.size} values, but there are {rows} experiments")
    return np.broadcast_to(numbers, rows)


def experiments_of(host: Host, inputs: Sequence[Input], measured: Sequence[Input]) -> Experiments:
    """A measurement that is None or NaN is missing."""
    if not measured:
        raise InputError("no column names a free variable, so nothing is measured")
    refuse_values(inputs, lambda numbers: ~np.isfinite(numbers))
    refuse_values(measured, np.isinf)
    rows = numbers_of(measured[0]).size

    def table(columns: Sequence[Input]) -> Any:
        return np.array([_by_row(c.name, c.values, rows) for c in columns]).T.copy()

    return Experiments.of(
        host, _columns(inputs), table(inputs), _columns(measured), table(measured)
    )


def _weigh(host: Host, experiments: Experiments, deviations: Sequence[Input], weights: Any) -> None:
    columns = [variable for _, variable in experiments.measured()]
    rows = len(experiments.weights) // len(columns)
    if weights is not None:
        by_cell = np.repeat(_by_row("weights", weights, rows), len(columns))
        experiments.weights = (by_cell * experiments.weights).tolist()
    for name, variable, values in deviations:
        if variable not in columns:
            raise InputError(f"{name} is not measured, so it takes no standard deviation")
        column = columns.index(variable)
        try:
            if isinstance(values, str):
                experiments.weigh_column(host, column, values)
                continue
            for row, deviation in enumerate(_by_row(name, values, rows).tolist()):
                experiments.weigh(row * len(columns) + column, deviation)
        except InputError as error:
            raise InputError(f"in the sd of {name}: {error}") from None


def fit(
    host: Host,
    parameters: Sequence[Range],
    experiments: Experiments,
    deviations: Sequence[Input],
    weights: Any,
    options: Mapping[str, Any],
    report_of: Callable[[Record], Report] = Report,
) -> Fit:
    _weigh(host, experiments, deviations, weights)
    record = _core.fit(host, parameters, experiments, settings_of(options))
    if record["status"] != "converged":
        raise NotSolved(report_of(record))
    result = Fit(record, [name for name, _ in experiments.measured()])
    for note in result.notes:
        log.warning(note)
    return result


def _correlations(names: list[str], given: Any) -> list[float]:
    """From pairs of names, or from a table by two names such as a fit's."""
    matrix = np.eye(len(names))
    for key, entry in given.items():
        pairs = (
            [(key, entry)] if isinstance(key, tuple) else [((key, k), r) for k, r in entry.items()]
        )
        for pair, correlation in pairs:
            if len(pair) != 2 or not set(map(str, pair)) <= set(names):
                raise InputError(f"a correlation is of two sampled inputs, not of {pair}")
            i, j = (names.index(str(name)) for name in pair)
            matrix[i, j] = matrix[j, i] = correlation
    return [float(number) for number in matrix.flat]


def samples_of(
    host: Host, inputs: Sequence[Input], samples: float, seed: int, sobol: bool, correlations: Any
) -> Samples:
    """Each input's `values` is its distribution."""
    if not (1 <= samples <= 1e15 and samples == int(samples)) or not 0 <= seed < 2**64:
        raise InputError("samples must be a whole number from 1 to 1e15, and seed one from 0")
    for name, _, distribution in inputs:
        if not isinstance(distribution, str):
            raise InputError(f'the distribution of {name} must be a text such as "normal(1,0.1)"')
    names = [given.name for given in inputs]
    matrix = [] if correlations is None else _correlations(names, correlations)
    texts = [given.values for given in inputs]
    return Samples.of(host, _columns(inputs), texts, matrix, int(samples), seed, sobol)


def drawn(inputs: Sequence[Input], samples: Samples) -> list[Input]:
    columns = samples.drawn().reshape(-1, len(inputs)).T
    return [given._replace(values=own) for given, own in zip(inputs, columns, strict=True)]


def summarize(
    host: Host,
    samples: Samples,
    outputs: Mapping[str, int],
    progress: bool | None,
    options: Mapping[str, Any],
    report_of: Callable[[Record], Report] = Report,
) -> Summary:
    bar = bar_for(progress)
    try:
        record = _core.summarize(host, samples, list(outputs.items()), settings_of(options), bar)
    finally:
        if bar:
            bar.close()
    if "data" not in record:
        raise NotSolved(report_of(record))
    result = Summary(record)
    for note in result.notes:
        log.warning(note)
    return result
