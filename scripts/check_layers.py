#!/usr/bin/env python3
"""Checks that the files named include only what docs/architecture.md allows their layer."""

import re
import sys
from pathlib import Path

LAYERS = "support system readers codegen kernels solver plugin session sweep cli gui python".split()  # noqa: SIM905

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
    ("(?!sweep/mpi.cpp)", r"mpi\.h", "MPI is a module"),
    ("(?!gui/)", "gtk|glib", "the GUI is optional"),
    ("(?!python/)", "nanobind", "Python is optional"),
    ("gui/|python/", "cli/", "the programs are independent"),
    (
        "session/|sweep/|cli/|gui/|python/",
        r"solver/solver\.hpp",
        "hosts solve through the plugin API",
    ),
    ("", "tests/|benchmarks/", "the product does not need its tests"),
]


def fault_of(file: str, header: str) -> str | None:
    own, other = (name.split("/")[0] for name in (file, header))
    if other in LAYERS and LAYERS.index(other) > LAYERS.index(own):
        return f"{other}/ comes after {own}/"
    for files, headers, reason in RULES:
        if re.match(files, file) and re.match(headers, header):
            return reason
    return None


def main() -> None:
    faults = [
        f"{file}:{number}: may not include {found[1]}: {fault}"
        for file in sys.argv[1:]
        if file.split("/")[0] in LAYERS
        for number, line in enumerate(Path(file).read_text(encoding="utf-8").splitlines(), 1)
        if (found := re.match(r'\s*#include ["<](.+)[">]', line))
        and (fault := fault_of(file, found[1]))
    ]
    sys.exit("\n".join(faults) or None)


if __name__ == "__main__":
    main()
