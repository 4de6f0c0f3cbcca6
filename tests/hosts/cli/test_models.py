from xml.etree import ElementTree

from program import MODELS, ProgramTest

TANK = """REQUIRE "atoms.a4l";
(* Température *)
MODEL tank;
\tlevel IS_A distance; t IS_A time;
\tdrain: level = 2 {m} - t * 1 {m/h};
\tMETHODS METHOD on_load; FIX t := 30 {min}; END on_load;
END tank;
"""


class ModelsTest(ProgramTest):
    def test_every_example_passes_its_self_test(self):
        examples = sorted(MODELS.glob("*.a4c"))
        self.assertEqual(len(examples), 9)
        for example in examples:
            self.assertEqual(self.qrcuda("solve", example)[1], "")

    def test_both_readers_give_the_same_flash(self):
        files = ("flash.nl", MODELS / "flash.a4c")
        first, second = (self.report("solve", f, "--print", "T")["values"]["T"] for f in files)
        self.assertAlmostEqual(first, second, 9)

    def test_the_column_has_two_modes_and_any_size(self):
        column = ["solve", MODELS / "column.a4c", "--model", "column_500"]
        report = self.report(*column, "--print", "at[0].T")
        self.assertEqual(report["equations"], 14583)
        self.assertAlmostEqual(report["values"]["at[0].T"], 340, delta=3)
        simple = self.report(
            *column, "--steps", "default_self; reset; SOLVE; self_test", "--print", "V[7]"
        )
        self.assertAlmostEqual(simple["values"]["V[7]"], 75 / 3.6, 9)

    def test_a_trace_falls_by_the_same_factor_up_the_column_of_the_demo(self):
        names = [f"at[{tray}].x['propanol']" for tray in (50, 250, 450)]
        flags = [word for name in names for word in ("--print", name)]
        report = self.report("solve", MODELS / "column.a4c", "--model", "column_2000", *flags)
        top, middle, bottom = (report["values"][name] for name in names)
        self.assertLess(top, 1e-150)
        self.assertAlmostEqual(top / middle / (middle / bottom), 1, 6)
        self.assertEqual(report["hard_blocks"], [])

    def test_the_power_grid_has_high_voltages_until_it_collapses(self):
        for name, equations in (("power", 68), ("power_2800", 5304)):
            solve = ["solve", MODELS / "power.a4c", "--model", name, "--option", "effort=0"]
            report = self.report(*solve, "--print", "V[*]")
            self.assertEqual(report["equations"], equations)
            self.assertGreater(min(report["values"].values()), 0.9)
            self.qrcuda(*solve, "--set", "load=1.8")
            self.qrcuda(*solve, "--set", "load=2", status=1)

    def test_values_are_shown_in_their_units_and_reported_in_si(self):
        arguments = ["solve", self.write("tank.a4c", TANK), "--set", "t=1.5{h}", "--print", "t"]
        self.assertIn("t = 1.5 h\n", self.qrcuda(*arguments, "--output", "all.csv")[0])
        self.assertEqual(self.read("all.csv"), "name,value,units\nlevel,0.5,m\nt,1.5,h\n")
        self.assertEqual(self.report(*arguments)["values"], {"t": 5400})
        self.assertIn("needs units", self.qrcuda("solve", "tank.a4c", "--set", "t=1", status=2)[1])

    def test_a_file_reads_the_same_however_it_was_saved(self):
        windows = TANK.replace("\n", "\r\n").rstrip()
        pasted = TANK.replace("\t", "\N{NO-BREAK SPACE}")
        for content in (windows.encode("utf-8-sig"), windows.encode("latin-1"), pasted.encode()):
            report = self.report("solve", self.write("a tank.A4C", content), "--print", "level")
            self.assertAlmostEqual(report["values"]["level"], 1.5)
        self.write("wide.a4c", TANK.encode("utf-16"))
        self.assertIn("UTF-16", self.qrcuda("solve", "wide.a4c", status=2)[1])

    def test_require_looks_beside_the_file_then_in_the_library(self):
        for folder in ("work", "library"):
            (self.folder / folder).mkdir()
        self.write("work/top.a4c", 'REQUIRE "tank.a4c"; MODEL top REFINES tank; END top;')
        self.assertIn("top.a4c:1:1: cannot find", self.qrcuda("solve", "work/top.a4c", status=2)[1])
        self.environment["ASCENDLIBRARY"] = "absent:library"
        for folder, height in (("library", 2), ("work", 3)):
            self.write(
                f"{folder}/tank.a4c",
                'REQUIRE "top.a4c";' + TANK.replace("2 {m}", f"{height} {{m}}"),
            )
            values = self.report("solve", "work/top.a4c", "--print", "level")["values"]
            self.assertAlmostEqual(values["level"], height - 0.5)

    def test_files_of_one_name_in_two_folders_are_both_read(self):
        for folder in ("a", "b"):
            (self.folder / folder).mkdir()
            self.write(f"{folder}/data.a4l", f"MODEL {folder}; END {folder};")
        requires = 'REQUIRE "a/data.a4l"; REQUIRE "b/data.a4l";'
        self.write("m.a4c", requires + "MODEL m; p IS_A a; q IS_A b; END m;")
        self.assertEqual(self.report("solve", "m.a4c", "--steps", ";")["status"], "no_solve")

    def test_diagnose_names_the_culprit_and_draws_it(self):
        self.write("tank.a4c", TANK)
        output, _ = self.qrcuda(
            "diagnose", "tank.a4c", "--set", "t=3{h}", "--plot", "p.svg", status=1
        )
        self.assertIn(
            "level is forced to -1 m, below its lower bound of 0 m, by drain (tank.a4c:5:2)", output
        )
        fills = [part.get("fill") for part in ElementTree.parse(self.folder / "p.svg").iter()]
        self.assertIn("#d62728", fills)
        report = self.report("diagnose", "tank.a4c", "--steps", "SOLVE", status=1)
        self.assertEqual(sorted(report["diagnosis"][1]["variables"]), ["level", "t"])

    def test_diagnose_prints_what_is_asked_for(self):
        self.assertRegex(self.qrcuda("diagnose", "flash.nl", "--print", "P")[0], r"\nP = 1\n")

    def test_diagnose_finds_dimensions_that_solving_ignores(self):
        self.write("tank.a4c", TANK.replace("{m/h}", "{1/h}"))
        self.assertNotIn("diagnosis", self.report("solve", "tank.a4c"))
        self.assertIn(
            "one term is {m} and another a plain number", self.qrcuda("diagnose", "tank.a4c")[0]
        )
