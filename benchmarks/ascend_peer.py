#!/usr/bin/env python3
"""ascend_peer.py FILE MODEL "a; b; SOLVE" [SOLVER]: runs methods and solves in ASCEND itself."""

import sys

import ascpy


def solve(simulation: "ascpy.Simulation", name: str) -> None:
    solver = ascpy.Solver(name)
    simulation.build()
    simulation.setSolver(solver)
    parameters = simulation.getParameters()
    for parameter in parameters:
        if parameter.getName() == "timelimit":
            parameter.setIntValue(parameter.getIntUpperBound())
    simulation.setParameters(parameters)
    simulation.solve(solver, ascpy.SolverReporter())


def main() -> None:
    file, model, steps, *solver = sys.argv[1:]
    library = ascpy.Library()
    library.load(file)
    kind = library.findType(model)
    simulation = kind.getSimulation("simulation", False)
    for step in map(str.strip, steps.split(";")):
        if step == "SOLVE":
            solve(simulation, solver[0] if solver else "QRSlv")
        else:
            simulation.run(kind.getMethod(step))


if __name__ == "__main__":
    main()
