#!/usr/bin/env python3
"""Sweeps the steam cycle, and then makes the same calls of CoolProp from a plain loop."""

import argparse
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

import qrcuda

FOLDER = Path(__file__).resolve().parents[1] / "models/steam"
sys.path.insert(0, str(FOLDER))
import steam_cycle  # noqa: E402

FUNCTIONS: list[Callable[..., Any]] = [
    steam_cycle.steam,
    steam_cycle.saturated,
    steam_cycle.enthalpy,
]


def seconds(work: Callable[[], object]) -> float:
    start = time.process_time()
    work()
    return time.process_time() - start


def calls_in(inputs: dict[str, Any]) -> list[tuple[Callable[..., Any], tuple[float, ...]]]:
    calls = []

    def recorded(function: Callable[..., Any]) -> Callable[..., Any]:
        def call(*arguments: float) -> Any:
            result = function(*arguments)
            calls.append((function, arguments))
            return result

        return call

    functions = {function.__name__: (recorded(function), True) for function in FUNCTIONS}
    qrcuda.open(FOLDER / "steam_cycle.a4c", functions=functions).sweep(inputs, "efficiency")
    return calls


def by_hand(boiler: float, live: float, condenser: float) -> object:
    """The four calls that one cycle needs when it is worked out in order."""
    exhaust = steam_cycle.enthalpy(condenser, steam_cycle.steam(boiler, live)[0][1])
    return exhaust, steam_cycle.enthalpy(boiler, steam_cycle.saturated(condenser)[0][1])


def race(title: str, table: Any) -> None:
    inputs = dict(zip(["P_boiler", "T_live", "P_condenser"], table, strict=True))
    model, calls, count = steam_cycle.open_cycle(), calls_in(inputs), len(table[0])
    assert set(model.sweep(inputs, "efficiency")["status"]) == {"converged"}
    ours = seconds(lambda: model.sweep(inputs, "efficiency"))
    same = seconds(lambda: [function(*arguments) for function, arguments in calls])
    least = seconds(lambda: [by_hand(*row) for row in zip(*table, strict=True)])
    print(
        f"{title}: {1e6 * ours / count:.0f} µs and {len(calls) / count:.1f} calls a row. Of that "
        f"time, those calls alone take {same / ours:.2f}, and the four by hand {least / ours:.2f}."
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=2000)
    count = parser.parse_args().rows
    uniform = np.random.default_rng(1).uniform
    race("Boiler pressures", [np.linspace(4e6, 16e6, count), [773.15] * count, [1e4] * count])
    race("Random", [uniform(4e6, 16e6, count), uniform(700, 850, count), uniform(5e3, 5e4, count)])


if __name__ == "__main__":
    main()
