"""A solver for large, sparse, square systems of nonlinear equations.

model = qrcuda.open("models/flash.a4c")
model["P"] = "2 bar"
print(model.solve())
"""

from qrcuda import _native
from qrcuda._errors import InputError, MethodFailed, NotSolved, UnknownName
from qrcuda._model import Linearization, Model, open
from qrcuda._report import Finding, Report
from qrcuda._results import Binding, Fit, Optimum, Summary

__all__ = [
    "Binding",
    "Finding",
    "Fit",
    "InputError",
    "Linearization",
    "MethodFailed",
    "Model",
    "NotSolved",
    "Optimum",
    "Report",
    "Summary",
    "UnknownName",
    "open",
]


def __getattr__(name: str) -> str:
    if name != "__version__":
        raise AttributeError(f"module 'qrcuda' has no attribute {name!r}")
    _native.require()
    from qrcuda import _core

    return _core.version
