#!/usr/bin/env python3
"""Initialises and solves an IDAES tray column with each solver named, and times the solver."""

import argparse
import logging
import time
from typing import Any

import idaes
import pyomo.environ as pyo
import qrcuda_pyomo  # noqa: F401
from idaes.core import FlowsheetBlock
from idaes.models.properties.activity_coeff_models.BTX_activity_coeff_VLE import BTXParameterBlock
from idaes.models_extra.column_models import TrayColumn
from idaes.models_extra.column_models.condenser import CondenserType, TemperatureSpec
from pyomo.opt.solver.shellcmd import SystemCallSolver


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


def run(solver: str, trays: int) -> float:
    """Prints the result, and returns the seconds spent in the solver's processes."""
    times = []
    execute = SystemCallSolver._execute_command

    def timed(self: Any, command: Any) -> Any:
        start = time.perf_counter()
        result = execute(self, command)
        times.append(time.perf_counter() - start)
        return result

    SystemCallSolver._execute_command = timed
    idaes.cfg.default_solver = solver
    m = make_column(trays)
    m.fs.column.initialize(solver=solver, optarg={"tol": 1e-6, "bound_push": 1e-8})
    pyo.assert_optimal_termination(pyo.SolverFactory(solver).solve(m))
    SystemCallSolver._execute_command = execute
    benzene = pyo.value(m.fs.column.condenser.distillate.mole_frac_comp[0, "benzene"])
    print(f"{solver:8} {len(times)} solves in {sum(times):.3f} s; distillate {benzene:.8f} benzene")
    return sum(times)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("solvers", nargs="*", default=["qrcuda", "ipopt"], help="on PATH")
    parser.add_argument("--trays", type=int, default=10)
    options = parser.parse_args()
    logging.disable(logging.INFO)
    seconds = [run(solver, options.trays) for solver in options.solvers]
    print(f"The last took {seconds[-1] / seconds[0]:.1f} times as long as the first.")


if __name__ == "__main__":
    main()
