"""Constants from outside, expressions as outputs, and functions from libraries."""

import json

from program import BUILD, MODELS, ProgramTest

COLUMN = str(MODELS / "column.a4c")
TOP = "at[0].x['methanol']"
FUNCTIONS = f"--functions={BUILD / 'mocks' / 'libfunctions.so'}"
CHAIN = """REQUIRE "atoms.a4l";
MODEL chain(n IS_A integer_constant;) WHERE (n > 0;);
    step IS_A real_constant;
    step :== 2 {m};
    x[0..n] IS_A distance;
    tip ALIASES x[n];
    FOR k IN [1..n] CREATE
        x[k] = x[k-1] + step;
    END FOR;
METHODS
    METHOD on_load; FIX x[0] := 1 {m}; END on_load;
    METHOD self_test; ASSERT n == 3; END self_test;
END chain;
MODEL three REFINES chain(n :== 3;); END three;
"""


def numbers(rows):
    return [[float(cell) if cell[:1].isdigit() else cell for cell in row] for row in rows[1:]]


class StructureTest(ProgramTest):
    def setUp(self):
        super().setUp()
        self.write("chain.a4c", CHAIN)

    def test_set_gives_constants_and_parameters_and_a_case_keeps_them(self):
        given = ["--set=n=5", "--set=step=50 cm", "--set=x[0]=3 m", "--print=tip"]
        for model in ("three", "chain"):
            report = self.report("solve", "chain.a4c", "--model", model, *given, "--save=c.json")
            self.assertEqual(report["values"], {"tip": 5.5})
            self.assertEqual(self.report("solve", "c.json", "--print=tip")["values"], {"tip": 5.5})
        self.assertEqual(json.loads(self.read("c.json"))["structure"], {"n": "5", "step": "50 cm"})
        report = self.report("solve", "c.json", "--set=n=6", "--print=tip")
        self.assertEqual(report["values"], {"tip": 6})
        self.assertIn("saved with n = 5", " ".join(report["notes"]))

    def test_a_sweep_varies_constants_among_variables_and_follows_aliases(self):
        outputs = ["--print=tip", "--print=x[3]", "--print=tip/x[0]"]
        output, errors = self.qrcuda(
            "sweep", "chain.a4c", "--vary=x[0]=1,2", "--vary=n=0:4:3", *outputs, status=1
        )
        self.assertEqual(
            numbers([line.split(",") for line in output.splitlines()]),
            [
                [1, 0, "unsupported", "", "", ""],
                [1, 2, "converged", 5, "", 5],
                [1, 4, "converged", 9, 7, 9],
                [2, 0, "unsupported", "", "", ""],
                [2, 2, "converged", 6, "", 3],
                [2, 4, "converged", 10, 8, 5],
            ],
        )
        self.assertIn("With n = 0: chain.a4c:2:", errors)
        self.assertIn("lacks a variable", errors)
        self.assertNotIn("effort", errors)

    def test_a_file_of_cases_gives_constants_with_units(self):
        self.write("cases.csv", "case,n,step [cm]\na,2,50\nb,10,1\n")
        rows = self.table("sweep", "chain.a4c", "--cases=cases.csv", "--print=tip")
        self.assertEqual([round(float(row[3]), 12) for row in rows[1:]], [2, 1.1])

    def test_what_needs_a_continuous_input_refuses_a_constant(self):
        for words, message in (
            (["follow", "--vary=n=1:3"], "no curve over it"),
            (["sweep", "--vary=n=1:3", "--sensitivities"], "no sensitivities"),
            (["sweep", "--vary=n=1.5:3"], "whole numbers"),
            (["sweep", "--vary=n=1:3", "--vary=n=1,2"], "varied twice"),
            (["sweep", "--sample=n=uniform(1,3)"], "n is not one real variable"),
        ):
            self.assertIn(message, self.qrcuda(words[0], "chain.a4c", *words[1:], status=2)[1])

    def test_an_expression_is_followed_but_not_saved(self):
        rows = self.table(
            "follow", "chain.a4c", "--vary=x[0]=1:3", "--print=tip^2", "--save=c.json"
        )
        for start, _, square in numbers(rows):
            self.assertAlmostEqual(square, (start + 6) ** 2)
        self.assertNotIn("^", self.read("c.json"))

    def test_a_large_mesh_is_swept_without_factors_until_a_row_needs_its_path(self):
        plate = [str(MODELS / "diffusion.a4c"), "--set=n=140", "--set=rate=3", "--print=u[70][70]"]
        near = self.report("sweep", *plate, "--vary=rate=2.9,3.1")
        self.assertEqual((near["converged"], near["solved_alone"]), (2, 2))
        rows = self.table("sweep", *plate, "--vary=rate=3.1,6.7,6", "--folds")
        for rate, _, middle, folds in rows[1:]:
            alone = self.report("solve", *plate, f"--set=rate={rate}")["values"]["u[70][70]"]
            self.assertAlmostEqual(float(middle), alone, 7)
            self.assertEqual(folds, "0")

    def test_a_bare_number_is_shown_as_it_was_taken(self):
        flash = [str(MODELS / "flash.a4c"), "--print=T"]
        for words in (
            ["sweep", "--vary=P=2e5:3e5:2"],
            ["follow", "--vary=P=2e5:3e5"],
            ["sweep", "--sample=P=normal(2e5, 1e3)"],
        ):
            self.assertIn("2e5 is taken in SI, as 2 bar.", self.qrcuda(*words, *flash)[1])
        self.assertNotIn("Note", self.qrcuda("sweep", "--vary=P=2 bar:3 bar:2", *flash)[1])

    def test_the_best_feed_tray_is_that_of_separate_solves(self):
        best = self.report("optimize", COLUMN, "--vary=feed_tray=14:31", "--maximize", TOP)
        purities = {
            tray: self.report("solve", COLUMN, f"--set=feed_tray={tray}", "--print", TOP)["values"]
            for tray in range(14, 19)
        }
        self.assertEqual(best["status"], "optimal")
        self.assertEqual(best["values"]["feed_tray"], max(purities, key=lambda k: purities[k][TOP]))
        self.assertAlmostEqual(best["objective"], purities[16][TOP], 12)
        self.assertIn("feed_tray = 31", best["notes"][0])

    def test_the_best_structure_heeds_limits_and_other_decisions(self):
        words = [
            "optimize",
            "chain.a4c",
            "--vary=n=1:9",
            "--vary=x[0]=0.5:1",
            "--maximize=tip-x[0]",
        ]
        best = self.report(*words, "--subject-to=tip<=8.6")
        self.assertEqual((best["values"]["n"], round(best["objective"], 12)), (4, 8))
        self.assertEqual(
            self.report(*words, "--subject-to=tip<=1", status=1)["status"], "infeasible"
        )

    def test_a_library_serves_black_boxes_and_nl_files(self):
        model = """REQUIRE "atoms.a4l";
            MODEL m; b, c, d, z IS_A factor; cubic: largest_root(b, c, d : INPUT; z : OUTPUT);
            METHODS METHOD on_load; FIX b := -6; FIX c := 11; FIX d := -6; END on_load; END m;"""
        self.write("m.a4c", model)
        self.assertAlmostEqual(
            self.report("solve", "m.a4c", FUNCTIONS, "--print=z")["values"]["z"], 3
        )
        rows = self.table("sweep", "m.a4c", FUNCTIONS, "--vary=d=-12:-7:40", "--print=z")
        for d, _, z in ([float(row[0]), row[1], float(row[2])] for row in rows[1:]):
            self.assertAlmostEqual(z**3 - 6 * z**2 + 11 * z + d, 0)
        self.write("m.a4c", model.replace("c, d : INPUT; z", "c : INPUT; z, d"))
        self.assertIn("largest_root_1", self.qrcuda("solve", "m.a4c", FUNCTIONS, status=2)[1])
        self.assertIn("no.so", self.qrcuda("solve", "m.a4c", "--functions=no.so", status=2)[1])
        header = "g3 1 1 0\n1 1 0 0 1\n1 0\n0 0\n1 0 0\n0 1 0 1\n0 0 0 0 0\n0 0\n0 0\n0 0 0 0 0\n"
        self.write("p.nl", header + "F0 0 2 power\nC0\nf0 2\nv0\nn3\nx1\n0 1\nr\n4 8\nb\n3\n")
        values = self.report("solve", "p.nl", FUNCTIONS, "--print=*")["values"]
        self.assertAlmostEqual(*values.values(), 2)
