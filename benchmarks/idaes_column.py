#!/usr/bin/env python3
"""Times solver.solve() for an IDAES tray column beside IPOPT: a simulation, and then a sweep."""

import argparse
import contextlib
import logging
import statistics
import time
from collections.abc import Iterator
from typing import Any
from unittest import mock

import numpy as np
import pyomo.environ as pyo
from idaes.core import FlowsheetBlock
from idaes.models.properties.activity_coeff_models.BTX_activity_coeff_VLE import BTXParameterBlock
from idaes.models_extra.column_models import TrayColumn
from idaes.models_extra.column_models.condenser import CondenserType, TemperatureSpec

import qrcuda.pyomo


def make_column(trays: int) -> Any:
    m = pyo.ConcreteModel()
    m.fs = FlowsheetBlock(dynamic=False)
    m.fs.properties = BTXParameterBlock(valid_phase=("Liq", "Vap"), activity_coeff_model="Ideal")
    column = m.fs.column = TrayColumn(
        number_of_trays=trays,
        feed_tray_location=trays // 2,
        condenser_type=CondenserType.totalCondenser,
        condenser_temperature_spec=TemperatureSpec.atBubblePoint,
        property_package=m.fs.properties,
    )
    column.feed.flow_mol.fix(40)
    column.feed.temperature.fix(368)
    column.feed.pressure.fix(101325)
    column.feed.mole_frac_comp.fix(0.5)
    column.condenser.reflux_ratio.fix(1.4)
    column.condenser.condenser_pressure.fix(101325)
    column.reboiler.boilup_ratio.fix(1.3)
    return m


def purity(m: Any) -> Any:
    return m.fs.column.condenser.distillate.mole_frac_comp[0, "benzene"]


@contextlib.contextmanager
def timing(solver: str) -> Iterator[list[float]]:
    """Collects the seconds of each call, whoever made the solver."""
    times = []
    registered = pyo.SolverFactory.get_class(solver)
    solve = registered.solve

    def timed(*arguments: Any, **keywords: Any) -> Any:
        start = time.perf_counter()
        results = solve(*arguments, **keywords)
        times.append(time.perf_counter() - start)
        return results

    with mock.patch.object(registered, "solve", timed):
        yield times


def simulate(solver: str, trays: int) -> tuple[Any, list[float]]:
    m = make_column(trays)
    with timing(solver) as times:
        m.fs.column.initialize(solver=solver, optarg={"tol": 1e-6, "bound_push": 1e-8})
        pyo.assert_optimal_termination(pyo.SolverFactory(solver).solve(m))
    return m, times


def compare_simulations(peer: str, trays: int, turns: int) -> None:
    runs = [{name: simulate(name, trays) for name in ("qrcuda", peer)} for _ in range(turns)]
    seconds = {name: statistics.median(sum(run[name][1]) for run in runs) for name in runs[0]}
    for name, (m, times) in runs[0].items():
        print(
            f"{name:8} {len(times)} solves in {seconds[name]:.3f} s "
            f"({seconds[name] / seconds['qrcuda']:.1f} times); purity {pyo.value(purity(m)):.8f}"
        )


def compare_sweeps(peer: str, trays: int, cases: int) -> None:
    m, _ = simulate("qrcuda", trays)
    reflux, ratios = m.fs.column.condenser.reflux_ratio, np.linspace(1.4, 2.4, cases)
    start = time.perf_counter()
    rows = qrcuda.pyomo.sweep(m, [(reflux, ratios)], [purity(m)])
    swept = time.perf_counter() - start
    print(f"sweep    {sum(rows['status'] == 'converged')} of {cases} cases in {swept:.3f} s")
    for name in ("qrcuda", peer):
        solver, found = pyo.SolverFactory(name), []
        with timing(name) as times:
            for ratio in ratios:
                reflux.fix(ratio)
                pyo.assert_optimal_termination(solver.solve(m))
                found.append(pyo.value(purity(m)))
        difference = np.abs(rows[purity(m).name] - found).max()
        print(
            f"{name:8} loop in {sum(times):.2f} s ({sum(times) / swept:.0f} times); "
            f"purities differ by {difference:.0e}"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--peer", default="ipopt", help="a solver of Pyomo's")
    parser.add_argument("--trays", type=int, default=10)
    parser.add_argument("--turns", type=int, default=3)
    parser.add_argument("--cases", type=int, default=1000)
    options = parser.parse_args()
    logging.disable(logging.WARNING)
    compare_simulations(options.peer, options.trays, options.turns)
    compare_sweeps(options.peer, options.trays, options.cases)


if __name__ == "__main__":
    main()
