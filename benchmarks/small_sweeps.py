#!/usr/bin/env python3
"""Times random rows of small systems on one thread: model.sweep, and a Newton loop in numba.

The loop is what an engineer would write, with an exact Jacobian and elimination over its nonzeros.
It starts each row from the base case and stops after a step below 1e-7, with no path or verdict.
"""

import argparse
import math
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import numba
import numpy as np
import sympy
from figures import race

import qrcuda


class Case(NamedTuple):
    rows: int
    start: dict[str, float]
    inputs: dict[str, tuple[float, float]]
    equations: list[str]  # Each is 0, and has its pivot on the diagonal.


def colebrook() -> Case:
    equation = "x + 0.868588963806504*ln(rough/3.7 + 2.51*x/Re)"
    return Case(1_000_000, {"x": 7}, {"Re": (2e4, 1e6), "rough": (1e-4, 1e-2)}, [equation])


def tanks(count: int, tau: tuple[float, float], rows: int) -> Case:
    """A -> B -> C in cooled tanks, with flow back between them."""
    start: dict[str, float] = {}
    equations = []

    def flow(s: str, i: int, feed: str) -> str:
        ahead = f"{feed} - {s}0" if i == 0 else f"(1 + back)*({s}{i - 1} - {s}{i})"
        return ahead + (f" + back*({s}{i + 1} - {s}{i})" if i + 1 < count else "")

    for i in range(count):
        first, second = f"exp(12 - 4000/T{i})*a{i}^2", f"exp(13 - 5000/T{i})*b{i}"
        start |= {f"a{i}": 0.6, f"b{i}": 0.3, f"T{i}": 340}
        equations += [
            f"{flow('a', i, 'fed')} - tau*{first}",
            f"{flow('b', i, '0')} + tau*({first} - {second})",
            f"{flow('T', i, 'hot')} + tau*(20*{first} + 10*{second} - 0.5*(T{i} - 320))",
        ]
    inputs = {"tau": tau, "fed": (0.8, 1.5), "hot": (315, 345)}
    return Case(rows, start, inputs | ({"back": (0.1, 1)} if count > 1 else {}), equations)


def flash() -> Case:
    antoine = [(9.25, 2772, 53.2), (9.39, 3094, 53.8), (9.55, 3395, 55.4)]
    start: dict[str, float] = {}
    equations = []
    for i, ((a, b, c), z) in enumerate(zip(antoine, ["z0", "z1", "(1 - z0 - z1)"], strict=True)):
        start |= {f"K{i}": 1, f"y{i}": 0.33, f"x{i}": 0.33}
        equations += [
            f"K{i}*P - exp({a} - {b}/(T - {c}))",
            f"y{i} - K{i}*x{i}",
            f"v*y{i} + (1 - v)*x{i} - {z}",
        ]
    inputs = {"P": (1, 3), "v": (0.2, 0.8), "z0": (0.2, 0.45), "z1": (0.2, 0.45)}
    return Case(100_000, start | {"T": 400}, inputs, [*equations, "y0 + y1 + y2 - x0 - x1 - x2"])


def gas() -> Case:
    """Redlich and Kwong's, in reduced terms."""
    equation = "Z^3 - Z^2 + (A - B - B^2)*Z - A*B"
    spelt = equation.replace("A", "(0.42748*P/T^2.5)").replace("B", "(0.08664*P/T)")
    return Case(1_000_000, {"Z": 0.9}, {"P": (0.1, 3), "T": (1.5, 3)}, [spelt])


def pipes(count: int = 5) -> Case:
    """In parallel, by Hazen and Williams's law."""
    equations = [f"{1 + 0.7 * i}*q{i}^1.852*wear - h" for i in range(count)]
    total = " + ".join(f"q{i}" for i in range(count)) + " + leak*sqrt(h) - demand"
    start = {f"q{i}": 1.0 for i in range(count)} | {"h": 2}
    inputs = {"demand": (3, 8), "wear": (1, 1.5), "leak": (0.05, 0.2)}
    return Case(200_000, start, inputs, [*equations, total])


def fin(count: int = 60) -> Case:
    """It conducts and radiates."""
    T = ["root", *(f"T{i}" for i in range(count)), f"T{count - 1}"]
    equations = [
        f"{T[i]} - 2*{T[i + 1]} + {T[i + 2]} - e/{count**2}*({T[i + 1]}^4 - sky^4)"
        for i in range(count)
    ]
    inputs = {"root": (0.9, 1.2), "e": (0.5, 2), "sky": (0.3, 0.6)}
    return Case(50_000, {f"T{i}": 0.9 for i in range(count)}, inputs, equations)


CASES: dict[str, Callable[[], Case]] = {
    "colebrook": colebrook,
    "tank": lambda: tanks(1, (0.5, 2), 300_000),
    "flash": flash,
    "cascade": lambda: tanks(10, (0.05, 0.2), 100_000),
    "gas": gas,
    "pipes": pipes,
    "fin": fin,
}


def model_text(case: Case) -> str:
    lines = ['REQUIRE "atoms.a4l"; MODEL m;', ", ".join([*case.start, *case.inputs])]
    lines += ["IS_A factor;", *(f"{e} = 0;" for e in case.equations), "METHODS METHOD on_load;"]
    lines += [f"FIX {name} := {(low + high) / 2};" for name, (low, high) in case.inputs.items()]
    lines += [f"{name} := {value};" for name, value in case.start.items()]
    return "\n".join([*lines, "END on_load; END m;"])


def elimination(size: int, pattern: set[tuple[int, int]]) -> list[str]:
    lines = []
    for k in range(size):
        lines.append(f"w{k} = 1.0/j{k}_{k}")
        for i in (i for i in range(k + 1, size) if (i, k) in pattern):
            lines += [f"m = j{i}_{k}*w{k}", f"d{i} -= m*d{k}"]
            for j in (j for j in range(k + 1, size) if (k, j) in pattern):
                lines.append(f"j{i}_{j} {'-= ' if (i, j) in pattern else '= -'}m*j{k}_{j}")
                pattern.add((i, j))
    for k in reversed(range(size)):
        known = "".join(f" - j{k}_{j}*d{j}" for j in range(k + 1, size) if (k, j) in pattern)
        lines.append(f"d{k} = (d{k}{known})*w{k}")
    return lines


def newton_step(case: Case) -> list[str]:
    """Statements that find d0, d1... from the unknowns u0, u1... and the inputs p0, p1..."""
    u, p = sympy.symbols(f"u:{len(case.start)}"), sympy.symbols(f"p:{len(case.inputs)}")
    names = dict(zip([*case.start, *case.inputs], u + p, strict=True))
    rows = [sympy.sympify(equation, names) for equation in case.equations]
    slopes = {(i, j): f.diff(x) for i, f in enumerate(rows) for j, x in enumerate(u) if f.has(x)}
    shared, values = sympy.cse([*rows, *slopes.values()], sympy.numbered_symbols("s"))
    targets = [f"d{i}" for i in range(len(u))] + [f"j{i}_{j}" for i, j in slopes]
    lines = [f"{name} = {value}" for name, value in [*shared, *zip(targets, values, strict=True)]]
    return lines + elimination(len(u), set(slopes))


def newton_loop(case: Case) -> Any:
    unknowns = range(len(case.start))
    step = [*newton_step(case), *(f"u{k} -= d{k}" for k in unknowns)]
    step.append(f"if {' and '.join(f'abs(d{k}) <= 1e-7*abs(u{k})' for k in unknowns)}: break")
    row = [f"p{k} = rows[r, {k}]" for k in range(len(case.inputs))]
    row += [*(f"u{k} = base[{k}]" for k in unknowns), "for _ in range(30):"]
    row += [*(f" {line}" for line in step), *(f"out[r, {k}] = u{k}" for k in unknowns)]
    lines = ["def solve(base, rows):", " out = np.empty((len(rows), len(base)))"]
    lines += [" for r in range(len(rows)):", *(f"  {line}" for line in row), " return out"]
    space = {"np": np, "exp": math.exp, "log": math.log, "sqrt": math.sqrt}
    exec("\n".join(lines), space)
    return numba.njit(error_model="numpy")(space["solve"])


def run(name: str, case: Case) -> None:
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "m.a4c").write_text(model_text(case))
        model = qrcuda.open(Path(folder, "m.a4c"))
    model.solve()
    base, loop = np.array([model[k] for k in case.start]), newton_loop(case)
    low, high = np.array(list(case.inputs.values())).T
    rows = np.random.default_rng(1).uniform(low, high, (case.rows, len(low)))

    def sweep() -> dict[str, Any]:
        return model.sweep(dict(zip(case.inputs, rows.T, strict=True)), case.start, threads=1)

    found = sweep()
    np.testing.assert_allclose(np.array([found[k] for k in case.start]).T, loop(base, rows), 1e-8)
    race(f"{name}: {len(base)} unknowns, {case.rows} rows", sweep, lambda: loop(base, rows))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", nargs="*", default=list(CASES), help=", ".join(CASES))
    for chosen in parser.parse_args().models:
        run(chosen, CASES[chosen]())
