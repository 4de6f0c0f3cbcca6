"""Samples, fits and optimisations, of ASCEND and Pyomo models."""

import math
import pickle
import unittest

import numpy as np
import pyomo.environ as pyo
from samples import MODELS, circle, x_on_circle
from scipy.optimize import brentq, curve_fit

import qrcuda
import qrcuda.pyomo

TABLE = np.genfromtxt(MODELS / "series.csv", delimiter=",", skip_header=2)
DATA = {"T": TABLE[:, 0] + 273.15, "tau": TABLE[:, 1] * 60, "A": TABLE[:, 2], "B": TABLE[:, 3]}


def series_by_scipy(k1, k2, e1, e2):
    """A and B by experiment."""
    rows = []
    for temperature, tau in zip(DATA["T"], DATA["tau"], strict=True):
        gap = (1 / 350 - 1 / temperature) / 8.314462618
        forming, decay = tau * k1 * math.exp(e1 * gap), tau * k2 * math.exp(e2 * gap)
        a = brentq(lambda a, k=forming: 1 - a - k * a**1.5, 0, 1, xtol=1e-15)
        rows.append([a, (1 - a) / (1 + decay)])
    return np.array(rows)


class ModelStudiesTest(unittest.TestCase):
    def setUp(self):
        self.model = qrcuda.open(MODELS / "series.a4c")

    def test_a_fit_agrees_with_scipy(self):
        is_measured, sd = ~np.isnan(TABLE[:, 2:]), np.array([0.01, 0.02]) * TABLE[:, 2:]
        best, covariance = curve_fit(
            lambda _, *p: series_by_scipy(*p)[is_measured],
            None,
            TABLE[:, 2:][is_measured],
            [5e-3, 1e-4, 6e4, 8e4],
            sigma=sd[is_measured],
        )
        fit = self.model.fit(DATA, ["k*", "E*"], sd={"A": "1%", "B": sd[:, 1]})
        np.testing.assert_allclose(list(fit.estimates.values()), best, 1e-5)
        errors = np.sqrt(np.diag(covariance))
        np.testing.assert_allclose(list(fit.standard_errors.values()), errors, 1e-4)
        np.testing.assert_allclose(fit.computed["B"], series_by_scipy(*best)[:, 1], 1e-5)
        self.assertEqual(self.model["E1"], fit.estimates["E1"])

    def test_a_file_a_range_with_units_and_weights(self):
        ranges = {"k1": None, "k2": (None, "0.002 1/min")}
        fit = self.model.fit(MODELS / "series.csv", ranges, weights=[0] + [1] * 11)
        self.assertAlmostEqual(fit.estimates["k2"] * 60, 0.002, 12)
        self.assertEqual(fit.degrees_of_freedom, 19)
        self.assertIn("A bound holds k2 back", repr(pickle.loads(pickle.dumps(fit))))
        self.assertIn("<img", fit._repr_html_())

    def test_the_best_design_and_its_uncertainty(self):
        fit = self.model.fit(DATA, ["k*", "E*"])
        vary = {"T": ("40 degC", "120 degC"), "tau": (60, "1 h")}
        best = self.model.optimize(maximize="B", vary=vary, subject_to={"A": (None, 0.15)})
        self.assertEqual([binding.name for binding in best.binding], ["tau", "A"])
        self.assertEqual((self.model["B"], self.model["tau"]), (best.objective, 3600))
        self.assertEqual(self.model.bounds("A"), (0, 1))
        choice = {"correlations": fit.correlations, "samples": 900, "seed": 4}
        summary = self.model.summarize(fit.distributions, "B", **choice)
        rows = self.model.sample(fit.distributions, "B", **choice)
        self.assertAlmostEqual(summary["B"]["p95"], np.percentile(rows["B"], 95), 9)
        self.assertAlmostEqual(
            np.corrcoef(rows["k2"], rows["E2"])[0, 1], fit.correlations["k2"]["E2"], delta=0.03
        )

    def test_a_failure_leaves_the_model_as_it_was(self):
        before = self.model.values()
        with self.assertRaisesRegex(qrcuda.NotSolved, "No design was found that meets A <= 0.01"):
            self.model.optimize(maximize="B", vary={"tau": (60, 99)}, subject_to={"A": (0, 0.01)})
        with self.assertRaisesRegex(qrcuda.NotSolved, "no solution for 1 experiment"):
            self.model.fit({"tau": [60, -1e6], "A": [0.5, 0.5]}, "k1")
        self.assertEqual(self.model.values(), before)

    def test_mistakes(self):
        m = self.model
        for words, call in {
            "nothing is measured": lambda: m.fit({"T": [300]}, "k1"),
            "T has 1 values, but there are 2": lambda: m.fit({"T": [300], "A": [1, 1]}, "k1"),
            "value 0 of T is nan": lambda: m.fit({"T": [None], "A": [1]}, "k1"),
            "in the sd of A": lambda: m.fit(DATA, "k1", sd={"A": -1}),
            "C is not measured": lambda: m.fit(DATA, "k1", sd={"C": 1}),
            "negative": lambda: m.fit(DATA, "k1", weights=-1),
            "needs a parameter": lambda: m.fit(DATA, []),
            "must be .low, high.": lambda: m.fit(DATA, {"k1": 3}),
            "no objective": lambda: m.optimize(vary="T"),
            "not both": lambda: m.optimize(minimize="A", maximize="B"),
            "subject_to maps": lambda: m.optimize(minimize="A", subject_to="B<=1"),
            "must be a text": lambda: m.sample({"T": 3}),
            "T=normal.1.": lambda: m.sample({"T": "normal(1)"}),
            "needs an input": lambda: m.summarize({}),
            "whole number": lambda: m.sample({"T": "normal(300,1)"}, samples=0),
            "two sampled": lambda: m.sample({"T": "normal(9,1)"}, correlations={("T", "A"): 0}),
        }.items():
            with self.subTest(words), self.assertRaisesRegex(qrcuda.InputError, words):
                call()


class PyomoStudiesTest(unittest.TestCase):
    def test_a_parameter_is_fitted_to_a_variable_and_an_expression(self):
        m, radii = circle(), np.array([4.0, 6, 8])
        m.area = pyo.Expression(expr=m.x * m.y)
        x = x_on_circle(radii, 2)
        data = {"radius": radii, "x": [x[0], None, x[2]], "area": x * (x + 2)}
        fit = qrcuda.pyomo.fit(m, data, m.offset, sd={"x": 0.1, "area": "2%"})
        self.assertAlmostEqual(fit.estimates["offset"], 2, 8)
        self.assertEqual((m.offset.value, m.radius.value), (fit.estimates["offset"], 5))
        self.assertAlmostEqual(m.x.value, x_on_circle(5, 2), 8)

    def test_an_optimum_with_its_duals(self):
        m = circle()
        m.on_line.deactivate()
        m.y.setub(3)
        m.most = pyo.Objective(expr=m.x + m.y, sense=pyo.maximize)
        m.dual, m.rc = (pyo.Suffix(direction=pyo.Suffix.IMPORT) for _ in range(2))
        best = qrcuda.pyomo.optimize(m)
        self.assertAlmostEqual(best.objective, 7, 9)
        self.assertAlmostEqual(m.x.value, 4, 9)
        self.assertAlmostEqual(m.dual[m.on_circle], 1 / 8, 7)
        self.assertAlmostEqual(m.rc[m.y], 1 / 4, 7)

    def test_a_decision_that_is_a_bound_too(self):
        m = circle()
        m.x.setub(4 * m.offset)
        best = qrcuda.pyomo.optimize(m, minimize=m.offset**2 + 1, vary=[(m.offset, (0, 2))])
        self.assertAlmostEqual(m.offset.value, 5 / math.sqrt(41), 8)
        self.assertIn("x (upper bound)", best.binding[0].name)

    def test_what_cannot_be_optimised(self):
        m = circle()
        with self.assertRaisesRegex(qrcuda.InputError, "0 active objectives"):
            qrcuda.pyomo.optimize(m)
        m.x.domain = pyo.Integers
        with self.assertRaisesRegex(qrcuda.NotSolved, "x is discrete"):
            qrcuda.pyomo.optimize(m, minimize=m.y, vary=m.radius)

    def test_samples_and_their_summary(self):
        m, inputs = circle(), {"radius": "uniform(4,6)", "offset": "normal(1,0.1)"}
        rows = qrcuda.pyomo.sample(m, inputs, m.x, samples=100, sobol=True)
        np.testing.assert_allclose(rows["x"], x_on_circle(rows["radius"], rows["offset"]), 1e-9)
        summary = qrcuda.pyomo.summarize(m, inputs, m.x, samples=100, sobol=True)
        self.assertAlmostEqual(summary["x"]["mean"], rows["x"].mean(), 10)
        self.assertEqual(summary["x"]["ranking"][0]["input"], "radius")
