"""Sweeps that are sized by the clock, with a sample of their rows checked by the CPU."""

from __future__ import annotations

import csv
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from gpu_check.checker import MODELS, Checker, compare, require

MOST_SCENARIOS = 5_000_000  # Their rows take some 200 MB of the scratch folder.
SAMPLE_SIZE = 100


@dataclass(frozen=True)
class Sweep:
    """Over a range without folds, so that each row has one right answer."""

    model: Path
    input: str
    low: float
    high: float
    flags: tuple[str, ...]
    least: int = 2048  # The scenarios of its pilot run.
    units: str = ""  # Without them a dimensioned input gets a note, and a note fails the check.

    @property
    def name(self) -> str:
        return self.model.stem + " with sensitivities" * ("--sensitivities" in self.flags)

    def vary(self, count: int, share: float = 1) -> str:
        """So many scenarios, over that share of the range about its middle."""
        margin = (self.high - self.low) * (1 - share) / 2
        low, high = (f"{end}{self.units}" for end in (self.low + margin, self.high - margin))
        return f"--vary={self.input}={low}:{high}:{count}"


def column_sweep(checker: Checker, trays: int = 200, *flags: str) -> Sweep:
    """In a column much taller than the default, many scenarios go to the single solver."""
    model = checker.sized("column", trays, 4)
    return Sweep(model, "reflux_ratio", 1, 3, ("--print=reboiler_duty", *flags))


def flash_sweep() -> Sweep:
    return Sweep(MODELS / "flash.a4c", "P", 1e5, 3e5, ("--print=T",), least=1_000_000, units="{Pa}")


def size_by_clock(run: Callable[[int], Any], least: int, most: int, seconds: float) -> Any:
    """The report of a sweep that took about so many seconds, after shorter ones as pilots.

    A pilot that does not fill the card understates its rate, so one scaling may not be enough.
    """
    report = run(min(least, most))
    for _ in range(3):
        count, taken = report["scenarios"], report["seconds"]["sweep"]
        if count >= most or taken >= seconds / 2:
            break
        report = run(min(most, int(count * seconds / taken)))
    return report


def rate_of(report: Any) -> float:
    return float(report["scenarios"] / report["seconds"]["sweep"])


class Runner:
    """Runs one sweep at several sizes. Each run replaces the file of rows."""

    def __init__(self, checker: Checker, sweep: Sweep) -> None:
        self.checker, self.sweep = checker, sweep
        self.least, self.most = (8, 40) if checker.is_small else (sweep.least, MOST_SCENARIOS)
        self.rows = checker.scratch / "rows.csv"
        self.references: dict[str, list[float]] = {}

    def run(self, *flags: str) -> Any:
        for earlier in self.checker.scratch.glob("rows.*"):
            earlier.unlink()
        words = (*self.sweep.flags, *flags, f"--output={self.rows}")
        return self.checker.qrcuda("sweep", self.sweep.model, *words)

    def on_gpu(self, count: int, *flags: str) -> Any:
        report = self.run(self.sweep.vary(count), "--backend=cuda", *flags)
        require(not report["notes"], " ".join(report["notes"]))
        require(report["backend"] == "cuda", "the sweep ran on the CPU")
        return report

    def sized_on_gpu(self, seconds: float) -> Any:
        return size_by_clock(self.on_gpu, self.least, self.most, seconds)

    def cpu_rate(self, count: int, threads: int, seconds: float) -> float:
        """On a stretch of the same grid: a coarser one has worse starts, and flatters the GPU."""

        def run(part: int) -> Any:
            vary = self.sweep.vary(part, (part - 1) / (count - 1))
            return self.run(vary, "--backend=cpu", f"--option=threads={threads}")

        return rate_of(size_by_clock(run, max(self.least // 8, 32), count, seconds))

    def sample(self, count: int) -> list[list[str]]:
        """Rows from the first to the last, an odd number apart so that they meet every lane."""
        stride, lines, number = count // SAMPLE_SIZE | 1, [], -1
        with self.rows.open(encoding="utf-8") as file:
            file.readline()
            for number, line in enumerate(file):
                if number % stride == 0 or number == count - 1:
                    lines.append(line)
        require(number + 1 == count, f"{number + 1} of {count} rows were written")
        return list(csv.reader(lines))

    def check_rows(self, report: Any) -> None:
        """Those of the latest run, whose report this is."""
        count, alone = report["scenarios"], report["solved_alone"]
        require(alone <= count / 50, f"the CPU solved {alone} of {count} scenarios")
        sample = self.sample(count)
        compare(results_of(sample), self.reference([row[0] for row in sample]))

    def reference(self, inputs: list[str]) -> list[float]:
        text = "\n".join([self.sweep.input, *inputs, ""])
        if text not in self.references:
            cases = self.checker.scratch / "cases.csv"
            cases.write_text(text)
            self.run(f"--cases={cases}", "--backend=cpu")
            with self.rows.open(encoding="utf-8") as file:
                self.references[text] = results_of(list(csv.reader(file))[1:])
        return self.references[text]


def results_of(rows: list[list[str]]) -> list[float]:
    return [float(cell) for row in rows for cell in row[2:]]


def default_streams(checker: Checker) -> int:
    solvers = checker.qrcuda("solvers")["solvers"]
    defaults = {o["key"]: o["default"] for solver in solvers for o in solver.get("options", [])}
    return int(defaults["gpu_streams"])


def costs_of(report: Any, streams: int) -> dict[str, Any]:
    count, seconds, work = report["scenarios"], report["seconds"]["sweep"], report["work"]
    # The streams run side by side, so the mean of their times is what the clock sees.
    phases = {name: summed / streams for name, summed in work["seconds"].items()}
    counts = ("factorizations", "residual_passes", "bytes")
    return {
        "scenarios": count,
        "seconds": seconds,
        "scenarios_per_second": count / seconds,
        "per_scenario": {name: work[name] / count for name in counts},
        "bytes_per_second": work["bytes"] / seconds,
        "phase_seconds": {**phases, "host": max(seconds - sum(phases.values()), 0)},
    }


def time_sweep(checker: Checker, sweep: Sweep) -> dict[str, Any]:
    runner, seconds = Runner(checker, sweep), checker.limit / 30
    report = runner.sized_on_gpu(seconds)
    runner.check_rows(report)
    rate, count = rate_of(report), report["scenarios"]
    one, every = (rate / runner.cpu_rate(count, threads, seconds / 3) for threads in (1, 0))
    return {
        "times_cpu": one,
        "remark": f"{rate:,.0f} a second; the ratio is to one CPU thread",
        "sweep": {**costs_of(report, default_streams(checker)), "times_all_threads": every},
    }


def sweep_stage(checker: Checker) -> None:
    for sweep in (
        column_sweep(checker),
        Sweep(checker.sized("power", 54, 6), "load", 0.5, 1.5, ("--print=V[1]",)),
        # The factors of a much wider mesh fill in too heavily for tiles.
        Sweep(checker.sized("grid", 64, 8), "rate", 1, 6, ("--print=u[4][4]",)),
        flash_sweep(),
        column_sweep(checker, 30, "--sensitivities"),
    ):
        checker.check(sweep.name, time_sweep, sweep)
