"""Runs the built program on small .nl files in a scratch folder."""

import csv
import json
import os
import re
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path
from xml.etree import ElementTree

BUILD = Path(os.environ["QRCUDA_BUILD"])
QRCUDA = BUILD / "bin" / "qrcuda"
SANITIZERS = re.findall(r"-fsanitize=(\w+)", (BUILD / "CMakeCache.txt").read_text())
MODELS = Path(__file__).resolve().parents[3] / "models"


def nl_text(rows, start, bounds=None, objective=None, integers=0):
    """A row is a prefix expression, with blanks for line ends, or that and its line in `r`."""
    rows = [row if isinstance(row, tuple) else (row, "4 0") for row in rows]
    lines = ["g3 1 1 0", f"{len(start)} {len(rows)} {int(bool(objective))} 0 0", "0 0", "0 0"]
    lines += ["0 0 0", "0 0 0 1", f"0 {integers} 0 0 0", "0 0", "0 0", "0 0 0 0 0"]
    for number, (expression, _) in enumerate(rows):
        lines += [f"C{number}", *expression.split()]
    if objective:
        lines += ["O0 0", *objective.split()]
    lines += [f"x{len(start)}", *(f"{k} {value}" for k, value in enumerate(start))]
    lines += ["r", *(limits for _, limits in rows), "b", *(bounds or ["3"] * len(start))]
    return "\n".join(lines) + "\n"


def ring(size, term):
    """One block: term(x[k]) + x[k] - x[k + 1] = 0, with {} for the variable in `term`."""
    rows = [f"o0 {term.format(f'v{k}')} o1 v{k} v{(k + 1) % size}" for k in range(size)]
    return nl_text(rows, [2] * size)


class ProgramTest(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory(suffix=" é")))
        self.environment = {
            # The built-in library is the one under test.
            **{name: text for name, text in os.environ.items() if name != "ASCENDLIBRARY"},
            "QRCUDA_CACHE_DIR": str(self.folder / "cache"),
            "XDG_CONFIG_HOME": str(self.folder / "config"),
        }
        for suffix in ("nl", "row", "col"):
            shutil.copy(MODELS / "nl" / f"flash.{suffix}", self.folder)

    def write(self, name, text):
        (self.folder / name).write_bytes(text if isinstance(text, bytes) else text.encode())
        return name

    def read(self, name):
        return (self.folder / name).read_text()

    def start(self, *arguments, **streams):
        streams = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **streams}
        process = subprocess.Popen(
            [QRCUDA, *arguments], cwd=self.folder, env=self.environment, errors="replace", **streams
        )
        self.enterContext(process)
        self.addCleanup(process.kill)
        return process

    def qrcuda(self, *arguments, status=0):
        """Returns the standard output and error."""
        process = self.start(*arguments)
        output, errors = process.communicate(timeout=120)
        self.assertEqual(process.returncode, status, output + errors)
        return output, errors

    def table(self, *arguments, status=0):
        return list(csv.reader(self.qrcuda(*arguments, status=status)[0].splitlines(True)))

    def saved(self, name):
        return list(csv.reader(self.read(name).splitlines(True)))

    def words_in_plot(self, name):
        return [
            text.text or ""
            for text in ElementTree.fromstring(self.read(name)).findall(".//{*}text")
        ]

    def report(self, *arguments, status=0):
        return json.loads(self.qrcuda(*arguments, "--json", status=status)[0])
