"""Complementarity conditions and piecewise-linear tables."""

import unittest

import numpy as np
import pyomo.environ as pyo
from pyomo.mpec import Complementarity, complements

import qrcuda.pyomo


def solve(m, **keywords):
    return pyo.SolverFactory("qrcuda").solve(m, **keywords)


def pump(points=(0, 10, 20, 30, 40), heads=(50, 48, 42, 30, 10), kind="EQ", **keywords):
    m = pyo.ConcreteModel()
    m.tank = pyo.Param(initialize=11, mutable=True)
    m.flow, m.head = pyo.Var(initialize=5), pyo.Var(initialize=45)
    m.curve = pyo.Piecewise(
        m.head,
        m.flow,
        pw_pts=list(points),
        f_rule=list(heads),
        pw_constr_type=kind,
        unbounded_domain_var=True,
        **keywords,
    )
    m.system = pyo.Constraint(expr=m.head == m.tank + 0.04 * m.flow * abs(m.flow))
    return m


class PiecewiseTest(unittest.TestCase):
    def test_every_representation_is_the_same_table(self):
        for representation in "SOS2", "CC", "INC", "DLOG":
            m = pump(pw_repn=representation)
            pyo.assert_optimal_termination(solve(m))
            self.assertAlmostEqual(m.flow.value, 25, 10)

    def test_a_root_beyond_the_table_is_refused_by_name(self):
        m = pump()
        m.tank = -70
        report = solve(m).report
        self.assertEqual(report.status, "infeasible")
        self.assertIn("curve", report.message)

    def test_a_sweep_fails_only_the_rows_beyond_the_table(self):
        m = pump()
        tanks = np.linspace(-60.5, 60.5, 122)
        rows = qrcuda.pyomo.sweep(m, [(m.tank, tanks)], [m.flow, m.head])
        inside = (tanks > -54) & (tanks < 50)
        np.testing.assert_array_equal(rows["status"] == "converged", inside)
        wanted = np.interp(rows["flow"][inside], [0, 10, 20, 30, 40], [50, 48, 42, 30, 10])
        np.testing.assert_allclose(rows["head"][inside], wanted, rtol=1e-12)

    def test_a_bound_is_an_inequality(self):
        for head, status in (40, "converged"), (49.5, "infeasible"):
            m = pump(kind="UB")
            m.head.fix(head)
            m.tank = head - 4
            self.assertEqual(solve(m).report.status, status)

    def test_a_step_is_refused(self):
        with self.assertRaisesRegex(qrcuda.InputError, "curve: it has a step at 10"):
            solve(pump((0, 10, 10, 40), (50, 48, 42, 10)))


class ConditionTest(unittest.TestCase):
    def model(self, condition):
        m = pyo.ConcreteModel()
        m.wanted = pyo.Param(initialize=0, mutable=True)
        m.x = pyo.Var(initialize=0.5)
        m.condition = Complementarity(expr=condition(m))
        return m

    def test_each_way_to_write_one(self):
        for condition, low, high in (
            (lambda m: complements(m.x >= 0, m.x - m.wanted >= 0), 0, np.inf),
            (lambda m: complements(m.x <= 1, m.x <= m.wanted), -np.inf, 1),
            (lambda m: complements(pyo.inequality(0, m.x, 1), m.x - m.wanted), 0, 1),
            (lambda m: complements(m.x - m.wanted, pyo.inequality(0, m.x, 1)), 0, 1),
            (lambda m: complements(m.x == m.wanted, m.x), -np.inf, np.inf),
        ):
            m = self.model(condition)
            wanted = np.linspace(-1, 2, 13)
            for m.wanted.value in wanted:
                pyo.assert_optimal_termination(solve(m))
                self.assertEqual(m.x.value, np.clip(m.wanted.value, low, high))
            rows = qrcuda.pyomo.sweep(m, [(m.wanted, wanted)], [m.x])
            np.testing.assert_allclose(rows["x"], np.clip(wanted, low, high), atol=1e-15)

    def test_a_change_of_condition_is_noticed(self):
        m = self.model(lambda m: complements(m.x >= 1, m.x >= m.wanted))
        solver = pyo.SolverFactory("qrcuda")
        solver.solve(m)
        m.condition.set_value(complements(m.x >= 2, m.x >= m.wanted))
        solver.solve(m)
        self.assertEqual(m.x.value, 2)

    def test_one_with_too_few_bounds_is_refused(self):
        with self.assertRaisesRegex(qrcuda.InputError, "condition: a condition needs two"):
            solve(self.model(lambda m: complements(m.x >= 0, m.x - 1)))

    def test_through_a_file(self):
        m = self.model(lambda m: complements(m.x >= 1, m.x**3 >= m.wanted))
        pyo.TransformationFactory("mpec.nl").apply_to(m)
        for m.wanted.value, root in (0.5, 1), (8, 2):
            pyo.assert_optimal_termination(solve(m, keepfiles=True))
            self.assertAlmostEqual(m.x.value, root, 10)
