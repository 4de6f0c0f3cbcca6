"""Less common ways to write a model, and to treat a solver."""

import io
import math
import pickle
import tempfile
import unittest
from pathlib import Path
from unittest import mock

import numpy as np
import pyomo.environ as pyo
from pyomo.core.expr.numeric_expr import MinExpression
from pyomo.repn.beta.matrix import compile_block_linear_constraints
from samples import circle

import qrcuda.pyomo
from qrcuda.pyomo._rows import Rows


def solve(m, **keywords):
    return pyo.SolverFactory("qrcuda").solve(m, **keywords)


class ModelTest(unittest.TestCase):
    def assert_solved(self, m):
        self.assertEqual(solve(m).report.status, "converged")
        self.assertAlmostEqual(m.x.value, 3)

    def test_an_infinite_parameter(self):
        for one in (
            lambda m: 1 + 1 / m.far,
            lambda m: 1 - pyo.exp(-2 * m.far),
            lambda m: pyo.Expr_if(m.x <= m.far, 1, m.far),
            lambda m: MinExpression((m.x, m.far)) - m.x + 1,
        ):
            m = circle()
            m.far = pyo.Param(initialize=math.inf, mutable=True)
            m.on_line.set_value(m.y == m.x + one(m))
            self.assert_solved(m)
        m.on_line.set_value(m.y == m.x + m.far)
        self.assertFalse(solve(m).report.converged)

    def test_a_parameter_that_holds_an_array(self):
        m = circle()
        m.read = pyo.Param(initialize=1, mutable=True, within=pyo.Any)
        m.on_line.set_value(m.y == m.x + m.read)
        m.read = np.array([1.0])
        self.assert_solved(m)
        m.read = np.array([1.0, 2.0])
        self.assertRaisesRegex(qrcuda.InputError, "read must be one", solve, m)

    def test_compiled_linear_constraints(self):
        m = circle()
        compile_block_linear_constraints(m, "matrix")
        self.assert_solved(m)

    def test_a_default_scaling_factor(self):
        m = circle()
        m.scaling_factor = pyo.Suffix(direction=pyo.Suffix.EXPORT)
        m.scaling_factor[None] = 0.1
        self.assert_solved(m)

    def test_an_integer_that_its_bounds_pin(self):
        m = circle()
        m.radius.unfix()
        m.radius.domain, m.radius.bounds = pyo.Integers, (5, 5)
        self.assert_solved(m)
        m.radius.bounds = (5.5, 5.5)
        self.assertFalse(solve(m).report.converged)

    def test_a_difference_quotient_at_a_bound(self):
        m = circle()
        m.f = pyo.ExternalFunction(lambda x: math.sqrt(x) ** 2)
        m.on_line.set_value(m.y == m.f(m.x) + 1)
        m.x.value = 0
        self.assertTrue(solve(m, options={"effort": 0}).report.converged)

    def test_a_variable_that_only_an_inequality_uses_is_held(self):
        m = circle()
        m.most = pyo.Var(initialize=9)
        m.limit = pyo.Constraint(expr=m.y <= m.most)
        self.assertIn("held at their values: most", solve(m).solver.message)
        self.assertEqual((round(m.x.value, 9), m.most.value, m.most.fixed), (3, 9, False))
        m.most.value = 1
        self.assertFalse(solve(m).report.converged)
        m.least = pyo.Objective(expr=m.most)
        self.assertEqual(solve(m).report.status, "unsupported")


class SolverTest(unittest.TestCase):
    def test_it_is_pickled_with_its_options(self):
        solver = pickle.loads(pickle.dumps(pyo.SolverFactory("qrcuda", options={"max_iter": 1})))
        self.assertEqual(solver.solve(circle()).report.status, "iteration_limit")
        solver.options.update({"max_iter": 50})
        self.assertTrue(solver.solve(circle()).report.converged)
        newer = pickle.loads(pickle.dumps(qrcuda.pyomo.Qrcuda(time_limit=9)))
        self.assertEqual(newer.config.time_limit, 9)

    def test_tee_takes_a_stream(self):
        solve(circle(), tee=(text := io.StringIO()))
        self.assertIn("converged", text.getvalue())

    def test_an_option_without_effect_is_noted_once(self):
        messages = [solve(circle(), options={"kappa_d": 1}).solver.message for _ in range(2)]
        self.assertEqual(["kappa_d" in message for message in messages], [True, False])

    def test_the_last_solution_is_selected_again(self):
        solve(m := circle())
        m.x.value = 0
        for model in (m.clone(), pickle.loads(pickle.dumps(m)), m):
            model.solutions.select(0)
            self.assertAlmostEqual(model.x.value, 3)

    def test_solvers_and_sweeps_share_one_reading(self):
        m = circle()
        m.gap = pyo.Expression(expr=m.offset)
        m.on_line.set_value(m.y == m.x + m.gap)
        (first := pyo.SolverFactory("qrcuda")).solve(m)
        m.gap = 0
        with mock.patch.object(Rows, "_read", side_effect=AssertionError):
            solve(m)
            self.assertAlmostEqual(qrcuda.pyomo.sweep(m, {"radius": [2]})["x"][0], 2**0.5)
            first.solve(m)
        self.assertAlmostEqual(m.x.value, m.y.value)

    def test_the_names_of_a_file_outlast_it(self):
        with tempfile.TemporaryDirectory() as folder:
            file = str(Path(folder) / "circle.nl")
            circle().write(file, io_options={"symbolic_solver_labels": True})
            model = qrcuda.open(file)
        model.solve()
        self.assertAlmostEqual(model["x"], 3)
