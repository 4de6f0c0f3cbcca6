"""qrcuda says no more than it knows."""

from program import BUILD, MODELS, ProgramTest, nl_text


class ClaimTest(ProgramTest):
    def test_a_change_after_the_solve_makes_the_result_stale(self):
        solve = ["solve", MODELS / "flash.a4c", "--steps"]
        self.assertIs(self.report(*solve, "on_load; SOLVE")["stale"], False)
        for change in ("T := 300 {K}", "T.upper_bound := 900 {K}", "FIX T"):
            report = self.report(*solve, f"on_load; SOLVE; {change}", status=1)
            self.assertEqual((report["status"], report["stale"]), ("stale", True))
            self.assertEqual(report["diagnosis"][0]["kind"], "stale")
        output = self.qrcuda(*solve, "on_load; SOLVE; FIX T", "--output", "r.csv", status=1)[0]
        self.assertIn("has changed since", output)
        self.assertFalse((self.folder / "r.csv").exists())
        self.assertIs(self.report(*solve, "on_load; SOLVE; T := 350 {K}; SOLVE")["stale"], False)

    def test_a_variable_of_the_objective_alone_is_named(self):
        self.write("m.col", "flow\nprice\n")
        self.write("m.nl", nl_text(["o1 v0 n2"], [1, 1], objective="o2 v0 v1"))
        report = self.report("solve", "m.nl", status=1)
        self.assertEqual(report["diagnosis"][0]["variables"], ["price"])
        self.write("m.nl", nl_text(["o1 v0 n2"], [1, 1], ["3", "4 1"], objective="o2 v0 v1"))
        self.assertEqual(self.report("solve", "m.nl")["status"], "converged")

    def test_special_ordered_sets_are_refused(self):
        text = nl_text(["o1 v0 n2"], [1]).replace("C0\n", "S0 1 sosno\n0 1\nC0\n")
        report = self.report("solve", self.write("m.nl", text), status=1)
        self.assertIn("special ordered sets", report["diagnosis"][0]["message"])

    def test_a_function_with_wrong_slopes_is_named(self):
        self.environment["AMPLFUNC"] = str(BUILD / "mocks/libfunctions.so")
        text = nl_text(["o1 @ v0 v1", "o1 o0 v0 o2 n0.1 v1 n3"], [1, 1])
        text = text.replace("@", "f0 1").replace("C0\n", "F0 0 1 careless_cube\nC0\n")
        self.write("m.nl", text.replace("0 0 0 1\n", "0 1 0 1\n"))
        report = self.report("solve", "m.nl", "--option", "effort=0", status=1)
        self.assertIn("wrong_slope", [finding["kind"] for finding in report["diagnosis"]])

    def test_a_loop_that_solves_for_ever_ends_at_a_limit_that_can_be_moved(self):
        self.write(
            "m.a4c",
            """REQUIRE "atoms.a4l"; MODEL m; x, n IS_A factor; x^2 = n; METHODS
            METHOD on_load; FIX n; n := 1; END on_load;
            METHOD march; WHILE n < 150 DO n := n + 1; SOLVE; END WHILE; END march; END m;""",
        )
        solve = ["solve", "m.a4c", "--steps", "on_load; march"]
        self.environment["QRCUDA_LIMIT_FACTOR"] = "0.001"
        self.assertRegex(self.qrcuda(*solve, status=1)[1], "solved 100 times.*QRCUDA_LIMIT_FACTOR")
        self.environment["QRCUDA_LIMIT_FACTOR"] = "0.002"
        self.qrcuda(*solve)
        self.environment["QRCUDA_LIMIT_FACTOR"] = "ten"
        self.assertIn("positive number", self.qrcuda(*solve, status=2)[1])
