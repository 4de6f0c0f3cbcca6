"""Least squares, by `qrcuda fit`."""

import math
import statistics

from program import MODELS, ProgramTest

LINE = """REQUIRE "atoms.a4l";
MODEL line;
    a, b, c, idle, x, y, z IS_A factor;
    z = a + c + b * x;
    y + y^3 = z + z^3;
METHODS METHOD on_load; FIX a := 0; FIX b := 1; FIX c := 0; FIX idle := 1; FIX x := 1; END on_load;
END line;
MODEL root;
    a, x, y IS_A factor;
    y^2 = a - x;
METHODS METHOD on_load; FIX a := 3; FIX x := 1; y := 1; END on_load;
END root;
"""
X, Y = [1, 2, 3, 4, 5], [3.1, 4.9, 7.2, 8.8, 11.1]
DATA = "x,y\n" + "".join(f"{x},{y}\n" for x, y in zip(X, Y, strict=True))
BOTH = ["--estimate", "a", "--estimate", "b"]


class FitTest(ProgramTest):
    def command(self, data, *flags):
        return ["fit", self.write("line.a4c", LINE), "--cases", self.write("d.csv", data), *flags]

    def fit(self, data, *flags, status=0):
        return self.report(*self.command(data, *flags), status=status)

    def test_an_implicit_line_has_the_textbook_errors(self):
        found = self.fit(DATA, *BOTH)
        slope, intercept = statistics.linear_regression(X, Y)
        squares = sum((intercept + slope * x - y) ** 2 for x, y in zip(X, Y, strict=True))
        self.assertEqual((found["status"], found["degrees_of_freedom"]), ("converged", 3))
        self.assertAlmostEqual(found["estimates"]["a"], intercept, 8)
        self.assertAlmostEqual(found["estimates"]["b"], slope, 8)
        self.assertAlmostEqual(found["sum_of_squares"], squares, 10)
        self.assertAlmostEqual(found["standard_errors"]["b"], math.sqrt(squares / 3 / 10), 8)
        self.assertAlmostEqual(found["correlations"]["a"]["b"], -3 / math.sqrt(11), 8)

    def test_weights_deviations_and_missing_cells_agree(self):
        tables = [
            "x,y\n1,3\n2,4\n" + "3,8\n" * 4,
            "x,y,weight\n1,3,1\n2,4,1\n3,8,4\n4,99,0\n",
            "x,y,sd(y)\n1,3,1\n2,4,1\n3,8,0.5\n4,,\n5,NA,1\n",
        ]
        first, *others = (self.fit(table, *BOTH)["estimates"]["b"] for table in tables)
        for other in others:
            self.assertAlmostEqual(other, first, 8)

    def test_a_bound_holds_an_estimate_back(self):
        found = self.fit(DATA, "--estimate", "a", "--estimate", "b=:1.5")
        self.assertEqual(found["estimates"]["b"], 1.5)
        self.assertAlmostEqual(found["estimates"]["a"], statistics.mean(Y) - 4.5, 8)
        self.assertIn("A bound holds b back", found["notes"][0])

    def test_parameters_that_the_data_leave_open_are_named(self):
        found = self.fit(DATA, *BOTH, "--estimate", "c", "--estimate", "idle")
        self.assertEqual(found["undetermined"], ["a", "c", "idle"])
        self.assertIn("No measurement depends on idle.", found["notes"])
        self.assertIn("cannot tell a and c apart", " ".join(found["notes"]))

    def test_an_experiment_without_a_root_at_the_start_is_not_dropped(self):
        found = self.fit("x,y\n1,3\n6,2\n9,1\n", "--model", "root", "--estimate", "a")
        self.assertAlmostEqual(found["estimates"]["a"], 10, 8)
        flags = ["--model", "root", "--estimate", "a=0:7", "--save", "c.json"]
        failed = self.fit("x,y\n1,3\n6,2\n9,1\n", *flags, status=1)
        self.assertIn("1 experiment (3)", failed["diagnosis"][0]["message"])
        self.assertFalse((self.folder / "c.json").exists())

    def test_the_results_go_to_a_case_a_table_and_a_plot(self):
        series = ["fit", MODELS / "series.a4c", "--cases", MODELS / "series.csv"]
        files = ["--save", "c.json", "--output", "r.csv", "--plot", "p.svg"]
        found = self.report(*series, "--estimate", "k*", "--estimate", "E*", *files)
        again = self.report("solve", "c.json", "--print", "E1")
        self.assertEqual(again["values"]["E1"], found["estimates"]["E1"])
        self.assertEqual(self.saved("r.csv")[0][-2:], ["B measured", "B computed"])
        self.assertIn("B measured", self.words_in_plot("p.svg"))

    def test_mistakes(self):
        for data, flags, words in [
            (DATA, ["--estimate", "y"], "y is not fixed"),
            (DATA, ["--estimate", "x"], "x is a column of the data"),
            (DATA, ["--estimate", "a=2:1"], "must rise"),
            (DATA, [*BOTH, "--sd", "y=0"], "must be above 0"),
            ("x,y\n1,2\n", BOTH, "1 measurement cannot determine 2 parameters"),
            ("x\n1\n2\n", BOTH, "d.csv:1:1: no column names a free variable"),
            ("x,y\n1,2\n2,high\n", BOTH, "d.csv:3:3"),
        ]:
            self.assertIn(words, self.qrcuda(*self.command(data, *flags), status=2)[1])
