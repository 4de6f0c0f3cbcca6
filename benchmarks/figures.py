"""What the benchmark scripts have in common: timed processes, and results as JSON and SVG."""

import argparse
import json
import os
import re
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable
from dataclasses import asdict, dataclass
from pathlib import Path


@dataclass
class Run:
    seconds: float
    megabytes: float
    solved: bool


@dataclass
class Figure:
    """Several runs of one model in one way."""

    model: str
    way: str
    seconds: float
    least: float
    most: float
    megabytes: float
    solved: bool
    ratio: float | None = None  # Of a peer's time to qrcuda's.

    def __str__(self) -> str:
        spread = (self.most - self.least) / self.seconds / 2
        text = f"{self.model:27} {self.way:13} {self.seconds:9.4f} s ±{spread:4.0%}"
        text += f"{self.megabytes:7.0f} MB" if self.megabytes else ""
        text += f"{self.ratio:9.2f}" if self.ratio else ""
        return text + ("" if self.solved else "  not solved")


def summarise(model: str, way: str, runs: list[Run]) -> Figure:
    times = [run.seconds for run in runs]
    megabytes = max(run.megabytes for run in runs)
    solved = all(run.solved for run in runs)
    return Figure(model, way, statistics.median(times), min(times), max(times), megabytes, solved)


def run_process(command: list[str], limit: float) -> Run:
    with tempfile.NamedTemporaryFile("r") as memory:
        # Through GNU time, as a child's peak memory would otherwise start at this process's.
        measured = ["time", "-f%M", "-o", memory.name, "timeout", "-sKILL", str(limit), *command]
        start = time.perf_counter()
        status = subprocess.call(measured, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        seconds = time.perf_counter() - start
        return Run(seconds, int(memory.read().split()[-1]) / 1024, status == 0)


def make_parser(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--qrcuda", default=os.path.join("build", "bin", "qrcuda"))
    parser.add_argument("--option", action="append", default=[], help="a key=value for qrcuda")
    parser.add_argument("--repeats", type=int, default=5, help="after one run to warm up")
    parser.add_argument("--json", type=Path, help="a file for the figures")
    parser.add_argument("--plot", type=Path, help="an SVG file; needs Matplotlib")
    return parser


def publish(figures: list[Figure], options: argparse.Namespace) -> None:
    name = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    hardware = f"{name[1] if name else os.uname().machine}, {len(os.sched_getaffinity(0))} threads"
    print("On", hardware)
    if options.json:
        record = {"hardware": hardware, "measurements": [asdict(figure) for figure in figures]}
        options.json.write_text(json.dumps(record, indent=2) + "\n")
    if options.plot:
        plot(figures, hardware, options.plot)


def plot(figures: list[Figure], title: str, file: Path) -> None:
    import matplotlib.figure

    matplotlib.rcParams["text.parse_math"] = False
    models = list(dict.fromkeys(figure.model for figure in figures))
    picture = matplotlib.figure.Figure((8, 1.5 + 0.3 * len(models)), layout="constrained")
    axes = picture.add_subplot(xscale="log", xlabel="seconds; only what was solved", title=title)
    for way in dict.fromkeys(figure.way for figure in figures):
        own = [figure for figure in figures if figure.way == way and figure.solved]
        spread = [[f.seconds - f.least for f in own], [f.most - f.seconds for f in own]]
        rows = [models.index(f.model) for f in own]
        axes.errorbar([f.seconds for f in own], rows, xerr=spread, fmt="o", label=way)
    axes.set_yticks(range(len(models)), models)
    axes.xaxis.set_major_formatter("{x:g}")
    picture.legend(loc="outside right")
    picture.savefig(file)


def race(name: str, ours: Callable[[], object], peer: Callable[[], object], turns: int = 5) -> None:
    """Prints the least processor time of each over alternating turns, and ours over the peer's."""
    least = [float("inf")] * 2
    for _ in range(turns):
        for side, work in enumerate((ours, peer)):
            start = time.process_time()
            work()
            least[side] = min(least[side], time.process_time() - start)
    print(f"{name:56} {least[0]:8.4f} s {least[1]:8.4f} s {least[0] / least[1]:6.2f}", flush=True)
