"""A solver that is kept must answer as a fresh one does, whatever is done to the model."""

import gc
import random
import unittest
import weakref
from collections import Counter
from unittest import mock

import pyomo.environ as pyo
from samples import circle, x_on_circle

import qrcuda.pyomo
from qrcuda.pyomo import _instance

SIZE = 8


class Editor:
    """Each equation is dominated by its own variable, so that there is one root at most."""

    def __init__(self, seed):
        self.random = random.Random(seed)
        m = self.m = pyo.ConcreteModel()
        m.x = pyo.Var(range(SIZE), initialize=0.5)
        m.p = pyo.Param(range(SIZE), initialize=1, mutable=True)
        m.ceiling = pyo.Param(initialize=50, mutable=True)
        m.e = pyo.Expression(range(3), rule=lambda m, k: pyo.sin(m.x[k]))
        m.outer = pyo.Expression(expr=m.e[0] * m.e[1])
        m.b = pyo.Block(range(SIZE))
        for k in range(SIZE):
            m.b[k].c = pyo.Constraint(expr=self.equation(k))
        m.limit = pyo.Constraint(expr=(-m.ceiling, m.x[0], m.ceiling))
        m.cost = pyo.Objective(expr=m.x[0] + m.outer)
        m.dual = pyo.Suffix(direction=pyo.Suffix.IMPORT)

    def equation(self, k):
        m, pick = self.m, self.random.choice
        other = pyo.tanh(m.x[self.random.randrange(SIZE)])
        return 9 * m.x[k] + m.p[k] * other + pick([m.outer, m.e[2], 1]) == 5 * m.p[pick([0, k])]

    def edit(self):
        m, chance = self.m, self.random
        k, number = chance.randrange(SIZE), chance.choice([0, 1, chance.uniform(-2, 2)])
        match chance.randrange(12):
            case 0:
                m.p[k] = number
            case 1:
                m.x[k].set_value(number, skip_validation=True)
            case 2:
                m.x[k].setub(chance.choice([None, None, 40, m.ceiling]))
            case 3:
                m.ceiling = chance.choice([50, 60, float("inf"), 0.1])
            case 4 | 5:  # A specification in place of an equation, or back.
                m.x[k].fixed = m.b[k].active
                m.b[k].deactivate() if m.b[k].active else m.b[k].activate()
            case 6:
                m.b[k].c.set_value(self.equation(k))
            case 7:
                m.b[k].del_component("c")
                m.b[k].c = pyo.Constraint(expr=self.equation(k))
            case 8:
                m.e[k % 3] = chance.choice([pyo.cos(m.x[k]), number, m.p[k] / 2])
            case 9:
                m.cost.expr = m.x[k] ** 2 * number
            case 10:
                self.add_or_remove_a_variable(k)
            case 11:
                m.limit.deactivate() if m.limit.active else m.limit.activate()

    def add_or_remove_a_variable(self, k):
        m = self.m
        if m.component("extra") is not None:
            return m.del_component("extra")
        m.extra = pyo.Block()
        m.extra.y = pyo.Var([0, 1])
        m.extra.c = pyo.Constraint(
            expr=m.extra.y[0] == m.x[k] + self.random.choice([1, 1, m.extra.y[1]])
        )


class EditTest(unittest.TestCase):
    def assert_same_numbers(self, m, twin):
        for ours, theirs in zip(
            *(b.component_data_objects(pyo.Var) for b in (m, twin)), strict=True
        ):
            self.assertAlmostEqual(ours.value, theirs.value, 9)
        duals = [{c.name: dual for c, dual in b.dual.items()} for b in (m, twin)]
        self.assertEqual(*map(sorted, duals))
        for name, dual in duals[0].items():
            self.assertAlmostEqual(dual, duals[1][name], 8)
        for c in m.component_data_objects(pyo.Constraint, active=True):
            self.assertGreater(min(c.lslack(), c.uslack()), -1e-9)

    def test_random_edits(self):
        statuses = Counter()
        for seed in range(6):
            editor, kept = Editor(seed), pyo.SolverFactory("qrcuda", options={"effort": 0})
            for step in range(100):
                for _ in range(editor.random.randint(1, 3)):
                    editor.edit()
                editor.m.dual.clear()  # Pyomo cannot clone the constraints that were deleted.
                twin = editor.m.clone()
                status = kept.solve(editor.m).report.status
                fresh = pyo.SolverFactory("qrcuda").solve(twin, options={"effort": 0})
                self.assertEqual(status == "converged", fresh.report.converged, (seed, step))
                statuses[status] += 1
                if status == "converged":
                    self.assert_same_numbers(editor.m, twin)
        self.assertGreater(statuses["converged"], 300)
        self.assertGreater(len(statuses), 2)

    def test_values_bounds_and_flags_rebuild_nothing(self):
        m, solver = circle(), qrcuda.pyomo.Qrcuda()
        solver.set_instance(m)
        with mock.patch.object(_instance, "System", side_effect=AssertionError):
            m.offset, m.radius.value = 2, 6
            m.y.setub(100)
            solver.solve(m)
            self.assertAlmostEqual(m.x.value, x_on_circle(6, 2))
            m.on_circle.deactivate()
            m.x.fix(7)
            solver.solve(m)
            self.assertAlmostEqual(m.y.value, 9)
            m.on_circle.activate()
            m.radius.unfix()
            solver.solve(m)
            self.assertAlmostEqual(m.radius.value, 130**0.5)

    def test_a_solver_lets_go_of_its_last_model_but_one(self):
        m, solver = circle(), pyo.SolverFactory("qrcuda")
        solver.solve(m)
        variable = weakref.ref(m.x)
        del m
        solver.solve(circle())
        gc.collect()
        self.assertIsNone(variable())
