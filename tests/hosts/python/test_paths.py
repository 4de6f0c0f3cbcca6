"""The root on the path, from Python and Pyomo."""

import gc
import unittest
import weakref

import numpy as np
import pyomo.environ as pyo
from samples import MODELS

import qrcuda
import qrcuda.pyomo


def s_curve():
    m = pyo.ConcreteModel()
    m.p = pyo.Param(initialize=1, mutable=True)
    m.x = pyo.Var(initialize=-2)
    m.cubic = pyo.Constraint(expr=m.x**3 - 3 * m.x == m.p)
    return m


class PathTest(unittest.TestCase):
    def test_a_sweep_counts_folds_and_can_be_chained(self):
        model = qrcuda.open(MODELS / "reactor.a4c")
        inputs = {"T_coolant": [300, 305, 300]}
        with self.assertLogs("qrcuda") as logged:
            rows = model.sweep(inputs, "T", folds=True)
            chained = model.sweep(inputs, "T", one_at_a_time=True)
        self.assertIn("went round a fold", logged.output[0])
        np.testing.assert_array_equal(rows["folds"], [0, 2, 0])
        np.testing.assert_allclose([rows["T"][2], chained["T"][2]], [324.4759456, 369.7043759])

    def test_sweeps_and_diagnoses_leave_the_last_solution_alone(self):
        model = qrcuda.open(MODELS / "reactor.a4c")
        model.solve()
        model["T_coolant"] = 304
        for _ in range(5):
            model.diagnose()
            model.sweep({"T_coolant": [310]}, "T")
        self.assertIn("went round 2 folds", model.solve().notes[0])

    def test_follow(self):
        model = qrcuda.open(MODELS / "reactor.a4c")
        curve = model.follow("T_coolant", "20 degC", 310, "T", points=200)
        self.assertEqual(list(curve.rows), ["T_coolant", "status", "T"])
        self.assertGreater(len(curve.rows["T"]), 200)
        self.assertTrue((np.diff(curve.rows["T"]) > 0).all())
        np.testing.assert_allclose(
            [f["T_coolant"] for f in curve.folds], [303.2291075, 298.0805779]
        )
        self.assertEqual(model["T"], 320)
        with self.assertRaises(qrcuda.NotSolved):
            qrcuda.open(MODELS / "power.a4c").follow("load", 5, 1, "V[1]")

    def test_follow_in_pyomo(self):
        m = s_curve()
        curve = qrcuda.pyomo.follow(m, m.p, -5, 5, [m.x, 2 * m.x])
        np.testing.assert_allclose(
            [[*f.values()] for f in curve.folds], [[2, -1, -2], [-2, 1, 2]], 1e-6
        )

    def test_a_new_solver_object_takes_the_path_too_and_keeps_no_model_alive(self):
        m = pyo.ConcreteModel()
        m.p = pyo.Param(initialize=1, mutable=True)
        m.x = pyo.Var(initialize=1)
        m.product = pyo.Constraint(expr=m.x * (m.x - m.p) == 0)
        for value in (1, 10):
            m.p = value
            pyo.SolverFactory("qrcuda").solve(m)
            self.assertAlmostEqual(m.x.value, value)
        alive = weakref.ref(m)
        del m
        gc.collect()
        gc.collect()
        self.assertIsNone(alive())
