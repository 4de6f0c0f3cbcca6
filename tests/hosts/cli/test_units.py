from program import MODELS, ProgramTest

HEATER = """REQUIRE "atoms.a4l";
MODEL heater;
    T_in, T_out, approach IS_A temperature;
    rise IS_A delta_temperature;
    P IS_A pressure;
    flow IS_A mass_flow;
    cp IS_A specific_heat_capacity;
    h IS_A specific_enthalpy;
    duty IS_A energy_rate;
    heating: T_out = T_in + rise;
    enthalpy: h = cp * rise;
    power: duty = flow * h;
METHODS
    METHOD on_load;
        FIX T_in := 20 {degC}; FIX rise := 10 {K}; FIX flow := 2 {kg/s}; FIX cp := 4 {kJ/kg/K};
        FIX P := 1 {bar}; FIX approach := 5 {K};
    END on_load;
END heater;
"""


class UnitsTest(ProgramTest):
    def setUp(self):
        super().setUp()
        self.solve = ["solve", self.write("heater.a4c", HEATER)]

    def test_scales_with_an_offset(self):
        for name, text, wanted in (
            ("T_in", "77{degC}", 350.15),
            ("T_in", "-40 degF", 233.15),
            ("T_in", "-40 °C", 233.15),
            ("T_in", "212{degF}", 373.15),
            ("P", "2{barg}", 301325),
            ("P", "-50 kPag", 51325),
            ("P", "100{psig}", 790800.7293168),
        ):
            values = self.report(*self.solve, "--set", f"{name}={text}", "--print", name)["values"]
            self.assertAlmostEqual(values[name] / wanted, 1, 12)

    def test_a_difference_is_refused_with_the_reason(self):
        for flags, words in (
            (["--set", "rise=5{degC}"], "may be a difference"),
            (["--set", "approach=5 degF"], "give it in R"),
            (["--set", "cp=4{kJ/kg/degC}"], "degC"),
            (["--steps", "T_in := T_out + 5 {degC}"], "degC"),
        ):
            self.assertIn(words, self.qrcuda(*self.solve, *flags, status=2)[1])
        sweep = ["sweep", "heater.a4c"]
        for flags in (
            ["--vary", "rise=1{degC}:5{degC}:2"],
            ["--cases", self.write("c.csv", "rise [degC]\n5\n")],
        ):
            self.assertIn("may be a difference", self.qrcuda(*sweep, *flags, status=2)[1])

    def test_a_sweep_takes_celsius_and_writes_si_unless_asked(self):
        sweep = ["sweep", "heater.a4c", "--print", "T_out", "--vary", "T_in=0{degC}:50{degC}:2"]
        self.assertEqual(self.table(*sweep)[1], ["273.15", "converged", "283.15"])
        self.assertEqual(
            self.table(*sweep, "--units", "model")[:2],
            [["T_in [degC]", "status", "T_out [K]"], ["0", "converged", "283.15"]],
        )

    def test_preferred_units_are_kept_and_shown_everywhere(self):
        self.qrcuda("units", "degF", "psig")
        self.assertEqual(self.qrcuda("units", "degC")[0], "pressure: psig\ntemperature: degC\n")
        text = self.qrcuda(*self.solve)[0]
        self.assertRegex(text, r"T_out += 30 degC")
        self.assertRegex(text, r"rise += 10 K")
        self.qrcuda(*self.solve, "--output", "r.csv")
        self.assertIn(["T_out", "30", "degC"], self.saved("r.csv"))
        self.assertEqual(self.report(*self.solve, "--print", "T_out")["values"], {"T_out": 303.15})
        steps = "on_load; T_out.upper_bound := 25 {degC}; SOLVE"
        self.assertRegex(
            self.qrcuda(*self.solve, "--steps", steps, status=1)[1], "30 degC.*25 degC"
        )
        self.qrcuda(
            "sweep", "heater.a4c", "--vary", "rise=1:9:3", "--print", "T_out", "--plot", "p.svg"
        )
        self.assertIn("T_out [degC]", self.words_in_plot("p.svg"))
        self.qrcuda("units", "--reset")
        self.assertRegex(self.qrcuda(*self.solve)[0], r"T_out += 303.15 K")

    def test_a_mistaken_choice_changes_nothing(self):
        self.qrcuda("units", "bar")
        self.assertIn("furlongs", self.qrcuda("units", "degC", "furlongs", status=2)[1])
        self.assertEqual(self.qrcuda("units")[0], "pressure: bar\n")

    def test_choices_of_format_version_1_are_read(self):
        """What users have stored must stay readable, so this text never changes."""
        (self.folder / "config/qrcuda").mkdir(parents=True)
        stored = '{"format": "qrcuda units", "version": 1, "units": ["degF", "MW"]}'
        self.write("config/qrcuda/units.json", stored)
        self.assertRegex(self.qrcuda(*self.solve)[0], r"(?s)T_out += 86 degF.*duty += 0.08 MW")
        self.write("config/qrcuda/units.json", stored[:-9])
        self.assertIn("units.json:1:", self.qrcuda(*self.solve)[1])

    def test_the_profile_of_an_array_is_plotted(self):
        column = ["solve", MODELS / "column.a4c", "--plot", "p.svg", "--print"]
        self.qrcuda(*column, "at[*].T", "--print", "L[*]")
        self.assertLessEqual({"at[*].T [K]", "L[*] [mol/s]"}, {*self.words_in_plot("p.svg")})
        self.assertIn("elements of an array", self.qrcuda(*column, "P", status=2)[1])
