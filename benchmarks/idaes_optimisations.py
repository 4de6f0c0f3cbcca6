#!/usr/bin/env python3
"""Runs a flowsheet under qrcuda.idaes.use(), and repeats each of its optimisations with IPOPT.

    idaes_optimisations.py watertap.flowsheets.nf_dspmde.nf "main()"

IPOPT, with MUMPS, runs from the same start; then from qrcuda's optimum, with its usual barrier and
with one so small that it stays nearby. Times are processor times, IPOPT's process included.
"""

import argparse
import contextlib
import importlib
import io
import os
import sys
import time
from typing import Any

import pyomo.environ as pyo

import qrcuda.idaes

NEARBY = {"mu_init": 1e-9, "bound_push": 1e-10, "bound_frac": 1e-10}


def processor_time() -> float:
    return time.process_time() + os.times().children_user + os.times().children_system


class Comparing(qrcuda.idaes._StandIn):
    has_optimised = has_handed_on = False

    def _optimize(self, *arguments: Any) -> Any:
        self.has_optimised = True
        return super()._optimize(*arguments)

    def _hand_on(self, model: Any, keywords: Any, reason: str) -> Any:
        self.has_handed_on = True
        options = {**(keywords.get("options") or {}), "linear_solver": "mumps"}
        self.options["linear_solver"] = "mumps"
        return super()._hand_on(model, {**keywords, "options": options}, reason)

    def solve(self, model: Any, **keywords: Any) -> Any:
        self.has_optimised = self.has_handed_on = False
        variables = [] if model.is_indexed() else model.component_data_objects(pyo.Var)
        start = [(v, v.value) for v in variables]
        begun = processor_time()
        results = super().solve(model, **keywords)
        if self.has_optimised:
            self.compare(model, keywords, start, processor_time() - begun)
        return results

    def compare(self, model: Any, keywords: Any, start: Any, seconds: float) -> None:
        objective = next(model.component_data_objects(pyo.Objective, active=True))
        found = [(v, v.value) for v, _ in start]
        who = "handed on" if self.has_handed_on else "qrcuda"
        lines = [f"{who:14}{pyo.value(objective):18.10g}{seconds:8.3f} s"]
        for name, point, options in (
            ("IPOPT", start, {}),
            ("  from there", found, {}),
            ("  nearby", found, NEARBY),
        ):
            load(point)
            begun = processor_time()
            own = keywords | {"options": {**(keywords.get("options") or {}), **options}}
            end = self._hand_on(model, own, "a peer").solver.termination_condition
            lines.append(
                f"{name:14}{pyo.value(objective):18.10g}{processor_time() - begun:8.3f} s  {end}"
            )
        load(found)
        print("\n".join(lines), file=sys.__stdout__, flush=True)


def load(point: list[tuple[Any, float]]) -> None:
    for variable, value in point:
        variable.set_value(value, skip_validation=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("module")
    parser.add_argument("call")
    arguments = parser.parse_args()
    vars(qrcuda.idaes)["_StandIn"] = Comparing
    with qrcuda.idaes.use(), contextlib.redirect_stdout(io.StringIO()):
        exec(arguments.call, dict(vars(importlib.import_module(arguments.module))))


if __name__ == "__main__":
    main()
