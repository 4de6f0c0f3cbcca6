#!/usr/bin/env python3
"""Times whole processes of qrcuda and its peers, in turns.

An .nl answer counts only if the reference evaluator finds it within 1e-6.
"""

import argparse
import lzma
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

from figures import Figure, Run, make_parser, publish, run_process, summarise

HERE = Path(__file__).resolve().parent
Ways = dict[str, Callable[[], Run]]


def is_solution(model: Path, checker: Path) -> bool:
    words = model.with_suffix(".sol").read_text().split()
    end = words.index("objno")
    with model.open("rb") as file:
        variables = int(file.readlines(4096)[1].split()[0])
    values = " ".join(words[end - variables : end])
    error = subprocess.check_output([checker, model], input=values, text=True)
    return int(words[end + 2]) < 100 and float(error) <= 1e-6


def run_nl(command: list[str], model: Path, options: argparse.Namespace) -> Run:
    model.with_suffix(".sol").unlink(missing_ok=True)
    run = run_process(command, options.limit)
    checker = Path(options.qrcuda).with_name("bench_check_point")
    run.solved = run.solved and model.with_suffix(".sol").exists() and is_solution(model, checker)
    return run


def nl_ways(source: Path, folder: str, options: argparse.Namespace) -> Ways:
    model = Path(folder, "model.nl")
    content = source.read_bytes()
    model.write_bytes(lzma.decompress(content) if source.suffix == ".xz" else content)
    stub = [str(model), "-AMPL"]
    special = {
        "qrcuda": [options.qrcuda, *stub, *options.option],
        "kinsol": [options.qrcuda, *stub, "solver=kinsol"],
        "casadi": [sys.executable, str(HERE / "casadi_peer.py"), str(model)],
    }
    ways: Ways = {}
    for name in ["qrcuda", *(options.peer or ["ipopt"])]:
        # Another build of a program goes by its whole path.
        label = name if Path(name).name in ways else Path(name).name
        ways[label] = partial(run_nl, special.get(name, [name, *stub]), model, options)
    return ways


def ascend_ways(source: Path, options: argparse.Namespace) -> Ways:
    model = options.model or source.stem
    ours = [options.qrcuda, "solve", str(source), f"--model={model}", f"--steps={options.steps}"]
    ours += [f"--option={option}" for option in options.option]
    host = [str(Path(options.qrcuda).with_name("bench_ascend")), str(source), model, options.steps]
    commands = {"qrcuda": ours, **{name: [*host, name] for name in options.peer or ["QRSlv"]}}
    return {name: partial(run_process, words, options.limit) for name, words in commands.items()}


def ratio(theirs: list[Run], ours: list[Run]) -> float:
    """Turn by turn, so that a drift in the machine's speed cancels."""
    if len(theirs) != len(ours):
        return theirs[0].seconds / statistics.median(run.seconds for run in ours)
    return statistics.median(a.seconds / b.seconds for a, b in zip(theirs, ours, strict=True))


def compare(name: str, ways: Ways, repeats: int) -> list[Figure]:
    runs = {way: [run()] for way, run in ways.items()}
    # A run that fails or takes long is not repeated: warming up would not change it.
    again = [way for way, [first] in runs.items() if first.solved and first.seconds < 20]
    for _ in range(repeats):
        for way in again:
            runs[way].append(ways[way]())
    timed = {way: own[1:] or own for way, own in runs.items()}
    ours, *theirs = (summarise(name, way, own) for way, own in timed.items())
    for peer in theirs:
        if ours.solved and peer.solved:
            peer.ratio = ratio(timed[peer.way], timed[ours.way])
    print(ours, *theirs, sep="\n", flush=True)
    return [ours, *theirs]


def main() -> None:
    parser = make_parser(__doc__)
    parser.add_argument("models", nargs="+", type=Path, help=".nl, .nl.xz or .a4c files")
    parser.add_argument("--peer", action="append", help="kinsol, casadi, an AMPL or ASCEND solver")
    parser.add_argument("--model", help="in an .a4c file, whose peers run inside ASCEND")
    parser.add_argument("--steps", default="on_load; SOLVE", help="its methods")
    parser.add_argument("--limit", type=float, default=600, help="seconds for one run")
    options = parser.parse_args()
    figures: list[Figure] = []
    for source in options.models:
        with tempfile.TemporaryDirectory() as folder:
            is_nl = ".nl" in source.suffixes
            ways = nl_ways(source, folder, options) if is_nl else ascend_ways(source, options)
            name = options.model or source.name.split(".")[0]
            figures += compare(name, ways, options.repeats)
    for way in dict.fromkeys(figure.way for figure in figures if figure.ratio):
        ratios = [figure.ratio for figure in figures if figure.way == way and figure.ratio]
        mean = statistics.geometric_mean(ratios)
        print(f"{way} solved {len(ratios)}, in {mean:.1f} times qrcuda's time (geometric mean)")
    publish(figures, options)


if __name__ == "__main__":
    main()
