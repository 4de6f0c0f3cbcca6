"""Writes flash.nl, flash.row and flash.col: an ideal benzene-toluene-xylene flash. Needs Pyomo."""

from pathlib import Path

import pyomo.environ as pyo

# log10(p / bar) = a - b / (T / K + c)
ANTOINE = {
    "benzene": (4.018, 1203.8, -53.2),
    "toluene": (4.078, 1343.9, -53.8),
    "xylene": (4.146, 1474.4, -55.4),
}
FEED = {"benzene": 0.4, "toluene": 0.35, "xylene": 0.25}


def flash() -> pyo.ConcreteModel:
    m = pyo.ConcreteModel(name="flash")
    m.components = pyo.Set(initialize=list(FEED))
    m.T = pyo.Var(initialize=350, bounds=(250, 550))
    m.x = pyo.Var(m.components, initialize=1 / 3, bounds=(0, 1))
    m.y = pyo.Var(m.components, initialize=1 / 3, bounds=(0, 1))
    # Equal bounds keep a specification in the file, where --set can change it.
    m.P = pyo.Var(initialize=1.0, bounds=(1.0, 1.0))
    m.vapour_fraction = pyo.Var(initialize=0.5, bounds=(0.5, 0.5))
    m.saturation = pyo.Expression(m.components)
    m.equilibrium = pyo.Constraint(m.components)
    m.balance = pyo.Constraint(m.components)
    for name, (a, b, c) in ANTOINE.items():
        m.saturation[name] = 10 ** (a - b / (m.T + c))
        m.equilibrium[name] = m.y[name] * m.P == m.x[name] * m.saturation[name]
        mixed = m.vapour_fraction * m.y[name] + (1 - m.vapour_fraction) * m.x[name]
        m.balance[name] = mixed == FEED[name]
    m.summation = pyo.Constraint(expr=sum(m.y.values()) == sum(m.x.values()))
    return m


if __name__ == "__main__":
    target = Path(__file__).with_suffix(".nl")
    flash().write(str(target), io_options={"symbolic_solver_labels": True})
