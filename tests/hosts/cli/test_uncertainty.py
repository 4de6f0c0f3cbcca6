"""Random scenarios, and their statistics."""

import math
import statistics

from program import MODELS, ProgramTest, nl_text

# y + y^3 = z + z^3 with z = a + 2 b, so y = a + 2 b.
SUM = """REQUIRE "atoms.a4l";
MODEL linear;
    a, b, y, z IS_A factor;
    z = a + 2 * b;
    y + y^3 = z + z^3;
METHODS METHOD on_load; FIX a := 1; FIX b := 1; END on_load;
END linear;
"""
NORMALS = ["--sample", "a=normal(1,3)", "--sample", "b=normal(2,2)"]


class UncertaintyTest(ProgramTest):
    def setUp(self):
        super().setUp()
        self.sweep = ["sweep", self.write("linear.a4c", SUM), "--print", "y"]

    def summary(self, *flags):
        return self.report(*self.sweep, *flags, "--summary")["summary"]["y"]

    def test_a_summary_agrees_with_the_closed_form_within_its_own_errors(self):
        found = self.summary(*NORMALS, "--samples", "2e4")
        exact = statistics.NormalDist(5, 5)
        self.assertAlmostEqual(found["errors"]["mean"], 5 / math.sqrt(2e4), delta=1e-3)
        self.assertAlmostEqual(found["mean"], 5, delta=4 * found["errors"]["mean"])
        self.assertAlmostEqual(found["sd"], 5, delta=0.1)
        for percent in (5, 50, 95):
            key = f"p{percent}"
            self.assertAlmostEqual(
                found[key], exact.inv_cdf(percent / 100), delta=4 * found["errors"][key]
            )
        self.assertEqual([entry["input"] for entry in found["ranking"]], ["b", "a"])
        self.assertAlmostEqual(found["ranking"][0]["share"], 16 / 25, delta=0.02)

    def test_a_summary_is_that_of_the_rows(self):
        flags = [*NORMALS, "--samples", "5000"]
        rows = sorted(float(row[3]) for row in self.table(*self.sweep, *flags)[1:])
        found = self.summary(*flags)
        self.assertAlmostEqual(found["mean"], statistics.mean(rows), 9)
        self.assertAlmostEqual(found["sd"], statistics.stdev(rows), 9)
        self.assertAlmostEqual(
            found["p50"], statistics.median(rows), delta=found["errors"]["p50"] / 5
        )
        self.assertAlmostEqual(found["min"], rows[0], 9)

    def test_each_distribution_has_its_mean_and_deviation(self):
        for text, mean, sd in [
            ("uniform(1,4)", 2.5, 3 / math.sqrt(12)),
            ("triangular(0,3,3)", 2, math.sqrt(0.5)),
            ("lognormal(2,25%)", 2, 0.5),
            ("loguniform(1,2.718281828)", math.e - 1, 0.49197),
            ("normal(0,1,0,50)", math.sqrt(2 / math.pi), math.sqrt(1 - 2 / math.pi)),
            ("exponential(2)", 2, 2),
            ("gamma(4,0.5)", 2, 1),
            ("weibull(2,1)", math.sqrt(math.pi) / 2, math.sqrt(1 - math.pi / 4)),
            ("beta(2,2,0,10)", 5, math.sqrt(5)),
        ]:
            with self.subTest(text):
                found = self.summary("--sample", f"a={text}", "--sobol", "--samples", "4096")
                self.assertAlmostEqual(found["mean"], mean + 2, delta=2e-3)
                self.assertAlmostEqual(found["sd"], sd, delta=2e-2)

    def test_correlated_inputs(self):
        found = self.summary(*NORMALS, "--correlate", "a,b=-0.5", "--sobol", "--samples", "4096")
        self.assertAlmostEqual(found["sd"], math.sqrt(9 + 16 - 12), delta=0.02)

    def test_only_the_seed_decides_the_samples(self):
        def drawn(*flags):
            return [row[:2] for row in self.table(*self.sweep, *NORMALS, *flags)[1:]]

        first = drawn("--samples", "3000", "--option", "threads=1")
        self.assertEqual(first, drawn("--samples", "3000", "--option", "threads=2"))
        self.assertEqual(first[:10], drawn("--samples", "10"))
        self.assertNotEqual(first[:10], drawn("--samples", "10", "--seed", "1"))

    def test_a_resumed_sweep_has_the_same_summary(self):
        flags = [*NORMALS, "--samples", "50", "--output", "r.csv"]
        whole = self.summary(*flags)
        self.write("r.csv", "".join(self.read("r.csv").splitlines(True)[:20]))
        self.assertAlmostEqual(self.summary(*flags, "--resume")["mean"], whole["mean"], 9)

    def test_units_folds_and_the_plot(self):
        reactor = ["sweep", MODELS / "reactor.a4c", "--print", "T", "--summary", "--plot", "u.svg"]
        inputs = ["--sample", "T_coolant=normal(27{degC},3{degC})", "--sample=cooling=normal(2,1%)"]
        report = self.report(*reactor, *inputs, "--samples", "300")
        self.assertTrue(0.2 < report["folded_share"] < 0.8, report["folded_share"])
        self.assertLessEqual({"T_coolant", "cooling"}, set(self.words_in_plot("u.svg")))

    def test_failed_rows_are_counted_and_left_out(self):
        self.write("m.nl", nl_text(["o1 o2 v0 v0 v1"], [1, 1], ["2 0", "4 1"]))
        flags = ["--sample", "_svar[2]=uniform(-1,3)", "--samples", "64", "--sobol", "--summary"]
        report = self.report("sweep", "m.nl", *flags, "--print", "_svar[1]", status=1)
        self.assertEqual(report["failed_share"], 0.25)
        self.assertAlmostEqual(report["summary"]["_svar[1]"]["mean"], 2 / 3**0.5, delta=0.03)

    def test_mistakes(self):
        for flags, words in [
            (["--sample", "a=norml(0,1)"], "normal"),
            (["--sample", "a=normal(0)"], "normal(MEAN,SD)"),
            (["--sample", "a=normal(0,-1)"], "SD must be above 0"),
            (["--sample", "a=uniform(2,1)"], "HIGH must be above LOW"),
            (["--sample", "y=uniform(1,2)"], "not fixed"),
            ([*NORMALS, "--samples", "0"], "--samples"),
            ([*NORMALS, "--correlate", "a,b=1.5"], "between -1 and 1"),
            (["--vary", "a=1:2:3", "--seed", "1"], "--sample"),
        ]:
            self.assertIn(words, self.qrcuda(*self.sweep, *flags, status=2)[1])
