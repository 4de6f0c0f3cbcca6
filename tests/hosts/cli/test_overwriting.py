"""New results destroy nothing that is worth more than they are."""

import json
import signal
import time

from program import MODELS, ProgramTest, nl_text

FLASH = MODELS / "flash.a4c"
SWEEP = ["sweep", FLASH, "--print", "T", "--vary"]
GOOD = [*SWEEP, "P=1e5:2e5:9", "--output"]
COMMANDS = [
    ["solve", FLASH, "--output"],
    ["follow", FLASH, "--vary", "P=1e5:2e5", "--output"],
    GOOD,
]


class OverwritingTest(ProgramTest):
    def cut_short(self):
        self.qrcuda(*GOOD, "r.csv")
        self.write("r.csv", "".join(self.read("r.csv").splitlines(True)[:4]))
        return self.read("r.csv")

    def test_a_saved_case_is_not_replaced(self):
        self.qrcuda("solve", FLASH, "--save", "case.json")
        edited = json.dumps(json.loads(self.read("case.json")), sort_keys=True, indent=2)
        for content in (self.read("case.json").encode(), edited.encode("utf-16")):
            self.write("case.json", content)
            for command in COMMANDS:
                self.assertIn("saved case", self.qrcuda(*command, "case.json", status=2)[1])
            self.assertEqual((self.folder / "case.json").read_bytes(), content)

    def test_a_failure_replaces_only_a_failure(self):
        solve = ["solve", FLASH, "--output", "r.json"]
        for vapour in (120, 130):
            self.qrcuda(*solve, "--set", f"vapour={vapour} mol/s", status=1)
            self.assertEqual(json.loads(self.read("r.json"))["values"]["vapour"], vapour)
        self.qrcuda(*solve)
        good = self.read("r.json")
        for flags in (["--set", "vapour=120 mol/s"], ["--steps", "on_load; SOLVE; FIX T"]):
            self.assertIn("of an earlier run", self.qrcuda(*solve, *flags, status=1)[1])
            self.assertEqual(self.read("r.json"), good)
        self.qrcuda(*solve, "--steps", "on_load")
        self.assertEqual(json.loads(self.read("r.json"))["status"], "no_solve")
        self.assertEqual(self.read("r.previous.json"), good)

    def test_a_sweep_that_solves_nothing_keeps_the_earlier_one(self):
        for kind in ("csv", "json"):
            self.qrcuda(*GOOD, f"r.{kind}")
            self.qrcuda(*GOOD, f"r.{kind}")
            self.assertEqual(list(self.folder.glob(f"r.previous.{kind}*")), [])
            good = self.read(f"r.{kind}")
            errors = self.qrcuda(*SWEEP, "vapour=120,130", "--output", f"r.{kind}", status=1)[1]
            self.assertIn(f"kept as r.previous.{kind}", errors)
            self.assertEqual(self.read(f"r.previous.{kind}"), good)

    def test_a_sweep_that_is_killed_keeps_the_earlier_one(self):
        self.qrcuda(*GOOD, "r.csv")
        good = self.read("r.csv")
        process = self.start(*SWEEP, "P=1e5:2e5:1e12", "--output", "r.csv")
        while self.read("r.csv") == good:
            self.assertIsNone(process.poll())
            time.sleep(0.002)
        process.send_signal(signal.SIGKILL)
        process.communicate()
        self.assertEqual(self.read("r.previous.csv"), good)

    def test_every_command_keeps_an_unfinished_sweep(self):
        for command in COMMANDS:
            for record in (None, "", '{"format": "qrcuda sw', "\0" * 99):
                unfinished = self.cut_short()
                if record is not None:
                    self.write("r.csv.sweep", record)
                self.assertIn("kept as r.partial.csv", self.qrcuda(*command, "r.csv")[1])
                self.assertEqual(self.read("r.partial.csv"), unfinished)
                (self.folder / "r.partial.csv").unlink()

    def test_damaged_results_are_not_resumed(self):
        lines = self.cut_short().splitlines(True)
        for damage in ("", " ", "\0\0\0", "37\0\0", "nan", "#VALUE!"):
            text = "".join([*lines[:2], lines[2].rpartition(",")[0] + f",{damage}\n", lines[3]])
            self.write("r.csv", text)
            self.assertIn("r.csv:3", self.qrcuda(*GOOD, "r.csv", "--resume", status=2)[1])
            self.assertEqual(self.read("r.csv"), text)

    def test_resuming_needs_the_same_options(self):
        resume = [*GOOD, "r.csv", "--resume", "--option"]
        self.qrcuda(*resume, "tolerance=1e-9")
        for other in ("tolerance=1e-3", "threads=1"):
            self.assertIn("tolerance=1e-09", self.qrcuda(*resume, other, status=2)[1])
        self.qrcuda(*resume, "tolerance=0.000000001", "--option", "threads=1")

    def named(self, *names):
        self.write("m.col", "\n".join(names) + "\n")
        return self.write("m.nl", nl_text(["o1 v0 v1"], [0, 1], ["3", "4 1"]))

    def test_no_name_hides_a_column(self):
        sweep = ["sweep", self.named("folds", "status"), "--folds"]
        self.qrcuda(*sweep, "--vary", "status=1,2", "--output", "r.csv")
        titles = ["status (variable)", "status", "folds (variable)", "folds"]
        self.assertEqual(self.saved("r.csv")[0], titles)
        self.assertEqual(self.table(*sweep, "--cases", "r.csv"), self.saved("r.csv"))
        self.write("c.csv", "status,P\nchecked,1e5\n")
        self.assertEqual(self.table(*SWEEP[:-1], "--cases", "c.csv")[0][-1], "status (label)")

    def test_a_file_begun_with_a_doubled_column_is_completed_so(self):
        """As the first release wrote it."""
        self.write("r.csv", "a,status,status\n1,converged,1\n")
        record = {
            "format": "qrcuda sweep",
            "version": 1,
            "model": "209ac0b01e9b224120594fb540245c9d",
            "cases": "f4d67baf7f5032c919d7fb1165471cb5",
        }
        self.write("r.csv.sweep", json.dumps(record))
        file = self.named("status", "a")
        self.qrcuda("sweep", file, "--vary", "a=1:3:3", "--output", "r.csv", "--resume")
        self.assertEqual([row[2] for row in self.saved("r.csv")], ["status", "1", "2", "3"])

    def test_any_name_leaves_a_plot_readable(self):
        for odd in (b"\1", b"\xef\xbf\xbe", b"\xef\xbf\xbf", b"\xed\xa0\x80", b"\xf4\x90\x80\x80"):
            self.named()
            self.write("m.col", b"x<" + odd + b"y\na\n")
            self.qrcuda("sweep", "m.nl", "--vary", "a=1,2", "--plot", "p.svg")
            self.assertRegex(" ".join(self.words_in_plot("p.svg")), "x<.*y")
