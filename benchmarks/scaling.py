#!/usr/bin/env python3
"""Runs `qrcuda bench solve` on the bundled column and grid, from 10^4 to 10^6 equations."""

import json
import math
import subprocess
import tempfile
from pathlib import Path

from figures import Figure, make_parser, publish

MODELS = Path(__file__).resolve().parents[1] / "models"


def model_text(family: str, equations: int) -> str:
    if family == "column":
        file, parent = "column.a4c", f"alcohol_column(trays :== {equations // 29};)"
    else:
        file, parent = "diffusion.a4c", f"plate(n :== {math.isqrt(equations) + 1};)"
    return (MODELS / file).read_text() + f"MODEL sized REFINES {parent}; END sized;\n"


def measure(family: str, equations: int, command: list[str]) -> list[Figure]:
    with tempfile.TemporaryDirectory() as folder:
        model = Path(folder, "sized.a4c")
        model.write_text(model_text(family, equations))
        result = json.loads(subprocess.check_output([*command, model]))
    return [
        Figure(
            f"{family}, {result['equations']}",
            row["place"] if "peak_bytes" in row else row["work"],
            row["seconds"],
            row["lower_quartile"],
            row["upper_quartile"],
            row.get("peak_bytes", 0) / 2**20,
            solved=True,
        )
        for row in result["measurements"]
    ]


def main() -> None:
    parser = make_parser(__doc__)
    parser.add_argument("--family", action="append", choices=["column", "grid"])
    parser.add_argument("--size", action="append", type=float, help="equations, roughly")
    options = parser.parse_args()
    command = [options.qrcuda, "bench", "solve", "--json", f"--repeats={options.repeats}"]
    command += [f"--option={option}" for option in options.option]
    figures = []
    for family in options.family or ["column", "grid"]:
        for size in options.size or [1e4, 1e5, 1e6]:
            for figure in measure(family, int(size), command):
                print(figure, flush=True)
                figures.append(figure)
    publish(figures, options)


if __name__ == "__main__":
    main()
