"""The parts of gpu-check that the stand-in is too slow, or too right, to try."""

import contextlib
import io
import runpy
import sys
import tempfile
import unittest
from pathlib import Path

SCRIPTS = Path(__file__).resolve().parents[3] / "scripts"
sys.path.insert(0, str(SCRIPTS))

from gpu_check import sweeps, tuning  # noqa: E402
from gpu_check.checker import Checker, Failure  # noqa: E402


class PartsTest(unittest.TestCase):
    def setUp(self):
        folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.checker = Checker(folder, folder, [], is_small=False)
        self.enterContext(contextlib.redirect_stdout(io.StringIO()))

    def test_the_limits_sum_to_eight_minutes(self):
        stages = runpy.run_path(str(SCRIPTS / "gpu-check"))["STAGES"]
        self.assertLessEqual(sum(limit for _, limit in stages.values()), 480)

    def test_a_sweep_grows_until_it_fills_its_time(self):
        def sized(rate):
            def run(count):
                return {"scenarios": count, "seconds": {"sweep": 0.2 + count / rate}}

            return sweeps.size_by_clock(run, 2048, 5_000_000, seconds=3)

        for rate in (1e3, 1e5, 1e6):
            self.assertTrue(1.5 <= sized(rate)["seconds"]["sweep"] <= 3, rate)
        self.assertEqual(sized(1e8)["scenarios"], 5_000_000)

    def test_rows_that_are_wrong_or_missing_are_found(self):
        runner = sweeps.Runner(self.checker, sweeps.flash_sweep())
        report = runner.run(runner.sweep.vary(1000), "--backend=cpu")
        *lines, last = runner.rows.read_text().splitlines(keepends=True)
        runner.check_rows(report)
        wrong = last.replace(",421.3", ",421.4")
        for ending, fault in ((wrong, "the GPU gave 421.4"), ("", "999 of 1000 rows")):
            runner.rows.write_text("".join(lines) + ending)
            self.assertRaisesRegex(Failure, fault, runner.check_rows, report)

    def test_tuning_combines_gains_and_passes_over_noise_and_failures(self):
        def timer(*flags):
            seconds = 1
            for flag in flags:
                if flag == "--option=a=3":
                    raise Failure("wrong rows")
                seconds *= {"a=1": 0.8, "a=2": 0.5, "b=1": 0.99, "c=1": 0.5}[flag[9:]]
            return seconds

        tuning.tune(self.checker, "work", timer, [["a=1", "a=2", "a=3"], ["b=1"], ["c=1"]])
        self.assertEqual(self.checker.best["work"], {"options": ["a=2", "c=1"], "gain": 4})
        failed = [result["check"] for result in self.checker.results if not result["passed"]]
        self.assertEqual(failed, ["work, a=3"])
