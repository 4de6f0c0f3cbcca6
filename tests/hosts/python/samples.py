"""Models that several tests use."""

import logging
import os
from pathlib import Path

import pyomo.environ as pyo

MODELS = Path(__file__).resolve().parents[3] / "models"
FUNCTIONS = str(Path(os.environ["QRCUDA_BUILD"]) / "mocks" / "libfunctions.so")
os.environ["XDG_CONFIG_HOME"] = os.devnull  # The user's preferred units are not for the tests.
logging.getLogger("qrcuda").addHandler(logging.NullHandler())


def circle():
    """Its root is x = 3, y = 4."""
    m = pyo.ConcreteModel()
    m.x = pyo.Var(initialize=1, bounds=(0, None))
    m.y = pyo.Var(initialize=1)
    m.radius = pyo.Var(initialize=5)
    m.radius.fix()
    m.offset = pyo.Param(initialize=1, mutable=True)
    m.on_circle = pyo.Constraint(expr=m.x**2 + m.y**2 == m.radius**2)
    m.on_line = pyo.Constraint(expr=m.y == m.x + m.offset)
    return m


def x_on_circle(radius, offset):
    return (-offset + (2 * radius**2 - offset**2) ** 0.5) / 2


def names(components):
    return sorted(component.name for component in components)
