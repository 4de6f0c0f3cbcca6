import contextlib
import io
import unittest

import numpy as np
import pyomo.environ as pyo
from samples import circle, names, x_on_circle

import qrcuda
from qrcuda.pyomo import sensitivities, sweep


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

    def test_a_bound_follows_its_parameter(self):
        m = circle()
        m.most = pyo.Param(initialize=3.5, mutable=True)
        m.y.setub(m.most)
        rows = sweep(m, {"most": [5, 3, np.float32(4.5)]}, m.y)
        self.assertEqual(list(rows["status"]), ["converged", "infeasible", "converged"])
        m.x.setlb(-m.offset)
        np.testing.assert_allclose(sweep(m, {"offset": [1], "most": 9}, m.x)["x"], [3])

    def test_a_nan_fails_its_row_alone(self):
        m = circle()
        rows = sweep(m, {"radius": [np.nan, 5, np.nan, 29]}, m.x, folds=True)
        self.assertEqual(list(rows["status"]), ["evaluation_error", "converged"] * 2)
        np.testing.assert_allclose(rows["x"], [np.nan, 3, np.nan, 20])
        np.testing.assert_allclose(rows["radius"], [np.nan, 5, np.nan, 29])
        whole = sweep(m, {"radius": [5, 29], "offset": [1, 2, 3]}, m.x, grid=True)
        holed = sweep(m, {"radius": [5, 29], "offset": [1, np.nan, 3]}, m.x, grid=True)
        np.testing.assert_allclose(holed["x"], np.where(whole["offset"] == 2, np.nan, whole["x"]))

    def test_quantities_are_converted(self):
        import pint

        m, u = pyo.ConcreteModel(), pyo.units
        m.given = pyo.Param(initialize=1, mutable=True, units=u.K)
        m.found = pyo.Var(initialize=1, units=u.K)
        m.same = pyo.Constraint(expr=m.found == m.given)
        celsius = pint.UnitRegistry().Quantity(np.array([-272.15, -271.15]), "degC")
        for values in (celsius, list(celsius), [1000 * u.mK, 2], np.array([1e3, 2e3]) * u.mK):
            np.testing.assert_allclose(sweep(m, {"given": values})["found"], [1, 2])
        self.assertRaisesRegex(qrcuda.InputError, "given", sweep, m, {"given": [1 * u.m]})

    def test_slices_and_named_outputs(self):
        m = pyo.ConcreteModel()
        m.given = pyo.Param([1, 2], initialize=1, mutable=True)
        m.x = pyo.Var([1, 2])
        m.law = pyo.Constraint([1, 2], rule=lambda m, k: m.x[k] == k * m.given[k])
        inputs = [(m.given[:], [3, 4])]
        np.testing.assert_allclose(sweep(m, inputs, m.x[:])["x[2]"], [6, 8])
        rows = sweep(m, inputs, {"x": m.x[1] + m.x[2], "each": m.x})
        np.testing.assert_allclose([rows["x"], rows["each: x[1]"]], [[9, 12], [3, 4]])
        self.assertRaisesRegex(qrcuda.InputError, "grid", sweep, m, inputs, grid=True)
        self.assertRaisesRegex(qrcuda.InputError, "hide", sweep, m, inputs, {"given[1]": m.x[2]})

    def test_sensitivities(self):
        m = circle()
        slopes = sensitivities(m, [m.radius, "offset"], {"area": m.x * m.y})
        self.assertEqual(list(slopes["output"]), ["area"])
        np.testing.assert_allclose([slopes["radius"], slopes["offset"]], [[5], [-1]])

    def test_a_progress_bar(self):
        with contextlib.redirect_stderr(text := io.StringIO()):
            sweep(circle(), {"radius": [5, 29]})
            self.assertEqual(text.getvalue(), "")
            sweep(circle(), {"radius": [5, 29]}, progress=True)
        self.assertIn("2 of 2 rows", text.getvalue())

    def test_bad_inputs(self):
        m = circle()
        m.constant = pyo.Param(initialize=1)
        m.unused = pyo.Param([1], initialize=1, mutable=True)
        for name, message in [
            ("x", "not fixed"),
            ("constant", "mutable"),
            ("unused", "indexed"),
            ("unused[1]", "no active constraint"),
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
