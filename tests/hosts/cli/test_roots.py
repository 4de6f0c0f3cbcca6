"""Which root qrcuda gives: several of them, by inequalities, and in conditional models."""

import csv

from program import MODELS, ProgramTest

TWO_REACTORS = """REQUIRE "reactor.a4c";
MODEL lit REFINES reactor; hot: T >= 360 {K}; END lit;
MODEL plant;
    a, b IS_A lit;
METHODS
    METHOD on_load; RUN a.on_load; RUN b.on_load; END on_load;
END plant;
"""

WEIR = """REQUIRE "atoms.a4l";
MODEL weir;
    feed, level, spill IS_A factor;
    is_full IS_A boolean_var;
    CONDITIONAL brim: level >= 2; END CONDITIONAL;
    switch: is_full == SATISFIED(brim, 1e-8);
    balance: feed = level + spill;
    dry: spill = 0;
    overflow: spill = 3 * (level - 2) + jump;
    jump IS_A factor;
    WHEN (is_full) CASE TRUE: USE overflow; CASE FALSE: USE dry; END WHEN;
METHODS
    METHOD on_load; FIX feed := 6; FIX jump := 0; level := 1; is_full := FALSE; END on_load;
END weir;
"""

LOOP = """REQUIRE "atoms.a4l";
MODEL loop;
    feed, a, b IS_A factor;
    a + b = feed; a - b = 2; a * b = 3;
METHODS
    METHOD on_load; FIX feed := 4; END on_load;
END loop;
"""


class RootsTest(ProgramTest):
    def test_a_reactor_has_three_steady_states(self):
        solve = ["solve", MODELS / "reactor.a4c", "--print", "T"]
        self.assertNotIn("roots", self.report(*solve))
        report = self.report(*solve, "--roots", "5")
        self.assertEqual(report["roots"][0], report["values"])
        self.assertEqual(sorted(round(root["T"]) for root in report["roots"]), [324, 350, 370])
        self.assertIn("Root 3:", self.qrcuda(*solve, "--roots", "3")[0])
        self.qrcuda(*solve, "--roots", "0", status=2)

    def test_inequalities_choose_the_root_of_each_copy(self):
        self.environment["ASCENDLIBRARY"] = str(MODELS)
        report = self.report("solve", self.write("plant.a4c", TWO_REACTORS), "--print", "*.T")
        self.assertEqual([round(T) for T in report["values"].values()], [370, 370])
        self.write("plant.a4c", TWO_REACTORS.replace("360", "400"))
        report = self.report("solve", "plant.a4c", status=1)
        self.assertEqual(report["diagnosis"][0]["kind"], "violated_inequality")

    def test_a_conditional_model_agrees_with_its_conditions(self):
        solve = ["solve", self.write("weir.a4c", WEIR), "--print", "level"]
        self.assertAlmostEqual(self.report(*solve)["values"]["level"], 3)
        self.assertAlmostEqual(self.report(*solve, "--set", "feed=1")["values"]["level"], 1)

    def test_a_listed_root_agrees_with_its_conditions(self):
        model = WEIR.replace("feed = level + spill", "feed = level^2 + spill")
        report = self.report("solve", self.write("weir.a4c", model), "--roots=3", "--print=level")
        self.assertEqual([round(root["level"], 3) for root in report["roots"]], [2.275])
        self.assertEqual(report["roots"][0], report["values"])
        self.assertIn("leaves out 1 root", " ".join(report["notes"]))

    def test_a_condition_that_no_region_meets_is_named(self):
        report = self.report("solve", self.write("weir.a4c", WEIR), "--set", "jump=9", status=1)
        self.assertEqual(report["diagnosis"][0]["kind"], "denied_condition")
        self.assertIn("switch (weir.a4c:6)", report["diagnosis"][0]["message"])

    def test_a_sweep_crosses_the_boundary_with_its_sensitivities(self):
        sweep = ["sweep", self.write("weir.a4c", WEIR), "--vary", "feed=1:7:3", "--print", "level"]
        rows = list(csv.reader(self.qrcuda(*sweep, "--sensitivities")[0].splitlines()))[1:]
        numbers = [[round(float(cell), 9) for cell in row[2:]] for row in rows]
        self.assertEqual(numbers, [[1, 1], [2.5, 0.25], [3.25, 0.25]])

    def test_a_sweep_checks_redundant_equations_in_each_scenario(self):
        sweep = ["sweep", self.write("loop.a4c", LOOP), "--option", "overspecified=check"]
        text = self.qrcuda(*sweep, "--vary", "feed=4:6:2", "--print", "a", status=1)[0]
        rows = list(csv.reader(text.splitlines()))[1:]
        self.assertEqual([row[1] for row in rows], ["converged", "infeasible"])
        self.assertAlmostEqual(float(rows[0][2]), 3)
