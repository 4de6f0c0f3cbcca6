"""Likely slips are refused, or are told of on every solve."""

from program import MODELS, ProgramTest, nl_text

FLASH = MODELS / "flash.a4c"
VARY = ("sweep", "1:2:3"), ("follow", "1:2")


class SlipTest(ProgramTest):
    def model(self, body, on_load=""):
        methods = f"METHODS METHOD on_load; {on_load} END on_load;"
        return self.write("m.a4c", f'REQUIRE "atoms.a4l";\nMODEL m;\n{body}\n{methods} END m;')

    def notes(self, *arguments):
        return " ".join(self.report(*arguments)["notes"])

    def test_an_equation_whose_sides_differ_in_dimension(self):
        file = self.model("T IS_A temperature; a IS_A factor; odd: T = 300 * a;", "FIX a := 1;")
        self.assertIn("inconsistent: in odd (m.a4c:3:", self.notes("solve", file))
        for command, values in VARY:
            self.assertIn("in odd", self.notes(command, file, "--vary", f"a={values}"))
        file = self.model(
            "T IS_A temperature; odd: T = 300; even: T = 300 {K};", "odd.included := FALSE;"
        )
        self.assertEqual(self.notes("solve", file), "")

    def test_a_division_of_integers(self):
        errors = self.qrcuda("solve", FLASH, "--set", "P=3/2 * 1 {bar}", status=2)[1]
        self.assertIn("write 1.0/2", errors)
        file = self.model("c IS_A real_constant; c :== 1/2;")
        self.assertRegex(self.qrcuda("solve", file, status=2)[1], "m.a4c:3:.*write 1.0/2")

    def test_a_variable_of_the_objective_alone(self):
        part = "x, price IS_A factor; x = 2; MINIMIZE x * price;"
        report = self.report("solve", self.model(part), status=1)
        self.assertEqual(report["diagnosis"][0]["variables"], ["price"])
        self.report("solve", self.model(part, "FIX price;"))
        whole = "MODEL two; a, b IS_A m; METHODS METHOD on_load; FIX a.price; END on_load; END two;"
        self.write("two.a4c", self.read("m.a4c") + whole)
        report = self.report("solve", "two.a4c", status=1)
        self.assertEqual(report["diagnosis"][0]["variables"], ["b.price"])

    def test_a_repeated_row_leaves_an_objective_its_freedom(self):
        row = "o1 o0 v0 v1 n12"
        for rows, options in (([row] * 2, []), ([row] * 3, ["--option", "overspecified=check"])):
            self.write("m.nl", nl_text(rows, [9, 3], objective="o2 v0 v1"))
            report = self.report("solve", "m.nl", *options, status=1)
            self.assertEqual(report["diagnosis"][0]["kind"], "optimisation")

    def test_a_model_without_equations(self):
        for file in (
            self.write("m.nl", nl_text([], [1])),
            self.model("x IS_A factor; e: x = 2;", "e.included := FALSE;"),
        ):
            report = self.report("solve", file, status=1)
            self.assertEqual(report["diagnosis"][0]["kind"], "no_equations")

    def test_setting_a_free_variable(self):
        self.assertIn("T is not fixed", self.notes("solve", FLASH, "--set", "T=350{K}"))
        self.assertIn("T is not fixed", self.notes("solve", "flash.nl", "--set", "T=350"))
        sweep = ["sweep", FLASH, "--vary", "P=1e5,2e5", "--set"]
        self.assertIn("T is not fixed", self.notes(*sweep, "T=350{K}"))
        for harmless in ("P=2{bar}", "T.upper_bound=900{K}"):
            self.assertEqual(self.notes("solve", FLASH, "--set", harmless), "")

    def test_inputs_outside_their_bounds(self):
        file = self.model(
            "x, a, b IS_A factor; x = a + b;",
            "FIX a := 1; FIX b := 0; a.upper_bound := 1.5; b.lower_bound := 0;",
        )
        for command, values in VARY:
            notes = self.notes(command, file, "--vary", f"a={values}", "--set", "b=-1")
            self.assertIn("a is varied to 2, beyond its upper bound of 1.5", notes)
            self.assertEqual(notes.count("used as they are: b."), 1)
        self.write("c.csv", "a,b\n1,0\n1,-3\n1,1\n")
        self.assertIn("b is varied to -3", self.notes("sweep", file, "--cases", "c.csv"))
        self.assertEqual(self.notes("sweep", file, "--vary", "a=1:1.5:3"), "")
        self.assertEqual(self.notes("sweep", "flash.nl", "--vary", "P=1:2:3"), "")

    def test_a_row_has_one_root(self):
        self.qrcuda("solve", "flash.nl", "--roots", "2", "--save", "case.json")
        for command, values in VARY:
            vary = ["--vary", f"P={values}"]
            errors = self.qrcuda(command, "flash.nl", *vary, "--roots", "2", status=2)[1]
            self.assertIn("each row has one root", errors)
            self.assertIn("each row has one root", self.notes(command, "case.json", *vary))

    def test_a_plot_says_that_it_is_thinned(self):
        plot = ["sweep", "flash.nl", "--print", "T", "--plot", "p.svg", "--vary"]
        for sides, words in (
            (["P=1:2:1001"], r"thinned to \d+ of 1001 points"),
            (["P=1:2:50", "--vary", "vapour_fraction=0.1:0.9:9"], r"thinned to \d+ of 450 points"),
        ):
            self.qrcuda(*plot, *sides)
            self.assertRegex(" ".join(self.words_in_plot("p.svg")), words)
        self.qrcuda(*plot, "P=1:2:500")
        self.assertNotIn("thinned", self.read("p.svg"))

    def test_a_feeds_fractions_sum_to_one(self):
        for file, name in (("column.a4c", "feed.x['ethanol']"), ("flash.a4c", "z['benzene']")):
            errors = self.qrcuda("solve", MODELS / file, "--set", f"{name}=0.5", status=1)[1]
            self.assertIn("feed_sums_to_one", errors)
        rows = self.table("sweep", FLASH, "--vary", "z['benzene']=0.4,0.5", status=1)
        self.assertEqual([row[1] for row in rows[1:]], ["converged", "infeasible"])
