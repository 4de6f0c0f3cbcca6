#!/usr/bin/env python3
"""Times whole processes of qrcuda and a peer on .nl files, in turns, by the AMPL protocol."""

import argparse
import lzma
import os
import statistics
import subprocess
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path


@dataclass
class Run:
    seconds: float
    megabytes: float
    solved: bool


def run(command: list[str], model: Path) -> Run:
    solution = model.with_suffix(".sol")
    solution.unlink(missing_ok=True)
    memory = model.with_suffix(".memory")
    # Through GNU time, as a child's peak memory would otherwise start at this process's.
    measured = ["time", "-f%M", "-o", str(memory), command[0], str(model), "-AMPL", *command[1:]]
    start = time.perf_counter()
    subprocess.run(measured, stdout=subprocess.DEVNULL, check=False)
    seconds = time.perf_counter() - start
    words = solution.read_text().split() if solution.exists() else []
    solved = "objno" in words and int(words[words.index("objno") + 2]) < 100
    return Run(seconds, int(memory.read_text().split()[-1]) / 1024, solved)


def describe(runs: list[Run]) -> tuple[float, str]:
    times = [each.seconds for each in runs]
    middle = statistics.median(times)
    text = f"{middle:8.4f} s ±{(max(times) - min(times)) / middle / 2:4.0%}"
    text += f" {max(each.megabytes for each in runs):6.0f} MB"
    return middle, text + ("       " if all(each.solved for each in runs) else " FAILED")


def compare(source: Path, commands: list[list[str]], repeats: int) -> list[float]:
    with tempfile.TemporaryDirectory() as folder:
        model = Path(folder, "model.nl")
        content = source.read_bytes()
        model.write_bytes(lzma.decompress(content) if source.suffix == ".xz" else content)
        rounds = [[run(command, model) for command in commands] for _ in range(repeats + 1)]
    (ours, our_text), (theirs, their_text) = (
        describe([*runs]) for runs in zip(*rounds[1:], strict=True)
    )
    print(f"{source.name.split('.')[0]:28}{our_text}{their_text}{theirs / ours:7.1f}", flush=True)
    return [ours, theirs]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", nargs="+", type=Path, help=".nl or .nl.xz files")
    parser.add_argument("--peer", default="ipopt", help="any AMPL solver")
    parser.add_argument("--qrcuda", default=os.path.join("build", "bin", "qrcuda"))
    parser.add_argument("--option", action="append", default=[], help="a key=value for qrcuda")
    parser.add_argument("--repeats", type=int, default=5, help="after one run to warm up")
    options = parser.parse_args()
    commands = [[options.qrcuda, *options.option], [options.peer]]
    print(f"{'':28}{'qrcuda':>16}{Path(options.peer).name:>33}{'ratio':>24}")
    times = [compare(model, commands, options.repeats) for model in options.models]
    ours, theirs = map(sum, zip(*times, strict=True))
    mean = statistics.geometric_mean(peer / own for own, peer in times)
    print(f"In all {ours:.3f} s and {theirs:.3f} s: {theirs / ours:.1f}; geometric mean {mean:.1f}")


if __name__ == "__main__":
    main()
