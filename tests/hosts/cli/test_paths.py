"""The root on the path: in sweeps, when solving again, and by `follow`."""

import json

from program import MODELS, ProgramTest, nl_text

REACTOR = [MODELS / "reactor.a4c", "--print", "T"]
COLD, HOT = 324.4759456, 369.7043759  # At the coolant's own 300 K.


class SweepPathTest(ProgramTest):
    def test_a_grid_has_the_same_roots_on_any_number_of_threads(self):
        grid = ["--vary", "T_coolant=290:310:40", "--vary", "cooling=1.5:2.5:90", "--folds"]
        one, two = (self.table("sweep", *REACTOR, *grid, f"--option=threads={n}") for n in (1, 2))
        self.assertEqual({row[4] for row in one[1:]}, {"0", "2", ""})
        for ours, theirs in zip(one[1:], two[1:], strict=True):
            self.assertEqual(ours[4], theirs[4])
            self.assertAlmostEqual(float(ours[3]), float(theirs[3]), 6)

    def test_a_column_with_traces_stays_in_its_tiles(self):
        column = [MODELS / "column.a4c", "--model", "column_2000", "--print", "reboiler_duty"]
        report = self.report("sweep", *column, "--vary", "reflux_ratio=1.5:1.51:4")
        self.assertEqual((report["converged"], report["solved_alone"]), (4, 0))

    def test_one_at_a_time_shows_hysteresis_even_when_resumed(self):
        there_and_back = ["sweep", *REACTOR, "--vary", "T_coolant=300,305,300", "--folds"]
        report = self.report(*there_and_back)
        self.assertEqual([row[3] for row in report["rows"]], [0, 2, 0])
        self.assertAlmostEqual(report["rows"][2][2], COLD, 6)
        self.assertIn("for 1 row (2).", report["notes"][0])
        chained = [*there_and_back, "--one-at-a-time", "--output", "r.csv"]
        self.qrcuda(*chained)
        self.assertAlmostEqual(float(self.saved("r.csv")[3][2]), HOT, 6)
        self.write("r.csv", "".join(self.read("r.csv").splitlines(True)[:3]))
        self.assertNotIn("another rule", self.qrcuda(*chained, "--resume")[1])
        self.assertAlmostEqual(float(self.saved("r.csv")[3][2]), HOT, 6)

    def test_notes_name_the_rows_that_are_trivial_or_have_no_path(self):
        self.write("m.nl", nl_text(["o1 o2 v0 v0 o1 o2 v1 v1 n1"], [1, 2], ["3", "4 2"]))
        report = self.report("sweep", "m.nl", "--vary", "_svar[2]=3,0,-2,-3", "--folds", status=1)
        self.assertEqual([row[3] for row in report["rows"]], [0, None, None, None])
        notes = " ".join(report["notes"])
        self.assertIn("No path reached 2 rows (3 to 4)", notes)
        self.assertIn("found a root for 1 row (2)", notes)
        self.assertIn("solvable up to _svar[2] = 1", notes)
        self.write("m.nl", nl_text(["o2 v0 o1 o1 v1 n1 v0"], [1, 2], ["2 0", "4 2"]))
        report = self.report("sweep", "m.nl", "--vary", "_svar[2]=3,0.5,0.2")
        self.assertIn(
            "trivial, as in a washout or with identical phases, in 2 rows", report["notes"][0]
        )

    def test_a_file_of_the_first_release_says_that_its_rows_had_another_rule(self):
        sweep = ["sweep", *REACTOR, "--vary", "T_coolant=295:305:5", "--output", "r.csv"]
        self.qrcuda(*sweep)
        record = json.loads(self.read("r.csv.sweep"))
        del record["rule"]
        self.write("r.csv.sweep", json.dumps(record))
        self.write("r.csv", "".join(self.read("r.csv").splitlines(True)[:3]))
        for _ in range(2):
            notes = " ".join(self.report(*sweep, "--resume")["notes"])
            self.assertIn("The first 2 rows of r.csv had their roots chosen by another rule", notes)

    def test_results_with_folds_are_read_back_as_cases(self):
        self.qrcuda("sweep", *REACTOR, "--vary=T_coolant=295:305:3", "--folds", "--output=r.csv")
        self.assertEqual(
            self.table("sweep", *REACTOR, "--cases=r.csv", "--folds"), self.saved("r.csv")
        )


class SolvingAgainTest(ProgramTest):
    def test_a_purity_gives_the_column_that_runs(self):
        for purity, reflux, wanted in [(0.9, 2.5, 36.23), (0.99, 4, 33.37), (0.99, 8, 33.66)]:
            change = f"FIX at[0].x['methanol'] := {purity}; FREE D; reflux_ratio := {reflux}"
            steps = ["--steps", f"on_load; SOLVE; {change}; SOLVE", "--print", "D"]
            report = self.report("solve", MODELS / "column.a4c", *steps)
            self.assertAlmostEqual(3.6 * report["values"]["D"], wanted, 2)

    def test_a_loaded_case_is_a_last_solution(self):
        self.qrcuda("solve", *REACTOR, "--save", "cold.json")
        report = self.report("solve", *REACTOR, "--load=cold.json", "--set=T_coolant=304{K}")
        self.assertIn("went round 2 folds", report["notes"][0])


class FollowTest(ProgramTest):
    def test_an_s_curve_with_its_folds_and_plot(self):
        curve = ["follow", *REACTOR, "--vary", "T_coolant=20{degC}:35{degC}"]
        report = self.report(*curve, "--plot", "s.svg")
        self.assertEqual(report["columns"], ["T_coolant", "status", "T"])
        self.assertEqual([report["rows"][k][0] for k in (0, -1)], [293.15, 308.15])
        for fold, wanted in zip(report["folds"], [303.2291075, 298.0805779], strict=True):
            self.assertAlmostEqual(fold["T_coolant"], wanted, 6)
        self.assertLessEqual({"fold", "T [K]"}, {*self.words_in_plot("s.svg")})
        self.assertIn("Fold at T_coolant = 303.2291 K", self.qrcuda(*curve, "--output=r.csv")[1])
        self.assertEqual(len(self.saved("r.csv")), len(report["rows"]) + 1)

    def test_points_without_a_verdict_are_not_left_out_in_silence(self):
        self.write(
            "m.a4c",
            'REQUIRE "atoms.a4l"; MODEL m; x, p IS_A factor; tanh(x) = tanh(p);'
            "METHODS METHOD on_load; FIX p; END on_load; END m;",
        )
        report = self.report("follow", "m.a4c", "--vary", "p=1:40")
        self.assertLess(report["rows"][-1][0], 20)
        self.assertIn("The verdict could not confirm", report["notes"][0])

    def test_a_networks_nose_is_where_its_sweep_ends(self):
        power = [MODELS / "power.a4c", "--print", "V[1]", "--vary"]
        [nose] = self.report("follow", *power, "load=1:3")["folds"]
        near = f"load={nose['load'] * (1 - 1e-6)},{nose['load'] * (1 + 1e-6)}"
        rows = self.report("sweep", *power, near, status=1)["rows"]
        self.assertEqual([row[1] == "converged" for row in rows], [True, False])
        self.assertTrue(0 < rows[0][2] - nose["V[1]"] < 1e-2)

    def test_slips_are_refused(self):
        for phrase, words in {
            "T_coolant=300": "FROM:TO",
            "T_coolant=300:300": "must differ",
            "T_coolant=290:300:1": "count of points",
            "T=300:400": "not fixed",
        }.items():
            self.assertIn(words, self.qrcuda("follow", *REACTOR, "--vary", phrase, status=2)[1])
        self.assertIn("one --vary", self.qrcuda("follow", *REACTOR, status=2)[1])
        other = ["--vary", "P=1:2", "--solver", "KINSOL"]
        self.assertIn("KINSOL", self.qrcuda("follow", "flash.nl", *other, status=2)[1])

    def test_a_range_that_starts_without_a_root_has_no_curve(self):
        errors = self.qrcuda("follow", MODELS / "power.a4c", "--vary", "load=5:1", status=1)[1]
        self.assertIn("solvable up to load = 1.9", errors)
