"""Runs programs against the clock, and records how each check ended."""

from __future__ import annotations

import json
import math
import os
import signal
import subprocess
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

HERE = Path(__file__).resolve().parents[1]
IS_BUNDLE = (HERE / "models").is_dir()
MODELS = (HERE if IS_BUNDLE else HERE.parent) / "models"
BUILD = HERE if IS_BUNDLE else Path(os.environ.get("QRCUDA_BUILD", HERE.parent / "build")).resolve()

FAMILIES = {
    "column": ("column.a4c", "alcohol_column(trays :== {0};)"),
    "grid": ("diffusion.a4c", "plate(n :== {0};)"),
    "power": ("power.a4c", "power_grid(rows :== {0}; columns :== {0};)"),
}


class Failure(Exception):
    pass


class NotRun(Exception):
    """The check could not begin, so it says nothing about the GPU."""


def require(holds: object, fault: str) -> None:
    if not holds:
        raise Failure(fault)


def compare(found: Sequence[float], wanted: Sequence[float]) -> None:
    require(len(found) == len(wanted) > 0, "the GPU and the CPU gave different results")
    for ours, theirs in zip(found, wanted):
        is_close = math.isclose(ours, theirs, rel_tol=1e-6, abs_tol=1e-9)
        require(is_close, f"the GPU gave {ours} and the CPU {theirs}")


def verdict(result: dict[str, Any]) -> str:
    return "passed" if result["passed"] else "FAILED" if result["ran"] else "NOT RUN"


def has_cudss() -> bool:
    """Whether the module was built, and its library can be found."""
    module = BUILD / "lib/qrcuda/libqrcuda_cudss.so"
    found = subprocess.run(["ldd", module], capture_output=True, text=True)
    return found.returncode == 0 and "not found" not in found.stdout


def need_cudss() -> None:
    if not has_cudss():
        raise NotRun("cuDSS is missing")


class Checker:
    """What the stages share: sizes, the clock, and the results so far."""

    def __init__(self, scratch: Path, output: Path, models: list[Path], is_small: bool) -> None:
        self.scratch, self.output, self.is_small = scratch, output, is_small
        self.models = [*sorted(MODELS.glob("more/*.nl")), *models]
        self.stage, self.limit, self.deadline = "", math.inf, math.inf
        self.results: list[dict[str, Any]] = []
        self.constants: dict[str, float] = {}
        self.best: dict[str, dict[str, Any]] = {}  # What tuning found, for each piece of work.

    def sized(self, family: str, size: int, small_size: int | None = None) -> Path:
        """The bundled column with so many trays, or the grid or power network with such a side."""
        if self.is_small and small_size:
            size = small_size
        file, parent = FAMILIES[family]
        name = f"{family}_of_{size}"
        model = self.scratch / f"{name}.a4c"
        refinement = f"MODEL {name} REFINES {parent.format(size)}; END {name};"
        model.write_bytes((MODELS / file).read_bytes() + refinement.encode())
        return model

    def need_time(self) -> None:
        if time.monotonic() >= self.deadline:
            raise NotRun("the stage's time was up")

    def run(self, *command: object) -> str:
        with subprocess.Popen(
            [str(word) for word in command],
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            errors="replace",
            start_new_session=True,
        ) as process:
            try:
                seconds = min(self.deadline - time.monotonic(), 1e6)
                output, errors = process.communicate(timeout=seconds)
            except subprocess.TimeoutExpired:
                raise Failure("stopped at the stage's time limit") from None
            finally:
                if process.returncode is None:
                    os.killpg(process.pid, signal.SIGKILL)
        said = f"{output[-1500:]}{errors[-1500:]}"
        require(process.returncode == 0, f"exit status {process.returncode}: {said}")
        return output

    def qrcuda(self, *arguments: object) -> Any:
        return json.loads(self.run(BUILD / "bin/qrcuda", *arguments, "--json"))

    def check(
        self, name: str, work: Callable[..., dict[str, Any] | None], *given: object
    ) -> dict[str, Any]:
        """Records what `work` returns, or why it failed or did not run."""
        start = time.monotonic()
        try:
            self.need_time()
            found = work(self, *given) or {}
        except NotRun as reason:
            found = {"passed": False, "ran": False, "remark": str(reason)}
        except (Failure, OSError, ValueError, LookupError, ArithmeticError) as fault:
            found = {"passed": False, "remark": str(fault)}
        return self.record(name, seconds=time.monotonic() - start, **found)

    def record(self, name: str, **found: object) -> dict[str, Any]:
        result = {"stage": self.stage, "check": name, "passed": True, "ran": True, "seconds": 0.0}
        result.update(found)
        self.results.append(result)
        print(f"{verdict(result):7}", name, result.get("remark", ""), flush=True)
        return result
