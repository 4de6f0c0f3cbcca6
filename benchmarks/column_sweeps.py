#!/usr/bin/env python3
"""Times random rows in several inputs on the bundled column, beside an ordered sweep in one."""

import argparse
import functools
from pathlib import Path

import numpy as np
from figures import race

import qrcuda

INPUTS = ["reflux_ratio", "D", "P", "F"]

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default="column")
    parser.add_argument("--rows", type=int, default=20_000)
    options = parser.parse_args()
    model = qrcuda.open(Path(__file__).parents[1] / "models" / "column.a4c", options.model)
    model.solve()
    sweep = functools.partial(model.sweep, outputs="reboiler_duty", threads=1)
    ordered = {INPUTS[0]: model[INPUTS[0]] * np.linspace(1, 1.6, options.rows)}
    random = np.random.default_rng(1)
    for count in range(1, len(INPUTS) + 1):
        rows = {
            name: model[name] * random.uniform(0.95, 1.05, options.rows) for name in INPUTS[:count]
        }
        assert (sweep(rows)["status"] == "converged").all()
        race(", ".join(rows), functools.partial(sweep, rows), functools.partial(sweep, ordered), 3)
