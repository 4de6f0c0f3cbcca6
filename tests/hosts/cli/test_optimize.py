"""The best design, by `qrcuda optimize`."""

from program import MODELS, ProgramTest, nl_text

# Hock and Schittkowski's problem 71.
HS71 = """x[1..4] IS_A factor;
    product: PROD[x[i] | i IN [1..4]] >= 25;
    sphere: SUM[x[i]^2 | i IN [1..4]] = 40;
    MINIMIZE x[1] * x[4] * (x[1] + x[2] + x[3]) + x[3];"""
HS71_START = """x[1..4].lower_bound := 1; x[1..4].upper_bound := 5;
    x[1] := 1; x[2] := 5; x[3] := 5; x[4] := 1;"""


class OptimizeTest(ProgramTest):
    def model(self, body, start=""):
        methods = f"METHODS METHOD on_load; {start} END on_load;"
        return self.write("m.a4c", f'REQUIRE "atoms.a4l"; MODEL m; {body} {methods} END m;')

    def optimize(self, body, start="", *flags, status=0):
        return self.report("optimize", self.model(body, start), *flags, status=status)

    def test_a_models_own_objective_with_the_prices_of_what_binds(self):
        found = self.optimize(HS71, HS71_START)
        self.assertEqual(found["status"], "optimal")
        self.assertAlmostEqual(found["objective"], 17.0140173, 6)
        self.assertAlmostEqual(found["values"]["x[2]"], 4.7429996, 6)
        prices = {binding["name"]: binding["price"] for binding in found["binding"]}
        self.assertEqual(set(prices), {"product", "x[1]"})
        self.assertAlmostEqual(prices["product"], 0.5522937, 5)
        self.assertAlmostEqual(prices["x[1]"], 1.0878712, 5)

    def test_an_nl_objective(self):
        rosenbrock = "o0 o2 n100 o5 v2 n2 o5 o1 n1 v0 n2"
        text = nl_text(["o1 v2 o1 v1 o5 v0 n2"], [-1.2, 1, 0], objective=rosenbrock)
        found = self.report("optimize", self.write("m.nl", text))
        self.assertAlmostEqual(found["values"]["_svar[2]"], 1, 6)

    def test_a_price_is_the_slope_of_the_optimum(self):
        series = ["optimize", MODELS / "series.a4c", "--minimize", "C", "--vary", "tau=60:36000"]
        one, other = (self.report(*series, "--subject-to", f"A<={a}") for a in (0.3, 0.300001))
        slope = (other["objective"] - one["objective"]) / 1e-6
        self.assertAlmostEqual(one["binding"][0]["price"], slope, 4)

    def test_a_stationary_start_is_not_taken_for_an_optimum(self):
        box = "x := 0; y := 0; z := 0;" + "".join(
            f"{v}.lower_bound := -1; {v}.upper_bound := 1;" for v in "xyz"
        )
        for objective in ("x^2 - y^2", "x^3", "x * y * z", "-(x^4)", "x * y"):
            with self.subTest(objective):
                found = self.optimize(f"x, y, z IS_A factor; MINIMIZE {objective};", box)
                self.assertAlmostEqual(found["objective"], -1, 6)

    def test_a_plateau_and_a_bending_valley_are_no_optima(self):
        box = "x.lower_bound := -1; x.upper_bound := 20;"
        for objective, start, least in [
            ("1 + x^9", 1, 0),
            ("1 - exp(-(x^2))", 12, 0),
            ("(y - x^2) * (y - 2 * x^2)", 0, -0.25),
        ]:
            with self.subTest(objective):
                body = f"x, y IS_A factor; MINIMIZE {objective};"
                found = self.optimize(body, f"{box} x := {start}; y := 0;")
                self.assertLess(found["objective"], least + 1e-9)

    def test_it_looks_beyond_the_ridge_beside_a_binding_bound(self):
        body = "x IS_A fraction; MINIMIZE (x - 0.4)^2 * (1.2 - x);"
        self.assertAlmostEqual(self.optimize(body, "x := 0.98;")["values"]["x"], 0.4, 7)

    def test_an_inequality_is_met_where_the_objective_is_linear_across_it(self):
        body = "x, y IS_A factor; y >= 0; MINIMIZE y + (y - x)^2;"
        self.assertAlmostEqual(self.optimize(body, "x := 10; y := 1;")["objective"], 0, 10)

    def test_what_has_no_optimum_is_not_called_optimal(self):
        for body, kind in [
            ("y = 2 * x; MINIMIZE y;", "unbounded"),
            ("y = exp(-x); MINIMIZE y;", None),
            ("y = 1 + exp(-x); MINIMIZE y;", "unbounded"),
            ("y = x^2; low: y <= -1; MINIMIZE x;", "infeasible_design"),
            ("y^2 + x^2 = -1; MINIMIZE x;", "no_start"),
        ]:
            with self.subTest(body):
                found = self.optimize(f"x, y IS_A solver_var; {body}", status=1)
                self.assertNotEqual(found["status"], "optimal")
                self.assertIn(kind, (None, found["diagnosis"][0]["kind"]))

    def test_the_branch_holds(self):
        reactor = ["optimize", MODELS / "reactor.a4c", "--maximize", "T", "--save", "c.json"]
        found = self.report(*reactor, "--vary", "T_coolant=290:302")
        self.assertLess(found["objective"], 335)
        (self.folder / "c.json").unlink()
        found = self.report(*reactor, "--vary", "T_coolant=290:310", status=1)
        self.assertLess(found["objective"], 340)
        self.assertIn("The way on ends at T_coolant = 303", found["diagnosis"][0]["message"])
        self.assertFalse((self.folder / "c.json").exists())

    def test_an_intermediate_upstream_of_the_decisions_keeps_its_value(self):
        rows = ["o1 v0 n3", "o1 v1 o2 v3 v2"]
        text = nl_text(rows, [3, 1, 1], objective="o5 o1 v1 n18 n2")
        text = text.replace("0 0 0 0 0\nC0", "1 0 0 0 0\nV3 0 0\no5\nv0\nn2\nC0")
        found = self.report("optimize", self.write("m.nl", text))
        self.assertAlmostEqual(found["values"]["_svar[3]"], 2, 8)

    def test_mistakes(self):
        series = ["optimize", MODELS / "series.a4c"]
        for flags, words in [
            ([], "no objective"),
            (["--minimize", "B", "--maximize", "A"], "excludes"),
            (["--minimize", "B", "--vary", "T=1:2:3"], "NAME=LOW:HIGH"),
            (["--minimize", "B", "--vary", "T=300:400{K}"], "units for both"),
            (["--minimize", "B", "--vary", "T", "--subject-to", "A=1"], "NAME<=VALUE"),
            (["--minimize", "B", "--vary", "T", "--subject-to", "tau<=1"], "tau is fixed"),
        ]:
            self.assertIn(words, self.qrcuda(*series, *flags, status=2)[1])
