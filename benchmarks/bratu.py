#!/usr/bin/env python3
"""Times solver.solve() on Bratu's equation in Pyomo: in process, through files, and with IPOPT."""

import argparse
import statistics
import time
from typing import Any

import pyomo.environ as pyo

from qrcuda._by_file import QrcudaByFile
from qrcuda.pyomo import LegacyQrcuda

SOLVERS: dict[str, Any] = {
    "qrcuda": LegacyQrcuda,
    "by file": QrcudaByFile,
    "ipopt": lambda: pyo.SolverFactory("ipopt"),
}


def make_model(points: int) -> Any:
    m = pyo.ConcreteModel()
    m.rate = pyo.Param(initialize=1, mutable=True)
    m.u = pyo.Var(range(points + 2), initialize=0)
    m.u[0].fix()
    m.u[points + 1].fix()
    step = 1 / (points + 1)
    m.balance = pyo.Constraint(
        range(1, points + 1),
        rule=lambda m, k: m.u[k - 1] - 2 * m.u[k] + m.u[k + 1] + step**2 * m.rate * pyo.exp(m.u[k])
        == 0,
    )
    return m


def run(name: str, points: int) -> tuple[float, float, float]:
    """The first solve, the median of later ones at other rates, and the last answer."""
    m, solver, times = make_model(points), SOLVERS[name](), []
    for rate in (1, 1.2, 1.4, 1.6, 1.8, 2):
        m.rate = rate
        start = time.perf_counter()
        results = solver.solve(m, symbolic_solver_labels=False)
        times.append(time.perf_counter() - start)
        pyo.assert_optimal_termination(results)
    return times[0], statistics.median(times[1:]), m.u[points // 2].value


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--points", type=int, default=3000)
    parser.add_argument("--turns", type=int, default=7)
    options = parser.parse_args()
    turns = [{name: run(name, options.points) for name in SOLVERS} for _ in range(options.turns)]
    medians = {n: [statistics.median(t[n][k] for t in turns) for k in range(3)] for n in SOLVERS}
    ours = medians["qrcuda"]
    for name, (first, again, middle) in medians.items():
        print(
            f"{name:8} first {first * 1e3:6.1f} ms ({first / ours[0]:4.1f} times), "
            f"again {again * 1e3:6.1f} ms ({again / ours[1]:4.1f} times); middle {middle:.8f}"
        )


if __name__ == "__main__":
    main()
