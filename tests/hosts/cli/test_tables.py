"""Tables and check valves in ASCEND models, through whole commands."""

from program import MODELS, ProgramTest

PUMP = MODELS / "pump.a4c"


class TablesTest(ProgramTest):
    def test_a_sweep_shuts_the_valve_and_refuses_rows_beyond_the_table(self):
        arguments = ["--vary", "lift=-30:60:4", "--print", "flow", "--print", "held"]
        rows = self.table("sweep", PUMP, *arguments, status=1)[1:]
        self.assertEqual([row[1] for row in rows], ["infeasible", *["converged"] * 3])
        self.assertAlmostEqual(float(rows[2][2]) * 3600, 30)
        self.assertAlmostEqual(float(rows[3][2]), 0)
        self.assertAlmostEqual(float(rows[3][3]), 10)

    def test_ranges_are_not_counted_as_equations(self):
        self.assertEqual(self.report("solve", PUMP)["equations"], 5)

    def test_a_saved_case_keeps_an_equation_and_its_range_left_out(self):
        steps = "on_load; curve.included := FALSE; rating.included := FALSE; FIX head := 54 {m}"
        self.qrcuda("solve", PUMP, "--steps", steps + "; SOLVE", "--save", "case.json")
        report = self.report("solve", PUMP, "--load", "case.json", "--print", "flow")
        self.assertAlmostEqual(report["values"]["flow"] * 3600, 60)
