"""Pyomo, with the program on PATH and nothing else set up."""

import logging
import os
import subprocess
import sys
import unittest
from pathlib import Path

import pyomo.environ as pyo

BUILD = Path(os.environ["QRCUDA_BUILD"])
FUNCTIONS = str(BUILD / "mocks" / "libfunctions.so")
os.environ["PATH"] = f"{BUILD / 'bin'}:{os.environ['PATH']}"
logging.getLogger("pyomo").setLevel(logging.ERROR)
Condition = pyo.TerminationCondition


def circle():
    m = pyo.ConcreteModel()
    m.x = pyo.Var(initialize=1, bounds=(0, None))
    m.y = pyo.Var(initialize=1)
    m.radius = pyo.Var(initialize=5)
    m.radius.fix()
    m.on_circle = pyo.Constraint(expr=m.x**2 + m.y**2 == m.radius**2)
    m.on_line = pyo.Constraint(expr=m.y == m.x + 1)
    return m


def solve(model, **options):
    solver = pyo.SolverFactory("qrcuda")
    solver.options.update(options)
    return solver.solve(model, symbolic_solver_labels=True).solver


class PyomoTest(unittest.TestCase):
    def test_values_come_back(self):
        self.assertTrue(pyo.SolverFactory("qrcuda").available())
        m = circle()
        self.assertEqual(solve(m).termination_condition, Condition.optimal)
        self.assertAlmostEqual(m.x.value, 3, 12)
        self.assertAlmostEqual(m.y.value, 4, 12)

    def test_an_infeasible_model_says_so(self):
        m = circle()
        m.radius.fix(0.5)
        result = solve(m)
        self.assertEqual(result.termination_condition, Condition.infeasible)
        self.assertIn("on_line", result.message)

    def test_spare_variables_are_held_only_on_request(self):
        m = circle()
        m.on_line.deactivate()
        self.assertRaises(ValueError, solve, m)
        self.assertIn("these were held", solve(m, underspecified="hold").message)
        self.assertAlmostEqual(sorted([m.x.value, m.y.value])[1], 24**0.5, 12)
        m.least = pyo.Objective(expr=m.x)
        self.assertRaises(ValueError, solve, m, underspecified="hold")

    def test_the_module_registers_the_solver_with_or_without_the_compiled_part(self):
        script = (
            "import qrcuda_pyomo, test_pyomo as t; m = t.circle();"
            "t.pyo.SolverFactory.get_class('qrcuda')().solve(m); print(round(m.y.value, 9))"
        )
        here = Path(__file__).resolve().parent
        environment = {**os.environ, "PYTHONPATH": f"{here}:{here.parents[2] / 'hosts/python'}"}
        for prelude in ("", "import sys; sys.modules['qrcuda._core'] = None;"):
            command = [sys.executable, "-Bc", prelude + script]
            done = subprocess.run(command, env=environment, capture_output=True, text=True)
            self.assertEqual(done.stdout.split()[-1:], ["4.0"], done.stderr)
        self.assertIn("through files", done.stdout + done.stderr)

    def test_the_options_of_ipopt_are_mapped_or_noted(self):
        habits = {"tol": 1e-6, "bound_push": 1e-8, "nlp_scaling_method": "user-scaling"}
        result = solve(circle(), max_iter=200, linear_solver="ma57", ma57_pivtol=1e-5, **habits)
        self.assertEqual(result.termination_condition, Condition.optimal)
        self.assertRegex(result.message, "no effect here.*linear_solver.*bound_push")
        self.assertEqual(solve(circle(), max_iter=1).termination_condition, Condition.maxIterations)


class ImportedFunctionTest(unittest.TestCase):
    def test_a_cubic_equation_of_state(self):
        """The pressures at which a van der Waals gas has given molar volumes."""
        a, b, rt, volumes = 0.364, 4.27e-5, 8.314 * 350, [5e-4, 1e-3, 1e-2]
        m = pyo.ConcreteModel()
        m.root = pyo.ExternalFunction(library=FUNCTIONS, function="largest_root")
        m.p = pyo.Var(volumes, initialize=1e5, bounds=(1, None))

        @m.Constraint(volumes)
        def volume(m, v):
            big_a, big_b = a * m.p[v] / rt**2, b * m.p[v] / rt
            return m.root(-1 - big_b, big_a, -big_a * big_b) * rt == m.p[v] * v

        self.assertEqual(solve(m).termination_condition, Condition.optimal)
        for v in volumes:
            self.assertAlmostEqual(m.p[v].value / (rt / (v - b) - a / v**2), 1, 10)

    def test_repeated_constant_and_nested_arguments(self):
        m = pyo.ConcreteModel()
        m.root = pyo.ExternalFunction(library=FUNCTIONS, function="largest_root")
        m.x = pyo.Var(initialize=-1)
        m.y = pyo.Var()
        m.twice = pyo.Constraint(expr=m.root(m.x, m.x, -2) == 2)  # 8 + 6 x - 2 = 0
        m.nested = pyo.Constraint(expr=m.y == m.root(0, 0, -4 * m.root(m.x, m.x, -2)))
        m.x.value = -0.5
        solve(m)
        self.assertAlmostEqual(m.x.value, -1, 10)
        self.assertAlmostEqual(m.y.value, 2, 10)

    def test_strings_and_errors(self):
        m = pyo.ConcreteModel()
        m.boiling = pyo.ExternalFunction(library=FUNCTIONS, function="boiling")
        m.p = pyo.Var(initialize=200)  # The first Newton step is to a negative pressure.
        m.t = pyo.Var(initialize=374.5 * 2**0.08)
        m.t.fix()
        m.boils = pyo.Constraint(expr=m.t == m.boiling("heavy water", m.p))
        solve(m)
        self.assertAlmostEqual(m.p.value, 2, 10)
        m.t.unfix()
        m.p.setlb(300)
        m.given = pyo.Constraint(expr=m.p == 300)
        result = solve(m)
        self.assertEqual(result.termination_condition, Condition.infeasible)
        self.assertIn("heavy water does not boil at 300 bar", result.message)
