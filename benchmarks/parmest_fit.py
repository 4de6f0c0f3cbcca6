#!/usr/bin/env python3
"""Times a fit of a Pyomo model with its standard errors: qrcuda.pyomo.fit, and parmest with IPOPT.

The model is that of models/series.a4c, with made-up measurements. Each side builds its own models.
"""

import argparse
import logging
import time
from collections.abc import Callable
from typing import Any

import numpy as np
import pyomo.environ as pyo
from pyomo.contrib.parmest.experiment import Experiment
from pyomo.contrib.parmest.parmest import Estimator

import qrcuda.pyomo

GUESSES = {"k1": 0.1, "k2": 0.01, "E1": 50.0, "E2": 50.0}
TRUTH = {"k1": 0.35, "k2": 0.006, "E1": 62.0, "E2": 88.0}
GAS_CONSTANT = 8.314462618e-3


def series(constants: dict[str, float], temperature: float = 350, tau: float = 20) -> Any:
    m = pyo.ConcreteModel()
    for name, number in (constants | {"T": temperature, "tau": tau}).items():
        m.add_component(name, pyo.Var(initialize=number))
        m.component(name).fix()
    m.A, m.B = (pyo.Var(initialize=0.4, bounds=(0, 1)) for _ in range(2))
    gap = (1 / 350 - 1 / m.T) / GAS_CONSTANT
    forming, decay = m.k1 * pyo.exp(m.E1 * gap) * m.A**1.5, m.k2 * pyo.exp(m.E2 * gap) * m.B
    m.balance_A = pyo.Constraint(expr=forming * m.tau == 1 - m.A)
    m.balance_B = pyo.Constraint(expr=(forming - decay) * m.tau == m.B)
    return m


def measurements(count: int) -> dict[str, Any]:
    random = np.random.default_rng(0)
    inputs = {"T": random.uniform(330, 380, count), "tau": random.uniform(5, 45, count)}
    rows = qrcuda.pyomo.sweep(series(TRUTH), inputs)
    return inputs | {name: rows[name] + random.normal(0, 0.005, count) for name in "AB"}


class Row(Experiment):  # type: ignore[misc]
    def __init__(self, row: dict[str, float]) -> None:
        self.row = row

    def get_labeled_model(self) -> Any:
        m = series(GUESSES, self.row["T"], self.row["tau"])
        m.experiment_outputs, m.measurement_error, m.unknown_parameters = (
            pyo.Suffix(direction=pyo.Suffix.LOCAL) for _ in range(3)
        )
        m.experiment_outputs.update((m.component(name), self.row[name]) for name in "AB")
        m.measurement_error.update((m.component(name), None) for name in "AB")
        m.unknown_parameters.update((v, pyo.ComponentUID(v)) for v in map(m.component, GUESSES))
        return m


def by_parmest(data: dict[str, Any]) -> list[float]:
    """Only the estimates: its standard errors would take further solves."""
    rows = [
        dict(zip(data, map(float, row), strict=True)) for row in zip(*data.values(), strict=True)
    ]
    _, estimates = Estimator([Row(row) for row in rows], obj_function="SSE").theta_est()
    return [estimates[name] for name in GUESSES]


def by_qrcuda(data: dict[str, Any]) -> list[float]:
    return list(qrcuda.pyomo.fit(series(GUESSES), data, list(GUESSES)).estimates.values())


def timed(fit: Callable[[dict[str, Any]], list[float]], data: dict[str, Any]) -> tuple[float, Any]:
    """The least of five, by the clock, as IPOPT is another process."""
    seconds = []
    for _ in range(5):
        start = time.perf_counter()
        estimates = np.array(fit(data))
        seconds.append(time.perf_counter() - start)
    return min(seconds), estimates


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--experiments", type=int, nargs="+", default=[12, 100, 1000])
    logging.disable(logging.WARNING)
    for count in parser.parse_args().experiments:
        data = measurements(count)
        (ours, estimates), (theirs, expected) = timed(by_qrcuda, data), timed(by_parmest, data)
        gap = max(abs(estimates / expected - 1))
        print(
            f"{count:5} experiments: qrcuda {ours:.4f} s, parmest {theirs:.4f} s, "
            f"{theirs / ours:.0f} times; estimates differ by {gap:.0e}"
        )


if __name__ == "__main__":
    main()
