"""Runs the manual's examples, each page from top to bottom in a folder of its own.

In a `console` block, a line that starts with `$ ` is a command, and the rest is what it prints,
where `...` stands for any text. A block marked `text NAME` is a file that the reader is to save.
"""

import re
import subprocess

from program import MODELS, QRCUDA, ProgramTest

PAGES = [MODELS.parent / "README.md", *sorted((MODELS.parent / "docs").glob("*.md"))]


def steady(text):
    """Without what differs from run to run: times, last digits and the depth of convergence."""
    text = re.sub(r"[\d.]+ (ns|us|ms|s|per second)\b", "TIME", text)
    text = re.sub(r"relative residual \S+e\S\d+|\d+ Newton iterations?", "SOME", text)
    return re.sub(r"\d+\.\d{6,}", lambda number: f"{float(number[0]):.7g}", text).strip()


class ManualTest(ProgramTest):
    def check_command(self, command, shown):
        done = subprocess.run(
            ["bash", "-c", command],
            cwd=self.folder,
            env=self.environment,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            timeout=120,
        )
        pattern = ".*".join(map(re.escape, steady(shown).split("...")))
        self.assertRegex(steady(done.stdout), f"(?s)^{pattern}$", f"$ {command}\n{done.stdout}")

    def test_the_commands_print_what_the_manual_shows(self):
        commands = 0
        for page in PAGES:
            self.setUp()
            (self.folder / "models").symlink_to(MODELS)
            self.environment["PATH"] = f"{QRCUDA.parent}:{self.environment['PATH']}"
            for kind, body in re.findall(r"(?ms)^```([^\n]*)\n(.*?)^```$", page.read_text()):
                if kind.startswith("text "):
                    self.write(kind.split()[1], body)
                if kind != "console":
                    continue
                for step in re.split(r"(?m)^\$ ", body.replace("\\\n", ""))[1:]:
                    commands += 1
                    with self.subTest(page=page.name):
                        self.check_command(*step.split("\n", 1))
        self.assertGreater(commands, 15)
