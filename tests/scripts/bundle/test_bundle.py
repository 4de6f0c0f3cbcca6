"""Packs the GPU bundle, and runs it on the stand-in device outside the tree."""

import ast
import json
import os
import re
import shutil
import signal
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path
from xml.etree import ElementTree

BUILD = Path(os.environ["QRCUDA_BUILD"])
SOURCE = Path(__file__).resolve().parents[3]
STAGES = ["self-test", "kernels", "models", "sweep", "tuning", "sanitizers", "benchmarks"]
CUDSS = "lib/qrcuda/libqrcuda_cudss.so"
SANITIZER = """#!/bin/sh
[ -z "$HANGS" ] || exec sleep 100
while [ "${1#--}" != "$1" ]; do shift; done
exec "$@"
"""


class BundleTest(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.folder = Path(cls.enterClassContext(tempfile.TemporaryDirectory(suffix=" é")))
        cls.archive = cls.folder / "bundle.tar.xz"
        subprocess.run([SOURCE / "scripts/gpu-bundle", cls.archive], check=True)
        subprocess.run(["tar", "xf", cls.archive], cwd=cls.folder, check=True)
        cls.top = cls.folder / "qrcuda-gpu"
        sanitizer = cls.folder / "compute-sanitizer"
        sanitizer.write_text(SANITIZER)
        sanitizer.chmod(0o755)

    def start(self, *flags, **variables):
        environment = {
            "PATH": f"{self.folder}:{os.environ['PATH']}",
            "LD_LIBRARY_PATH": str(BUILD / "stand-in"),
            **variables,
        }
        command = [self.top / "gpu-check", "--small", "--output", "out", *flags]
        return subprocess.Popen(
            command,
            cwd=self.folder,
            env=environment,
            stdout=subprocess.PIPE,
            text=True,
            # A job in the background inherits an ignored Ctrl-C.
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        )

    def check(self, *flags, status, **variables):
        """What it prints."""
        with self.start(*flags, **variables) as process:
            output = process.communicate()[0]
        self.assertEqual(process.returncode, status, output)
        return output

    def hide(self, file):
        if file.exists():
            self.addCleanup(file.rename(self.folder / f"hidden {file.name}").rename, file)

    def report(self):
        return json.loads((self.folder / "out/gpu-check.json").read_text())

    def test_it_is_small_and_needs_only_the_c_library_and_nvidias(self):
        self.assertLess(self.archive.stat().st_size, 40e6)
        files = [*self.top.glob("bin/*"), *self.top.glob("lib/**/*.so*")]
        found = subprocess.run(["ldd", *files], capture_output=True, text=True).stdout
        for name, place in re.findall(r"(\S+) => (.*)", found):
            if not place.startswith(str(self.top)):
                self.assertRegex(name, r"^lib(c|m|mvec|dl|rt|pthread|cu\w+|nv\w+|gcc_s)\.so")

    def test_it_is_written_for_python_3_8(self):
        for file in (self.top / "gpu-check", *self.top.glob("gpu_check/*.py")):
            ast.parse(file.read_text(), feature_version=(3, 8))

    def test_every_stage_passes(self):
        has_cudss = (self.top / CUDSS).exists()
        output = self.check("--limit=300", status=0 if has_cudss else 1, STAND_IN_CARD="h100")
        report = self.report()
        self.assertEqual(list(dict.fromkeys(r["stage"] for r in report["results"])), STAGES)
        for result in report["results"]:
            self.assertTrue(result["passed"] or result["remark"] == "cuDSS is missing", result)
        self.assertGreater(report["cost_model"]["gpu_min_block"], 0)
        self.assertEqual("cudss_step_seconds" in report["cost_model"], has_cudss)
        self.assertIn("| GPU | Stand-in |", output)
        self.assertTrue(output.endswith((self.folder / "out/gpu-check.md").read_text()))
        self.assertEqual(output.splitlines()[-1].startswith("PASSED on Stand-in"), has_cudss)
        self.assert_sweeps_are_measured(report, output)
        self.assert_parameters_are_tuned(report, output)
        labels = ElementTree.parse(self.folder / "out/saturation.svg").getroot().itertext()
        self.assertLessEqual({"concurrent", "one at a time"}, set(labels))

    def assert_sweeps_are_measured(self, report, output):
        sweeps = {r["check"]: r["sweep"] for r in report["results"] if r["stage"] == "sweep"}
        self.assertLessEqual({"column_of_4", "power_of_6", "grid_of_8", "flash"}, set(sweeps))
        for sweep in sweeps.values():
            self.assertEqual(sweep["scenarios"], 40)  # Scaled up from a pilot of 8.
            self.assertLessEqual({"factor", "host"}, set(sweep["phase_seconds"]))
            self.assertAlmostEqual(sum(sweep["phase_seconds"].values()), sweep["seconds"])
            self.assertGreaterEqual(sweep["per_scenario"]["residual_passes"], 1)
        for title in ("Scenarios a second", "Times all CPU threads", "Of the peak, 3352 GB"):
            self.assertIn(f"\n| {title}", output)

    def assert_parameters_are_tuned(self, report, output):
        self.assertEqual(len(report["tuning"]), 3)
        for name in report["tuning"]:
            self.assertIn(f"\n| {name} | ", output)
        for option in ("warps", "streams", "waves", "launch", "candidates", "min_instances"):
            self.assertIn(f"gpu_{option}=", output)

    def test_a_stage_fails_when_the_cpu_takes_over_and_the_next_still_runs(self):
        output = self.check(
            "--stage=models", "--stage=self-test", status=1, STAND_IN_FAILS="search"
        )
        *models, self_test = self.report()["results"]
        self.assertTrue(self_test["passed"])
        for result in filter(lambda result: result["ran"], models):
            self.assertFalse(result["passed"])
            self.assertIn("the CPU took over", result["remark"])
        self.assertRegex(output.splitlines()[-1], "^FAILED .* Failed: models: column_of_4")

    def test_what_needs_cudss_says_so_when_it_is_missing(self):
        self.hide(self.top / CUDSS)
        output = self.check("--stage=kernels", "--stage=models", status=1)
        self.assertIn("| models | power_of_6.a4c by cuDSS | NOT RUN |", output)
        self.assertRegex(
            output.splitlines()[-1], r"^INCOMPLETE .* \(cuDSS is missing\): kernels: .* models: "
        )

    def test_missing_sanitizers_are_named(self):
        tools = Path(self.enterContext(tempfile.TemporaryDirectory()))
        (tools / "python3").symlink_to(sys.executable)
        (tools / "ldd").symlink_to(shutil.which("ldd"))
        output = self.check("--stage=sanitizers", status=1, PATH=str(tools))
        self.assertIn("| sanitizers | racecheck | NOT RUN |", output)
        self.assertIn("(compute-sanitizer is not on PATH)", output.splitlines()[-1])

    def test_stages_left_out_are_named_but_no_failure(self):
        output = self.check("--stage=self-test", status=0)
        self.assertIn("| tuning | all | left out |", output)
        self.assertIn(f"Left out with --stage: {', '.join(STAGES[1:])}.", output.splitlines()[-1])

    def test_a_stage_ends_at_its_limit(self):
        output = self.check("--stage=sanitizers", "--limit=0.5", status=1, HANGS="1")
        self.assertIn("time limit", self.report()["results"][0]["remark"])
        self.assertIn("| sanitizers | synccheck | NOT RUN |", output)
        self.assertIn("Not run (the stage's time was up): sanitizers: ", output.splitlines()[-1])

    def test_a_run_that_is_cut_short_has_not_passed(self):
        with self.start("--stage=sanitizers", "--stage=tuning", HANGS="1") as run:
            run.stdout.readline()
            self.assertFalse(self.report()["passed"])  # What a kill would leave.
            run.send_signal(signal.SIGINT)
            last = run.stdout.readlines()[-1]
        self.assertEqual(run.returncode, 1)
        self.assertIn("cut short): sanitizers: the rest, tuning: the rest.", last)

    def test_without_a_gpu_it_says_so(self):
        self.assertIn("No GPU", self.check(status=77, STAND_IN_FAILS="start"))
