"""Packs the GPU bundle, and runs it on the stand-in device outside the tree."""

import json
import os
import re
import subprocess
import tempfile
import unittest
from pathlib import Path

BUILD = Path(os.environ["QRCUDA_BUILD"])
SOURCE = Path(__file__).resolve().parents[2]
STAGES = ["self-test", "kernels", "models", "sweep", "sanitizers", "benchmarks"]


class BundleTest(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.folder = Path(cls.enterClassContext(tempfile.TemporaryDirectory(suffix=" é")))
        cls.archive = cls.folder / "bundle.tar.xz"
        subprocess.run([SOURCE / "scripts/gpu-bundle", cls.archive], check=True)
        subprocess.run(["tar", "xf", cls.archive], cwd=cls.folder, check=True)
        cls.top = cls.folder / "qrcuda-gpu"
        sanitizer = cls.folder / "compute-sanitizer"
        sanitizer.write_text('#!/bin/sh\nwhile [ "${1#--}" != "$1" ]; do shift; done\nexec "$@"\n')
        sanitizer.chmod(0o755)

    def check(self, *flags, **variables):
        environment = {
            "PATH": f"{self.folder}:{os.environ['PATH']}",
            "LD_LIBRARY_PATH": str(BUILD / "stand-in"),
            **variables,
        }
        command = [self.top / "gpu-check", "--small", "--output", "out", *flags]
        return subprocess.run(
            command, cwd=self.folder, env=environment, capture_output=True, text=True
        )

    def report(self):
        return json.loads((self.folder / "out/gpu-check.json").read_text())

    def test_it_is_small_and_needs_only_the_c_library_and_nvidias(self):
        self.assertLess(self.archive.stat().st_size, 40e6)
        files = [*self.top.glob("bin/*"), *self.top.glob("lib/**/*.so*")]
        found = subprocess.run(["ldd", *files], capture_output=True, text=True).stdout
        for name, place in re.findall(r"(\S+) => (.*)", found):
            if not place.startswith(str(self.top)):
                self.assertRegex(name, r"^lib(c|m|mvec|dl|rt|pthread|cu\w+|nv\w+|gcc_s)\.so")

    def test_every_stage_passes(self):
        done = self.check("--limit=300")
        self.assertEqual(done.returncode, 0, done.stdout + done.stderr)
        report = self.report()
        self.assertEqual(list(dict.fromkeys(r["stage"] for r in report["results"])), STAGES)
        self.assertGreater(report["cost_model"]["gpu_min_block"], 0)
        self.assertEqual("cudss_step_seconds" in report["cost_model"], report["has_cudss"])
        self.assertIn("| GPU | Stand-in |", (self.folder / "out/gpu-check.md").read_text())

    def test_a_stage_fails_when_the_cpu_takes_over_and_the_next_still_runs(self):
        done = self.check("--stage=models", "--stage=self-test", STAND_IN_FAILS="search")
        self.assertEqual(done.returncode, 1)
        *models, self_test = self.report()["results"]
        self.assertTrue(self_test["passed"])
        for result in models:
            self.assertFalse(result["passed"])
            self.assertIn("the CPU took over", result["remark"])

    def test_a_stage_ends_at_its_limit(self):
        self.assertEqual(self.check("--stage=sweep", "--limit=0.05").returncode, 1)
        self.assertIn("time limit", self.report()["results"][0]["remark"])

    def test_without_a_gpu_it_says_so(self):
        done = self.check(STAND_IN_FAILS="start")
        self.assertEqual(done.returncode, 77)
        self.assertIn("No GPU", done.stdout)
