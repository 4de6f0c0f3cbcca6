"""Importing this registers qrcuda with Pyomo, as a solver that needs no files."""

from pyomo.version import version_info as _pyomo_version

from qrcuda import _native

_native.require()
if _pyomo_version[:3] < (6, 10, 1):
    raise ImportError("qrcuda.pyomo needs Pyomo 6.10.1 or later")

# ruff: noqa: E402
import pyomo.environ  # noqa: F401
from pyomo.contrib.solver.common.factory import SolverFactory as _SolverFactory

from qrcuda.pyomo._legacy import LegacyQrcuda
from qrcuda.pyomo._solver import Qrcuda
from qrcuda.pyomo._studies import fit, optimize, sample, summarize
from qrcuda.pyomo._sweep import follow, sensitivities, sweep

__all__ = [
    "LegacyQrcuda",
    "Qrcuda",
    "fit",
    "follow",
    "optimize",
    "sample",
    "sensitivities",
    "summarize",
    "sweep",
]

_SolverFactory.register("qrcuda", doc="qrcuda, for square systems of equations")(
    Qrcuda, LegacyQrcuda
)
