import unittest

import numpy as np
import pyomo.environ as pyo
from samples import circle, names, x_on_circle

import qrcuda
from qrcuda.pyomo import sweep


class SweepTest(unittest.TestCase):
    def test_a_grid_of_a_variable_and_a_parameter(self):
        m = circle()
        rows = sweep(m, [(m.radius, np.linspace(4, 9, 50)), (m.offset, [0, 1, 2])], grid=True)
        self.assertEqual(list(rows), ["radius", "offset", "status", "x", "y"])
        self.assertEqual(list(rows["status"]), ["converged"] * 150)
        np.testing.assert_allclose(rows["x"], x_on_circle(rows["radius"], rows["offset"]), 1e-10)
        self.assertEqual([m.x.value, m.radius.value, m.offset.value], [1, 5, 1])

    def test_expressions_and_sensitivities(self):
        m = circle()
        m.area = pyo.Expression([1, 2], rule=lambda m, k: k * m.x * m.y)
        rows = sweep(m, {"offset": [1, 3]}, [m.area, "radius", m.y - m.x], sensitivities=True)
        np.testing.assert_allclose(rows["area[2]"], [24, 16])
        np.testing.assert_allclose(rows["d(area[1])/d(offset)"], [-1, -3])
        np.testing.assert_allclose(rows["radius"], [5, 5])
        np.testing.assert_allclose(rows["y - x"], [1, 3])

    def test_an_inequality_follows_its_parameter(self):
        m = circle()
        m.most = pyo.Param(initialize=9, mutable=True)
        m.limit = pyo.Constraint(expr=m.y <= m.most)
        rows = sweep(m, {"most": [5, 3]}, m.y)
        self.assertEqual(list(rows["status"]), ["converged", "infeasible"])

    def test_bad_inputs(self):
        m = circle()
        m.constant = pyo.Param(initialize=1)
        m.unused = pyo.Param([1], initialize=1, mutable=True)
        m.y.setub(9 * m.offset)
        for name, message in [
            ("x", "not fixed"),
            ("constant", "mutable"),
            ("unused", "indexed"),
            ("unused[1]", "no active constraint"),
            ("offset", "bound of y"),
            ("on_line", "neither"),
            ("radios", "radios"),
        ]:
            self.assertRaisesRegex(qrcuda.InputError, message, sweep, m, {name: [1]})

    def test_a_model_that_is_not_square(self):
        m = circle()
        m.on_line.deactivate()
        with self.assertRaises(qrcuda.NotSolved) as caught:
            sweep(m, {"radius": [4, 5]})
        self.assertIn(["x", "y"], [names(f.variables) for f in caught.exception.report.diagnosis])
