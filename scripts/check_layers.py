#!/usr/bin/env python3
"""Checks that the files named include only what docs/architecture.md allows their layer."""

import re
import sys
from pathlib import Path

LAYERS = [
    *("core/support/", "core/system/", "readers/", "codegen/", "kernels/", "solver/", "plugin/"),
    *("hosts/chart/", "hosts/session/", "hosts/sweep/", "hosts/studies/"),
    *("hosts/cli/", "hosts/python/", "gui/"),
]

# (the including files, what they may not include, why), beyond the order of the layers.
RULES = [
    ("readers/ascend/", "readers/nl/", "the readers are independent"),
    ("readers/nl/", "readers/ascend/", "the readers are independent"),
    ("codegen/|kernels/|solver/|plugin/", "readers/", "a solver knows no file format"),
    ("kernels/reference/", "codegen/|kernels/(cpu|cuda)/", "the reference is independent"),
    (
        "(?!kernels/cuda/)",
        r"kernels/cuda/|(cuda|nvrtc|cublas|cusparse|cudss)\w*\.h",
        "CUDA is a module",
    ),
    ("(?!hosts/sweep/mpi.cpp)", r"mpi\.h", "MPI is a module"),
    ("(?!gui/)", "gtk|glib", "the GUI is optional"),
    ("(?!hosts/python/)", "nanobind", "Python is optional"),
    ("gui/|hosts/python/", "hosts/cli/", "the programs are independent"),
    ("hosts/|gui/", r"solver/solver\.hpp", "hosts solve through the plugin API"),
    ("", "tests/|benchmarks/", "the product does not need its tests"),
]


def layer_of(file: str) -> int:
    return next((k for k, layer in enumerate(LAYERS) if file.startswith(layer)), -1)


def fault_of(file: str, header: str) -> str | None:
    own, other = layer_of(file), layer_of(header)
    if other > own:
        return f"{LAYERS[other]} comes after {LAYERS[own]}"
    for files, headers, reason in RULES:
        if re.match(files, file) and re.match(headers, header):
            return reason
    return None


def main() -> None:
    faults = [
        f"{file}:{number}: may not include {found[1]}: {fault}"
        for file in sys.argv[1:]
        if layer_of(file) >= 0
        for number, line in enumerate(Path(file).read_text(encoding="utf-8").splitlines(), 1)
        if (found := re.match(r'\s*#include ["<](.+)[">]', line))
        and (fault := fault_of(file, found[1]))
    ]
    sys.exit("\n".join(faults) or None)


if __name__ == "__main__":
    main()
