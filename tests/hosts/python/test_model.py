"""The module, on ASCEND models and .nl files."""

import math
import pickle
import tempfile
import unittest
from pathlib import Path

import numpy as np
from samples import MODELS

import qrcuda

TANK = """REQUIRE "atoms.a4l";
MODEL tank;
    x, y, a IS_A solver_var;
    count IS_A integer;
    is_open IS_A boolean;
    label IS_A symbol;
    square['<b>']: x^2 = a;
    twice: y = 2 * x;
METHODS
    METHOD on_load; FIX a := 4; x := 1; count := 1; END on_load;
    METHOD check; ASSERT is_open; ASSERT label == 'it; STOP'; END check;
END tank;
"""


def flash():
    return qrcuda.open(MODELS / "flash.a4c")


def tank():
    with tempfile.TemporaryDirectory() as folder:
        (file := Path(folder) / "tänk.a4c").write_text(TANK)
        return qrcuda.open(file)


class ValuesTest(unittest.TestCase):
    def test_celsius_and_gauge_pressures(self):
        model = flash()
        model["T"], model["P"] = "25 degC", "1 barg"
        self.assertEqual((model["T"], model["P"]), (298.15, 201325))
        self.assertEqual(model.value("T", "degF"), 77)

    def test_a_case_is_saved_and_loaded(self):
        file = Path(self.enterContext(tempfile.TemporaryDirectory())) / "case.json"
        model, fresh = flash(), flash()
        model.fix("T", "390 K")
        model.free("P")
        model.solve()
        model.save(file)
        self.assertEqual(fresh.load(file), [])
        self.assertEqual(fresh.values("*"), model.values("*"))
        self.assertEqual((fresh.is_fixed("T"), fresh.is_fixed("P")), (True, False))
        self.assertRaisesRegex(qrcuda.InputError, "cannot read", fresh.load, file.with_name("no"))

    def test_a_specification_can_be_turned_round(self):
        model = flash()
        model["P"] = "2 bar"
        self.assertEqual(model.solve(tolerance=1e-9).status, "converged")
        self.assertAlmostEqual(model["T"], 404.126877, 5)
        model.fix("T")
        model.free("P")
        model["P"] = 1.7e5
        model.solve()
        model.run("self_test")
        self.assertAlmostEqual(model.value("P", "bar"), 2, 9)
        self.assertEqual([model.is_fixed("T"), model.is_fixed("P")], [True, False])

    def test_patterns(self):
        model = flash()
        model["x[*"] = 0.25
        self.assertEqual(list(model.values("x[*").values()), [0.25] * 3)
        self.assertIn("x['benzene']", list(model))
        self.assertRaisesRegex(KeyError, "3 numbers", lambda: model["x[*"])

    def test_bounds_and_attributes(self):
        model = flash()
        model.set_bounds("T", upper="360 K")
        model["T.lower_bound"] = "300 K"
        self.assertEqual(model.bounds("T"), (300, 360))
        model["T.lower_bound"] = 310
        self.assertEqual(model["T.lower_bound"], 310)
        self.assertRaises(qrcuda.NotSolved, model.solve)

    def test_integers_booleans_and_symbols(self):
        model = tank()
        model["count"], model["is_open"], model["label"] = 3, False, "it; STOP"
        self.assertEqual(model["count"], 3)
        self.assertRaisesRegex(qrcuda.MethodFailed, "is_open", model.run, "check")
        model["is_open"] = True
        self.assertIsNone(model.run("check"))

    def test_mistakes_are_named_and_change_nothing(self):
        model = flash()
        before = model.values()
        for mistake, message in [
            (lambda: model["Tt"], "Tt"),
            (lambda: model.__setitem__("Tt", 1), "Tt"),
            (lambda: model.__setitem__("P", "2 kg"), "cannot be given in kg"),
            (lambda: model.__setitem__("P", "high"), "expected a number"),
            (lambda: model.__setitem__("P", math.nan), "P cannot be given nan"),
            (lambda: model.fix("a['benzene']"), "no real variable"),
            (lambda: model.run("no_such"), "no_such"),
            (lambda: model.solve(tolerence=1), "tolerance"),
            (lambda: model.solve(tolerance="tight"), "tight"),
            (lambda: qrcuda.open("missing.a4c"), "missing.a4c"),
            (lambda: qrcuda.open(MODELS / "flash.a4c", model="flush"), "flush"),
            (lambda: qrcuda.open(MODELS / "flash.a4c", solver="none"), "none"),
        ]:
            self.assertRaisesRegex(qrcuda.InputError, message, mistake)
        self.assertEqual(model.values(), before)
        self.assertNotIn("Tt", model)

    def test_variables_are_numbered_alike_wherever_the_model_lies_in_memory(self):
        models = [flash() for _ in range(40)]
        self.assertEqual(len({tuple(model.linearize().variables) for model in models}), 1)

    def test_an_nl_file(self):
        model = qrcuda.open(MODELS / "nl/flash.nl")
        model["P"] = 2
        model.solve()
        self.assertAlmostEqual(model["T"], 404.126877, 5)
        self.assertRaisesRegex(qrcuda.InputError, "no units", model.fix, "P", "2 bar")


class ReportTest(unittest.TestCase):
    def test_a_failure_carries_its_diagnosis(self):
        model = flash()
        model.free("P")
        with self.assertRaises(qrcuda.NotSolved) as caught:
            model.solve()
        for failure in (caught.exception, pickle.loads(pickle.dumps(caught.exception))):
            self.assertEqual(failure.report.status, "under_specified")
            [finding] = [f for f in failure.report.diagnosis if f.kind == "under_determined"]
            self.assertIn("P", finding.variables)
            self.assertIn(finding.message, str(failure))

    def test_a_report_that_is_read_late_is_still_of_its_own_solve(self):
        model = tank()
        first = model.solve()
        self.assertEqual(model.solve().iterations, 0)
        copy = pickle.loads(pickle.dumps(first))
        del model
        self.assertEqual((copy.data, str(copy)), (first.data, str(first)))
        self.assertEqual((first.status, first.equations), (first.data["status"], 2))

    def test_a_name_that_was_used_before_reads_as_a_new_one_does(self):
        model = tank()
        for a in (9, "16", 25.0):
            model["a"] = a
            model.solve()
            self.assertEqual((model["a"], model["y"]), (float(a), model.values()["y"]))
        self.assertRaises(qrcuda.InputError, model.__setitem__, "a", math.inf)

    def test_the_start_can_be_restored(self):
        model = tank()
        model["a"] = -1
        self.assertRaises(qrcuda.NotSolved, model.solve)
        model.restore_start()
        self.assertEqual(model["x"], 1)

    def test_a_diagnosis_leaves_the_values_and_shows_names_as_text(self):
        model = tank()
        self.assertTrue(model.diagnose().converged)
        self.assertEqual(model["x"], 1)
        model["a"] = -1
        page = model.diagnose()._repr_html_()
        self.assertIn("&lt;b&gt;", page)
        self.assertIn("data:image/svg+xml", page)

    def test_roots(self):
        roots = tank().solve(roots=5).roots
        self.assertEqual(sorted(round(root["y"], 9) for root in roots), [-4, 4])


class ArraysTest(unittest.TestCase):
    def test_a_sweep_agrees_with_single_solves_and_leaves_the_model(self):
        model, single = flash(), flash()
        before = model.values()
        rows = model.sweep({"P": ["1 bar", 2e5], "vapour": [10, 12, 14]}, ["T", "x[*"], grid=True)
        self.assertEqual(model.values(), before)
        self.assertEqual(list(rows)[:4], ["P", "vapour", "status", "T"])
        self.assertEqual(list(rows["vapour"]), [10, 12, 14] * 2)
        for k in range(6):
            single["P"], single["vapour"] = rows["P"][k], rows["vapour"][k]
            single.solve()
            for name in ("T", "x['xylene']"):
                self.assertAlmostEqual(rows[name][k], single[name], 8)

    def test_a_case_that_fails_has_no_results(self):
        rows = tank().sweep({"a": [9, -1, 16]})
        self.assertEqual([s == "converged" for s in rows["status"]], [True, False, True])
        np.testing.assert_allclose(rows["y"], [6, math.nan, 8])

    def test_no_cases(self):
        self.assertEqual([len(column) for column in tank().sweep({"a": []}).values()], [0] * 4)

    def test_bad_sweeps(self):
        model = flash()
        for inputs, message in [
            ({"T": [350]}, "T is not fixed"),
            ({"P": [1e5, 2e5], "feed": [1, 2, 3]}, "grid=True"),
            ({"P": [1e5, math.inf]}, "value 1 of P"),
            ({"P": [[1e5]]}, "one list"),
            ({"P": [[1e5], [1, 2]]}, "P"),
            ({}, "at least one"),
        ]:
            self.assertRaisesRegex(qrcuda.InputError, message, model.sweep, inputs)
        model.free("feed")
        self.assertRaisesRegex(qrcuda.NotSolved, "under specified", model.sweep, {"P": [1e5]})

    def test_sensitivities(self):
        slopes = tank().sensitivities("a")
        self.assertEqual(list(slopes["output"]), ["x", "y"])
        np.testing.assert_allclose(slopes["a"], [0.25, 0.5])

    def test_the_jacobian_agrees_with_differences(self):
        model = flash()
        at = model.linearize()
        self.assertEqual(model.jacobian().shape, (11, 11))
        for column, name in enumerate(at.variables):
            value = model[name]
            model[name] = value * (1 + 1e-7)
            slopes = (model.linearize().residuals - at.residuals) / (value * 1e-7)
            model[name] = value
            np.testing.assert_allclose(at.jacobian.toarray()[:, column], slopes, 1e-4, 1e-6)
