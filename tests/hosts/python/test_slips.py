"""No success is claimed that was not earned, and likely slips are told of."""

import math
import tempfile
import unittest
from pathlib import Path

import pyomo.environ as pyo
from samples import MODELS, circle

import qrcuda
import qrcuda.pyomo

ODD = """REQUIRE "atoms.a4l";
MODEL odd; T IS_A temperature; a IS_A factor; e: T = 300 * a;
METHODS METHOD on_load; FIX a := 1; a.upper_bound := 1.5; END on_load; END odd;"""


def status_of(model, solver=None):
    return (solver or pyo.SolverFactory("qrcuda")).solve(model).report.status


class SlipTest(unittest.TestCase):
    def test_a_model_that_a_method_changes_after_its_solve(self):
        report = qrcuda.open(MODELS / "flash.a4c").run("SOLVE; T := 300 {K}")
        self.assertEqual((report.status, report.converged), ("stale", False))

    def test_slips_are_logged(self):
        path = Path(self.enterContext(tempfile.TemporaryDirectory()), "odd.a4c")
        path.write_text(ODD)
        model = qrcuda.open(path)
        for action, words in (
            (model.solve, "Dimensionally"),
            (lambda: model.sweep({"a": [1, 2]}), "Dimensionally.*upper bound"),
            (lambda: model.follow("a", 1, 2), "Dimensionally.*upper bound"),
        ):
            with self.assertLogs("qrcuda", "WARNING") as logs:
                action()
            self.assertRegex(" ".join(logs.output), words)
        model["a"] = 2
        with self.assertLogs("qrcuda", "WARNING") as logs:
            report = model.solve()
        self.assertIn("outside their bounds", logs.output[-1])
        self.assertEqual(report.message.count("outside their bounds"), 1)
        self.assertRaisesRegex(qrcuda.InputError, "one root", model.sweep, {"a": [1]}, roots=2)
        self.assertRaisesRegex(qrcuda.InputError, "one root", model.follow, "a", 1, 2, roots=2)

    def test_a_block_with_nothing_to_solve(self):
        m = pyo.ConcreteModel()
        m.tank = pyo.Block([1, 2], rule=lambda block, _: block.transfer_attributes_from(circle()))
        m.tank[1].deactivate()
        self.assertEqual(status_of(m.tank[1]), "unsupported")
        self.assertEqual(status_of(m.tank), "converged")
        m.tank[2].deactivate()
        self.assertEqual(status_of(m.tank), "unsupported")
        self.assertEqual(status_of(m), "under_specified")

    def test_a_row_that_vanishes_leaves_an_objective_its_freedom(self):
        for row in (
            lambda m: m.on * (m.x - m.y) == 0,
            lambda m: m.on * (m.x - 6) == 0,
            lambda m: m.on * (m.x - m.y) + 2 * (m.x + m.y) == 24,
        ):
            m, solver = pyo.ConcreteModel(), pyo.SolverFactory("qrcuda")
            m.on = pyo.Param(initialize=0, mutable=True)
            m.x, m.y = pyo.Var(initialize=9), pyo.Var(initialize=3)
            m.demand = pyo.Constraint(expr=m.x + m.y == 12)
            m.sharing = pyo.Constraint(rule=row)
            m.fuel = pyo.Objective(expr=2 * m.x**2 + m.y**2)
            for m.on, status in ((0, "unsupported"), (1, "converged"), (0, "unsupported")):
                self.assertEqual(status_of(m, solver), status)

    def test_a_limit_that_starts_infinite_is_checked(self):
        m = circle()
        m.most = pyo.Param(initialize=math.inf, mutable=True)
        m.never = pyo.Param(initialize=math.inf, mutable=True)
        m.limit = pyo.Constraint(expr=m.y <= m.most)
        m.idle = pyo.Constraint(expr=m.x <= m.most * m.never)
        rows = qrcuda.pyomo.sweep(m, {"most": [5, 3]}, m.y)
        self.assertEqual(list(rows["status"]), ["converged", "infeasible"])

    def test_a_variable_that_is_swept_beyond_its_bound(self):
        m = circle()
        m.radius.setub(6)
        with self.assertLogs("qrcuda", "WARNING") as logs:
            qrcuda.pyomo.sweep(m, {"radius": [5, 7]}, m.y)
        self.assertIn("radius is varied to 7", logs.output[0])
