"""Each model's last solution, so that a new solver object takes the path from there too."""

from typing import Any
from weakref import WeakKeyDictionary

from qrcuda.pyomo._system import System

# The leaves go by their identities, as references to them would keep the model alive.
_solutions: WeakKeyDictionary[Any, tuple[list[int], list[float]]] = WeakKeyDictionary()


def remember(model: Any, system: System, point: list[float]) -> None:
    _solutions[model] = system.identities, point


def recall(model: Any, system: System) -> None:
    """Tells a system that has been posed of a solution that another one found."""
    identities, point = _solutions.get(model, (system.identities, []))
    if identities is system.identities:
        return
    known, now = dict(zip(identities, point, strict=True)), system.host.point()
    before = [known.get(key, own) for key, own in zip(system.identities, now, strict=True)]
    if all(before[column] == now[column] for _, column in system.unknowns):
        system.host.recall(before)
