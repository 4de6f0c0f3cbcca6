"""Tries the launch parameters whose defaults are estimates, and names the best."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from gpu_check.checker import Checker
from gpu_check.solves import check_solve, solve_on, solve_seconds
from gpu_check.sweeps import Runner, Sweep, column_sweep, flash_sweep

# Each list has the rivals of one default.
LAUNCHES = [f"gpu_launch={way}" for way in ("graph", "streams", "serial")]
SWEEP_RIVALS = [
    [f"gpu_warps={warps}" for warps in (2, 4, 16, 32)],
    [f"gpu_streams={streams}" for streams in (1, 4)],
    [f"gpu_waves={waves}" for waves in (0.5, 2, 4)],
    LAUNCHES,
]
SOLVE_RIVALS = [
    LAUNCHES,
    [f"gpu_candidates=fixed candidates={count}" for count in (1, 8)],
    [f"gpu_min_instances={count}" for count in (1, 1024)],
]
LEAST_GAIN = 0.02


def sweep_timer(checker: Checker, sweep: Sweep) -> Callable[..., float]:
    """The first run, with the defaults, finds the size that the others keep."""
    runner, count = Runner(checker, sweep), 0

    def seconds(*flags: str) -> float:
        nonlocal count
        report = runner.on_gpu(count, *flags) if count else runner.sized_on_gpu(checker.limit / 100)
        count = report["scenarios"]
        runner.check_rows(report)
        return float(report["seconds"]["sweep"])

    return seconds


def solve_timer(checker: Checker, model: Path) -> Callable[..., float]:
    cpu = None

    def seconds(*flags: str) -> float:
        nonlocal cpu
        cpu = cpu or solve_on(checker, "cpu", model)
        gpu = solve_on(checker, "cuda", model, *flags)
        check_solve(gpu, cpu)
        return solve_seconds(gpu)

    return seconds


def time_defaults(checker: Checker, timer: Callable[..., float]) -> dict[str, Any]:
    """Twice, as a gain within the spread of two equal runs is noise."""
    fast, slow = sorted((timer(), timer()))
    spread = slow / fast - 1
    remark = f"{fast:.3g} s; two runs differ by {spread:.0%}"
    return {"timed_seconds": fast, "spread": spread, "remark": remark}


def time_rival(
    checker: Checker, timer: Callable[..., float], options: list[str], default_seconds: float
) -> dict[str, Any]:
    gain = default_seconds / timer(*(f"--option={option}" for option in options))
    return {"options": options, "gain": gain, "remark": f"{gain:.2f} times the defaults' speed"}


def tune(
    checker: Checker, name: str, timer: Callable[..., float], rivals: Sequence[Sequence[str]]
) -> None:
    """One parameter after another, each with the best so far of those before it."""
    defaults = checker.check(f"{name}, defaults", time_defaults, timer)
    if not defaults["passed"]:
        checker.record(f"{name}, other options", passed=False, ran=False, remark="no baseline")
        return
    margin = 1 + max(defaults["spread"], LEAST_GAIN)
    best: dict[str, Any] = {"options": [], "gain": 1.0}
    for choices in rivals:
        kept = best["options"]
        for choice in choices[: 1 if checker.is_small else None]:
            options = [*kept, *choice.split()]
            title = f"{name}, {' '.join(options)}"
            trial = checker.check(title, time_rival, timer, options, defaults["timed_seconds"])
            if trial["passed"] and trial["gain"] > best["gain"] * margin:
                best = {"options": options, "gain": trial["gain"]}
    checker.best[name] = best


def tuning_stage(checker: Checker) -> None:
    for sweep in (column_sweep(checker), flash_sweep()):
        tune(checker, f"sweep of {sweep.name}", sweep_timer(checker, sweep), SWEEP_RIVALS)
    column = checker.sized("column", 500, 4)
    tune(checker, f"solve of {column.stem}", solve_timer(checker, column), SOLVE_RIVALS)
