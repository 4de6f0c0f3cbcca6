import json
import shutil
from pathlib import Path

from program import MODELS, ProgramTest

FROZEN = Path(__file__).parent / "frozen"
TURNED = (
    "on_load; FIX T := 110 {degC}; FREE P; P.upper_bound := 7 {bar}; x['xylene'].nominal := 0.3"
)


class SavedCaseTest(ProgramTest):
    def setUp(self):
        super().setUp()
        shutil.copy(MODELS / "flash.a4c", self.folder)

    def variables(self, name):
        return {item["name"]: item for item in json.loads(self.read(name))["variables"]}

    def assert_returns_whole(self, file, *flags, status=0):
        save = ["--save", "a.json", "--print", "*"]
        solved = self.report("solve", file, *flags, *save, status=status)["values"]
        for source in (["a.json"], [file, "--load", "a.json"]):
            again = self.report(
                "solve", *source, "--steps", ";", "--save", "b.json", "--print", "*"
            )
            self.assertEqual(again["values"], solved)
            self.assertEqual(self.read("b.json"), self.read("a.json"))

    def test_an_ascend_case_returns_bit_for_bit(self):
        steps = f"{TURNED}; SOLVE; total.included := FALSE"
        self.assert_returns_whole(
            "flash.a4c", "--steps", steps, "--option", "tolerance=1e-10", status=1
        )
        case, variables = json.loads(self.read("a.json")), self.variables("a.json")
        self.assertEqual(case["options"], {"tolerance": "1e-10"})
        self.assertIn({"name": "total", "included": False}, case["equations"])
        self.assertEqual([variables[name]["fixed"] for name in "TP"], [True, False])
        self.assertEqual((variables["P"]["upper"], variables["x['xylene']"]["nominal"]), (7e5, 0.3))

    def test_an_nl_case_returns_bit_for_bit(self):
        self.assert_returns_whole("flash.nl", "--set", "P=1.7")
        self.assertEqual(self.variables("a.json")["P"]["value"], 1.7)

    def test_switches_are_kept(self):
        steps = "on_load; RUN mass_balance; SOLVE"
        self.assert_returns_whole(MODELS / "column.a4c", "--steps", steps)
        self.assertIn(
            {"name": "rigorous", "value": False}, json.loads(self.read("a.json"))["switches"]
        )

    def test_set_follows_load_and_neither_runs_self_test(self):
        self.write("flash.a4c", self.read("flash.a4c").replace("y['benzene'] >", "y['benzene'] <"))
        self.qrcuda("solve", "flash.a4c", status=1)
        self.qrcuda(
            "solve", "flash.a4c", "--set", "P=2{bar}", "--set", "vapour=9 mol/s", "--save", "a.json"
        )
        self.qrcuda("solve", "flash.a4c", "--load", "a.json")
        flags = ["--load", "a.json", "--set", "P=3{bar}", "--print", "P", "--print", "vapour"]
        self.assertEqual(
            self.report("solve", "flash.a4c", *flags)["values"], {"P": 3e5, "vapour": 9}
        )

    def test_twenty_trays_are_a_start_for_twenty_five(self):
        column = (MODELS / "column.a4c").read_text()
        self.write("column.a4c", column.replace("column(trays :== 30;)", "column(trays :== 20;)"))
        self.qrcuda("solve", "column.a4c", "--set", "reflux_ratio=2.5", "--save", "a.json")
        self.write("column.a4c", column.replace("column(trays :== 30;)", "column(trays :== 25;)"))
        report = self.report("solve", "a.json", "--print", "reboiler_duty")
        self.assertIn("These are new", " ".join(report["notes"]))
        fresh = self.report(
            "solve", "column.a4c", "--set", "reflux_ratio=2.5", "--print", "reboiler_duty"
        )
        self.assertAlmostEqual(
            report["values"]["reboiler_duty"] / fresh["values"]["reboiler_duty"], 1
        )

    def test_what_no_longer_fits_is_listed(self):
        self.qrcuda("solve", "flash.a4c", "--set", "P=2{bar}", "--save", "a.json")
        edited = self.read("flash.a4c").replace("liquid", "bottoms").replace("kmol/h", "kg/h")
        self.write("flash.a4c", edited.replace("molar_rate", "mass_flow"))
        report = self.report("solve", "a.json", "--print", "P", "--print", "feed")
        self.assertEqual(report["values"]["P"], 2e5)
        self.assertAlmostEqual(report["values"]["feed"], 100 / 3600)
        notes = "\n".join(report["notes"])
        for words in (
            "not in the model.*: liquid",
            "another dimension.*: feed, vapour",
            "new.*: bottoms",
        ):
            self.assertRegex(notes, words)

    def test_a_failed_solve_saves_its_start(self):
        self.qrcuda(
            "solve", "flash.a4c", "--set", "vapour=200{kmol/h}", "--save", "a.json", status=1
        )
        self.assertAlmostEqual(self.variables("a.json")["liquid"]["value"], 50 / 3.6)

    def test_a_faulty_case_is_refused_and_nothing_is_written(self):
        self.qrcuda("solve", "flash.nl", "--save", "other.json")
        self.qrcuda("solve", "flash.a4c", "--save", "a.json")
        good = self.read("a.json")
        for text, words in {
            good[: len(good) // 2]: "was it cut off?",
            "": "the file is empty",
            "P,T\n1,2\n": "bad.json:1:1: this is not JSON",
            '{"status": "converged"}': 'not in the format "qrcuda case"',
            good.replace('"version":1', '"version":2'): "a later qrcuda wrote it",
            good.replace('"fixed":true', '"fixed":"yes"'): "must be true or false",
            good.replace('"upper"', '"uper"'): 'unknown key "uper"',
            good.replace('{"name":"', '{"name":"other_'): "of another model",
        }.items():
            flags = ["--load", self.write("bad.json", text), "--save", "a.json"]
            self.assertIn(words, self.qrcuda("solve", "flash.a4c", *flags, status=2)[1])
            self.assertEqual(self.read("a.json"), good)

    def test_a_case_reads_alike_however_an_editor_saved_it(self):
        self.qrcuda("solve", "flash.a4c", "--set", "P=2{bar}", "--save", "a.json")
        good = self.read("a.json")
        for text in (
            "\ufeff" + good.replace("\n", "\r\n"),
            good.encode("utf-16"),
            "// Monday\n" + json.dumps(json.loads(good), indent=4, sort_keys=True),
        ):
            self.qrcuda("solve", self.write("b.json", text), "--steps", ";", "--save", "c.json")
            self.assertEqual(self.read("c.json"), good)

    def test_the_settings_of_studies_outlast_loading_and_saving(self):
        self.qrcuda("solve", "flash.a4c", "--save", "a.json")
        case = json.loads(self.read("a.json"))
        self.assertNotIn("studies", case)
        case["studies"] = {"curve": {"input": "P", "from": "1 bar"}}
        self.qrcuda("solve", self.write("b.json", json.dumps(case)), "--save", "c.json")
        self.assertEqual(json.loads(self.read("c.json"))["studies"], case["studies"])

    def test_cases_of_format_version_1_open_whole(self):
        """What users have stored must stay readable, so the frozen files never change."""
        shutil.copytree(FROZEN, self.folder, dirs_exist_ok=True)
        for name, wanted in {
            "tank_case_1.json": {"share": 0.25, "T": 350.15},
            "line_case_1.json": {"_svar[1]": 2.5},
        }.items():
            prints = [word for key in wanted for word in ("--print", key)]
            report = self.report("solve", name, *prints, "--save", "again.json")
            self.assertEqual((report["values"], report["notes"]), (wanted, []))
            frozen, again = json.loads(self.read(name)), json.loads(self.read("again.json"))
            for key in ("options", "switches", "variables", "equations"):
                self.assertEqual(again[key], frozen[key])
