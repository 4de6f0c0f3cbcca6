"""The benchmarks, and the constants of the cost model that follow from them."""

from __future__ import annotations

import os
import shutil
from pathlib import Path
from typing import Any

from gpu_check.checker import Checker, NotRun, need_cudss, require


def time_start(checker: Checker, model: Path) -> None:
    shutil.rmtree(os.environ["QRCUDA_CACHE_DIR"], ignore_errors=True)
    flags = ["--backend=cuda", "--steps=on_load; SOLVE"]
    cold, warm = (checker.qrcuda("solve", model, *flags) for _ in range(2))
    require(warm["placement"]["gpu"]["blocks"] > 0, " ".join(warm["notes"]))
    checker.constants["seconds_to_start"] = warm["seconds"]["compile"]
    compiling = cold["seconds"]["compile"] - warm["seconds"]["compile"]
    checker.constants["seconds_to_compile_a_form"] = compiling / cold["forms"]


def time_passes(checker: Checker, model: Path, steps: dict[int, Any]) -> dict[str, Any]:
    report = checker.qrcuda("bench", "evaluate", model, "--backend=cuda")
    seconds = {(row["work"], row["place"]): row["seconds"] for row in report["measurements"]}
    on_cpu = min(s for (work, place), s in seconds.items() if work == "jacobian" and "CPU" in place)
    on_gpu = seconds["jacobian", "GPU, fused"]
    if ("direction", "GPU, cuDSS") in seconds:
        first, later = (seconds[work, "GPU, cuDSS"] for work in ("first direction", "direction"))
        steps[report["largest_block"]] = {"analysis": first - later, "step": later}
    # The size at which the CPU's pass takes as long as the least that the GPU's has taken.
    rows = report["equations"] * on_gpu / on_cpu
    checker.constants["gpu_min_block"] = min(rows, checker.constants.get("gpu_min_block", rows))
    return {"times_cpu": on_cpu / on_gpu, "remark": "the Jacobian", "report": report}


def time_saturation(checker: Checker, model: Path) -> dict[str, Any]:
    plot = checker.output / "saturation.svg"
    report = checker.qrcuda("bench", "saturation", model, "--backend=cuda", f"--plot={plot}")
    point = report["saturation_point"]
    row = {row["vectors"]: row for row in report["curve"]}[point]
    gain = row["one_at_a_time_seconds"] / row["seconds"]
    remark = f"{point} at once, {gain:.3g} times as fast as one at a time; see {plot.name}"
    return {"remark": remark, "report": report}


def fit_cudss(checker: Checker, steps: dict[int, Any]) -> None:
    """The straight lines of kernels/cuda/cost_model.hpp, through the ends of what was measured."""
    need_cudss()
    if len(steps) < 2:
        raise NotRun("cuDSS was timed on fewer than two models")
    small, large = min(steps), max(steps)
    for part in ("analysis", "step"):
        slope = (steps[large][part] - steps[small][part]) / (large - small)
        checker.constants[f"cudss_{part}_seconds_per_row"] = slope
        checker.constants[f"cudss_{part}_seconds"] = steps[small][part] - slope * small


def benchmarks_stage(checker: Checker) -> None:
    sizes = [("grid", 8), ("grid", 12)]
    if not checker.is_small:
        sizes = [("column", 100), ("column", 2000), ("grid", 300)]
    models = [checker.sized(*size) for size in sizes]
    checker.check(f"starting on {models[0].name}", time_start, models[0])
    checker.check(f"saturation of {models[0].name}", time_saturation, models[0])
    steps: dict[int, Any] = {}
    for model in models:
        checker.check(f"passes over {model.name}", time_passes, model, steps)
    checker.check("the costs of cuDSS", fit_cudss, steps)
