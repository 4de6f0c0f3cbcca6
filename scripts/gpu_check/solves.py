"""Single solves on the GPU, beside the CPU's."""

from __future__ import annotations

from pathlib import Path
from typing import Any

from gpu_check.checker import MODELS, Checker, compare, need_cudss, require


def solve_on(checker: Checker, backend: str, model: Path, *flags: str) -> Any:
    return checker.qrcuda("solve", model, "--print=*", f"--backend={backend}", *flags)


def check_solve(gpu: Any, cpu: Any) -> None:
    # Every fallback leaves a note.
    notes = [note for note in gpu["notes"] if note not in cpu["notes"]]
    require(not notes, " ".join(notes))
    require(gpu["placement"]["gpu"]["blocks"] > 0, "no block ran on the GPU")
    compare(list(gpu["values"].values()), list(cpu["values"].values()))


def solve_seconds(report: Any) -> float:
    return float(report["seconds"]["total"] - report["seconds"]["compile"])


def solve(checker: Checker, model: Path, *flags: str) -> dict[str, Any]:
    cpu, gpu = (solve_on(checker, backend, model, *flags) for backend in ("cpu", "cuda"))
    check_solve(gpu, cpu)
    return {
        "times_cpu": solve_seconds(cpu) / solve_seconds(gpu),
        "remark": f"{gpu['placement']['gpu']['equations']} of {gpu['equations']} equations on the "
        f"GPU, with {', '.join(gpu['factorizations'])}; {gpu['seconds']['compile']:.1f} s to start",
    }


def solve_by_cudss(checker: Checker, model: Path) -> dict[str, Any]:
    need_cudss()
    return solve(checker, model, "--option=gpu_linear=cudss")


def models_stage(checker: Checker) -> None:
    column = checker.sized("column", 500, 4)
    grid = checker.sized("grid", 100, 8)
    power = checker.sized("power", 54, 6)
    for model in (column, grid, power, *checker.models):
        checker.check(model.name, solve, model)
    # A system so small would otherwise stay on the CPU.
    whole = ["--option=gpu_min_block=2", "--option=gpu_min_instances=1"]
    checker.check("flash.a4c", solve, MODELS / "flash.a4c", *whole)
    for model in (column, grid, power):
        checker.check(f"{model.name} by cuDSS", solve_by_cudss, model)
