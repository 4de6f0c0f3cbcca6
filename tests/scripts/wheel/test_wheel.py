"""The installed wheel stands alone. scripts/test-wheel runs this."""

import importlib.metadata
import json
import re
import subprocess
import sys
import unittest
from pathlib import Path

import qrcuda

ROOT = Path(__file__).resolve().parents[3]
COLUMN = ROOT / "models/column.a4c"


def program(*words):
    return subprocess.run(["qrcuda", *words], capture_output=True, text=True)


class WheelTest(unittest.TestCase):
    def test_every_library_comes_from_the_environment(self):
        self.assertTrue(qrcuda.open(COLUMN).solve(linear="qr").converged)
        maps = Path("/proc/self/maps").read_text()
        ours = set(re.findall(r"/\S*(?:qrcuda|libklu|libspqr|blas|libgomp|libfmt)\S*", maps))
        self.assertTrue(any("libspqr" in file for file in ours))
        self.assertEqual([file for file in ours if not file.startswith(sys.prefix)], [])

    def test_the_program(self):
        done = program("solve", COLUMN, "--print", "reboiler_duty", "--json")
        model = qrcuda.open(COLUMN)
        model.solve()
        self.assertEqual(json.loads(done.stdout)["values"]["reboiler_duty"], model["reboiler_duty"])
        self.assertEqual(program("solve", "missing.a4c").returncode, 2)
        self.assertIn(importlib.metadata.version("qrcuda"), program("--version").stdout)

    def test_it_has_its_types_and_the_licences_of_what_it_holds(self):
        files = {file.name for file in importlib.metadata.files("qrcuda")}
        self.assertLessEqual({"py.typed", "_core.pyi", "LICENSE"}, files)
        self.assertTrue(any(name.startswith("libumfpack") and ".so" not in name for name in files))

    def test_the_examples_of_the_manual(self):
        for page in (
            "README.md",
            "docs/python.md",
            "docs/pyomo.md",
            "docs/idaes.md",
            "docs/structure.md",
        ):
            blocks = re.findall(r"```python\n(.*?)```", (ROOT / page).read_text(), re.DOTALL)
            self.assertTrue(blocks, page)
            done = subprocess.run(
                [sys.executable, "-c", "\n".join(blocks)], cwd=ROOT, capture_output=True, text=True
            )
            self.assertEqual(done.returncode, 0, f"{page}\n{done.stderr}")
