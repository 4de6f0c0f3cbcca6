#!/usr/bin/env python3
"""Fits NIST's nonlinear regression problems from both starts, and counts the digits that agree.

FOLDER holds the .dat files of the Statistical Reference Datasets. Each model y = f is written
implicitly, as y + y^3 = z + z^3 with z = f, so that every experiment needs a solve.
"""

import argparse
import re
import tempfile
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

import qrcuda


class Problem(NamedTuple):
    formula: str
    parameters: list[str]
    numbers: Any  # By parameter: two starts, the certified value and its standard error.
    data: dict[str, Any]


def read_problem(text: str) -> Problem:
    model = re.search(r"(?s)\n +(y|log\[y\]) += (.*?)\+ +e\s", text)
    assert model
    formula = model[2].translate(str.maketrans("[]", "()")).replace("**", "^")
    rows = re.findall(r"(?m)^ +(b\d+) += (.*)", text)
    heading, *lines = text.rpartition("Data:")[2].strip().splitlines()
    data = dict(zip(heading.split(), np.loadtxt(lines).T, strict=True))
    data["y"] = data["y"] if model[1] == "y" else np.log(data["y"])
    numbers = np.loadtxt([numbers for _, numbers in rows])
    return Problem(formula.replace("pi", repr(np.pi)), [name for name, _ in rows], numbers, data)


def fit_from(problem: Problem, start: Any) -> qrcuda.Fit:
    given = dict(zip(problem.parameters, start, strict=True))
    given |= {name: values[0] for name, values in problem.data.items() if name != "y"}
    with tempfile.NamedTemporaryFile("w", suffix=".a4c") as file:
        file.write(f"""REQUIRE "system.a4l"; MODEL nist; {", ".join(given)}, y, z IS_A solver_var;
            z = {problem.formula}; y + y^3 = z + z^3; END nist;""")
        file.flush()
        model = qrcuda.open(file.name)
    for name, value in given.items():
        model.fix(name, value)
    return model.fit(problem.data, problem.parameters)


def digits(found: dict[str, float], certified: Any) -> float:
    errors = np.abs(np.array(list(found.values())) / certified - 1)
    return float(-np.log10(max(errors.max(), 1e-11)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    print(f"{'':12}{'start':>6}{'estimates':>11}{'errors':>8}")
    for file in sorted(parser.parse_args().folder.glob("*.dat")):
        problem = read_problem(file.read_text())
        *starts, values, errors = problem.numbers.T
        for number, start in enumerate(starts, 1):
            try:
                fit = fit_from(problem, start)
                agreed = digits(fit.estimates, values), digits(fit.standard_errors, errors)
                outcome = "{:11.1f}{:8.1f}".format(*agreed)
            except qrcuda.NotSolved as failure:
                outcome = f"  {failure.report.status}"
            print(f"{file.stem:12}{number:6}{outcome}", flush=True)


if __name__ == "__main__":
    main()
