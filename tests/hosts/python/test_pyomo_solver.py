"""The in-process solver, on both of Pyomo's interfaces."""

import contextlib
import copy
import io
import math
import os
import pickle
import tempfile
import unittest
from unittest import mock

import numpy as np
import pyomo.environ as pyo
from pyomo.common.tempfiles import TempfileManager
from pyomo.contrib.solver.common import factory, results, util
from pyomo.gdp import Disjunction
from samples import FUNCTIONS, circle, names

import qrcuda.pyomo

Condition = pyo.TerminationCondition


def solve(model, **keywords):
    return pyo.SolverFactory("qrcuda").solve(model, **keywords)


def root_of(equation, start=1.0, **components):
    m = pyo.ConcreteModel()
    m.x = pyo.Var(initialize=start)
    for name, component in components.items():
        m.add_component(name, component)
    m.equation = pyo.Constraint(expr=equation(m))
    pyo.assert_optimal_termination(solve(m))
    return m.x.value


class ExpressionTest(unittest.TestCase):
    def test_every_function(self):
        functions = "exp log log10 sqrt sin cos tan asin acos atan sinh cosh tanh asinh atanh"
        for name in functions.split():
            found = root_of(lambda m, f=name: getattr(pyo, f)(m.x) == getattr(math, f)(0.6), 0.5)
            self.assertAlmostEqual(found, 0.6, 12, name)
        self.assertAlmostEqual(root_of(lambda m: abs(m.x) + pyo.floor(m.x / 9) == 2), 2)
        self.assertAlmostEqual(root_of(lambda m: np.float32(2) ** m.x == np.int64(8)), 3)

    def test_conditions(self):
        for condition, root in [
            (lambda m: m.x >= 0, 2),
            (lambda m: m.p > 1, 4),
            (lambda m: m.p == 1, 2),
            (lambda m: pyo.inequality(0, m.p, 1), 2),
            (lambda m: pyo.inequality(0, m.p, 1, strict=True), 4),
        ]:
            found = root_of(
                lambda m, holds=condition: pyo.Expr_if(holds(m), m.x**2, m.x) == 4,
                p=pyo.Param(initialize=1, mutable=True),
            )
            self.assertAlmostEqual(found, root)

    def test_units(self):
        u = pyo.units
        length = pyo.Param(initialize=2, units=u.km)
        found = root_of(lambda m: m.x * u.m == u.convert(m.length, u.m), length=length)
        self.assertAlmostEqual(found, 2000)

    def test_expressions_that_are_deep_or_would_be_huge_written_out(self):
        def nested(m):
            deep = m.x
            for _ in range(20000):
                deep = 1.0001 * (deep - 1) + 1
            m.e[0] = deep
            for k in range(1, 200):
                m.e[k] = (m.e[k - 1] + m.e[k - 1]) / 2
            return m.e[199] == 1

        self.assertAlmostEqual(root_of(nested, 2, e=pyo.Expression(range(200))), 1)

    def test_functions_of_a_library_and_of_python(self):
        boiling = pyo.ExternalFunction(library=FUNCTIONS, function="boiling")
        found = root_of(lambda m: m.f("heavy water", m.x) == 374.5 * 2**0.08, 200, f=boiling)
        self.assertAlmostEqual(found, 2, 10)
        for function in [
            pyo.ExternalFunction(lambda a, x: a * math.log(x)),
            pyo.ExternalFunction(
                lambda a, x: a * math.log(x), lambda v, fixed: [math.log(v[1]), v[0] / v[1]]
            ),
        ]:
            self.assertAlmostEqual(root_of(lambda m: m.f(2, m.x) == 2, 50, f=function), math.e)

    def test_an_exception_in_a_function_is_in_the_diagnosis(self):
        m = circle()
        m.f = pyo.ExternalFunction(lambda x: {}["no data"])
        m.on_line.set_value(m.y == m.f(m.x))
        self.assertIn("no data", solve(m).solver.message)

    def test_a_term_that_a_parameter_turns_off(self):
        m = circle()
        m.share = pyo.Param(initialize=0, mutable=True)
        m.z = pyo.Var(initialize=-7)
        m.on_line.set_value(m.y == m.x + 1 + m.share * pyo.log(m.z))
        solver = pyo.SolverFactory("qrcuda")
        self.assertIn("left out", solver.solve(m).solver.message)
        self.assertEqual((round(m.x.value, 9), m.z.value), (3, -7))
        m.share = 1
        self.assertEqual(solver.solve(m).report.status, "under_specified")

    def test_scaling_factors_reach_the_solver(self):
        m = pyo.ConcreteModel()
        m.x = pyo.Var([1, 2], initialize=0)
        m.sum = pyo.Constraint(expr=m.x[1] + 1e-14 * m.x[2] == 2)
        m.difference = pyo.Constraint(expr=m.x[1] - 1e-14 * m.x[2] == 2)
        solver = pyo.SolverFactory("qrcuda")
        self.assertIn("badly_scaled_variables", [f.kind for f in solver.diagnose(m).diagnosis])
        m.scaling_factor = pyo.Suffix(direction=pyo.Suffix.EXPORT)
        m.scaling_factor[m.x] = 1e-14
        m.scaling_factor[m.x[1]] = 1
        self.assertNotIn("badly_scaled_variables", [f.kind for f in solver.diagnose(m).diagnosis])


class FailureTest(unittest.TestCase):
    def test_a_refusal_is_a_condition_with_the_components(self):
        m = circle()
        m.on_line.deactivate()
        with self.assertLogs("qrcuda", "WARNING") as logged:
            outcome = solve(m)
        self.assertEqual(outcome.solver.termination_condition, Condition.error)
        self.assertEqual((outcome.solver.id, m.x.value), (501, 1))
        [finding] = [f for f in outcome.report.diagnosis if f.kind == "under_determined"]
        self.assertEqual({id(v) for v in finding.variables}, {id(m.x), id(m.y)})
        self.assertIn(finding.message, logged.output[0])
        stored = pickle.loads(pickle.dumps(outcome)).report.diagnosis
        self.assertIn(["x", "y"], [sorted(f.variables) for f in stored])

    def test_an_infeasible_model(self):
        m = circle()
        m.low = pyo.Constraint(expr=(None, m.y, 3 * m.offset))
        outcome = solve(m)
        self.assertEqual(outcome.solver.termination_condition, Condition.infeasible)
        self.assertIn("low", [c for f in outcome.report.diagnosis for c in names(f.equations)])

    def test_what_is_no_system_of_equations_is_refused(self):
        def integer(m):
            m.x.domain = pyo.Integers

        def disjunction(m):
            m.either = Disjunction(expr=[[m.x <= 1], [m.x >= 9]])

        def optimisation(m):
            m.z = pyo.Var()
            m.first = pyo.Objective(expr=m.x)
            m.second = pyo.Objective(expr=m.z**2)

        for change, words in [(integer, "x is"), (disjunction, "either"), (optimisation, "z")]:
            change(m := circle())
            report = solve(m, options={"underspecified": "hold"}).report
            self.assertEqual(report.status, "unsupported")
            self.assertIn(words, report.message)

    def test_a_given_without_a_value(self):
        m = circle()
        m.radius.value = None
        self.assertRaisesRegex(ValueError, "radius .* no value", solve, m)
        m.radius.value = math.nan
        self.assertFalse(solve(m).report.converged)

    def test_a_value_that_is_fixed_outside_its_bounds_is_used_with_a_note(self):
        m = circle()
        m.radius.setub(2)
        self.assertIn("radius", solve(m).solver.message)
        self.assertAlmostEqual(m.x.value, 3)


class DualTest(unittest.TestCase):
    def test_duals_are_the_slopes_of_the_objective(self):
        m = circle()
        m.cost = pyo.Objective(expr=m.x * m.y)
        m.far = pyo.Constraint(expr=m.y <= 10)
        m.dual = pyo.Suffix(direction=pyo.Suffix.IMPORT)
        solve(m)
        # 2 x y = radius^2 - offset^2
        self.assertAlmostEqual(m.dual[m.on_circle], 0.5)
        self.assertAlmostEqual(m.dual[m.on_line], -1)
        self.assertEqual(m.dual[m.far], 0)
        m.again = pyo.Constraint(expr=2 * m.y == 2 * m.x + 2)
        with self.assertLogs("qrcuda", "WARNING"):
            solve(m, options={"overspecified": "check"})
        self.assertEqual(len(m.dual), 0)


class ClassicInterfaceTest(unittest.TestCase):
    def test_options_of_a_call_last_for_that_call(self):
        solver = pyo.SolverFactory("qrcuda", options={"tol": 1e-6, "bound_push": 1e-8})
        for keywords in ({"options": {"max_iter": 1}}, {"options_string": "max_iterations=1"}):
            outcome = solver.solve(circle(), **keywords)
            self.assertEqual(outcome.solver.termination_condition, Condition.maxIterations)
            self.assertTrue(solver.solve(circle()).report.converged)
        with mock.patch.dict(os.environ, qrcuda_options="max_iter 1"):
            self.assertEqual(solver.solve(circle()).report.status, "iteration_limit")
        self.assertRaisesRegex(ValueError, "tea", solver.solve, circle(), tea=True)

    def test_results_can_be_loaded_later_stored_and_written(self):
        m = circle()
        m.cost = pyo.Objective(expr=m.x * m.y)
        m.dual = pyo.Suffix(direction=pyo.Suffix.IMPORT)
        outcome = solve(m, load_solutions=False)
        self.assertEqual(m.x.value, 1)
        m.solutions.load_from(outcome)
        self.assertAlmostEqual(m.x.value, 3)
        self.assertAlmostEqual(m.dual[m.on_line], -1)
        m.solutions.store_to(outcome := solve(m))
        self.assertAlmostEqual(outcome.solution[0].variable["y"]["Value"], 4)
        outcome.write(ostream=(text := io.StringIO()))
        self.assertIn("Termination condition: optimal", text.getvalue())

    def test_files_are_written_on_request(self):
        with (
            tempfile.TemporaryDirectory() as folder,
            TempfileManager.push(),
            mock.patch.object(TempfileManager, "tempdir", folder),
            contextlib.redirect_stdout(io.StringIO()),
        ):
            solve(m := circle(), keepfiles=True)
            self.assertTrue(any(name.endswith(".nl") for name in os.listdir(folder)))
        self.assertAlmostEqual(m.x.value, 3)

    def test_a_solver_can_be_copied(self):
        solver = pyo.SolverFactory("qrcuda", options={"max_iter": 1})
        solver.solve(circle())
        for other in (copy.deepcopy(solver), pickle.loads(pickle.dumps(solver))):
            self.assertEqual(other.solve(circle()).report.status, "iteration_limit")

    def test_the_older_module_gives_the_same_solver(self):
        import qrcuda_pyomo

        self.assertIs(qrcuda_pyomo.Qrcuda, qrcuda.pyomo.LegacyQrcuda)


class NewInterfaceTest(unittest.TestCase):
    def test_results(self):
        m, solver = circle(), factory.SolverFactory("qrcuda")
        m.cost = pyo.Objective(expr=m.x * m.y)
        outcome = solver.solve(m, load_solutions=False, tee=(text := io.StringIO()))
        self.assertEqual(outcome.solution_status, results.SolutionStatus.optimal)
        self.assertAlmostEqual(outcome.incumbent_objective, 12)
        self.assertIn("converged", text.getvalue())
        self.assertTrue(m.x.stale)
        solver.solve(circle())
        outcome.solution_loader.load_vars()
        self.assertEqual((round(m.x.value, 9), m.x.stale), (3, False))
        self.assertRaisesRegex(RuntimeError, "no longer valid", outcome.solution_loader.get_duals)

    def test_a_failure(self):
        m, solver = circle(), factory.SolverFactory("qrcuda")
        m.x.fix()
        self.assertRaisesRegex(util.NoOptimalSolutionError, "on_line", solver.solve, m)
        outcome = solver.solve(m, load_solutions=False, raise_exception_on_nonoptimal_result=False)
        self.assertEqual(outcome.termination_condition, results.TerminationCondition.error)
        self.assertEqual(outcome.report.status, "over_specified")
