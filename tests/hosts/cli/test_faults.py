"""What the machine may do to a run, and files as people save them."""

import resource
import signal
import subprocess
import unittest

from program import MODELS, QRCUDA, SANITIZERS, ProgramTest, nl_text

COLUMN = MODELS / "column.a4c"


@unittest.skipIf("thread" in SANITIZERS, "the limits would hit the sanitizer's own files")
class FaultTest(ProgramTest):
    def limited(self, kind, most, *arguments, on_excess=signal.SIG_IGN):
        def limit():
            resource.setrlimit(kind, (most, most))
            resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
            signal.signal(signal.SIGXFSZ, on_excess)

        return subprocess.run(
            [QRCUDA, *arguments],
            cwd=self.folder,
            env=self.environment,
            preexec_fn=limit,
            capture_output=True,
            text=True,
            timeout=120,
        )

    def test_a_full_disk_or_a_kill_in_mid_write_leaves_the_old_file(self):
        for target, arguments in {
            "r.csv": ["solve", COLUMN, "--output", "r.csv"],
            "r.json": ["sweep", "flash.nl", "--vary", "P=1:2:9", "--output", "r.json"],
            "r.svg": ["diagnose", COLUMN, "--plot", "r.svg"],
            "flash.sol": ["flash", "-AMPL"],
        }.items():
            self.write(target, "earlier")
            before = set(self.folder.iterdir())
            done = self.limited(resource.RLIMIT_FSIZE, 100, *arguments)
            self.assertEqual(done.returncode, 2)
            self.assertIn(f"{target}: cannot write", done.stderr)
            self.assertEqual(set(self.folder.iterdir()), before)
            done = self.limited(resource.RLIMIT_FSIZE, 100, *arguments, on_excess=signal.SIG_DFL)
            self.assertEqual(done.returncode, -signal.SIGXFSZ)
            self.assertEqual(self.read(target), "earlier")

    def test_a_sweep_that_fills_the_disk_keeps_whole_rows_and_resumes(self):
        sweep = ["sweep", "flash.nl", "--vary", "P=1:2:9000", "--print", "T", "--output", "r.csv"]
        self.environment["OMP_NUM_THREADS"] = "1"
        self.assertEqual(self.limited(resource.RLIMIT_FSIZE, 200_000, *sweep).returncode, 2)
        kept = self.read("r.csv")
        self.assertTrue(kept.endswith("\n"))
        report = self.report(*sweep, "--resume")
        self.assertEqual((report["resumed"], report["converged"]), (kept.count("\n") - 1, 9000))
        self.assertGreater(report["resumed"], 0)

    @unittest.skipIf(SANITIZERS, "the sanitizers need terabytes of addresses")
    def test_a_model_that_outgrows_the_memory_says_so(self):
        self.write("m.a4c", 'REQUIRE "atoms.a4l"; MODEL m; x[1..9000][1..9000] IS_A factor; END m;')
        done = self.limited(resource.RLIMIT_AS, 300 << 20, "solve", "m.a4c")
        self.assertEqual(done.returncode, 1)
        self.assertIn("out of memory", done.stderr)


class ShapeTest(ProgramTest):
    """Large enough to overflow the stack by recursion, or to time out by quadratic work."""

    size = 100_000

    def last_value(self, rows):
        self.write("m.nl", nl_text(rows, [0.5] * self.size))
        name = f"_svar[{self.size}]"
        return self.report("solve", "m.nl", "--print", name)["values"][name]

    def test_one_long_sum(self):
        terms = " ".join(f"v{k}" for k in range(self.size))
        others = [f"o1 v{k} n1" for k in range(self.size - 1)]
        for opening in (f"o54 {self.size} ", "o0 " * (self.size - 1)):
            total = f"o1 {opening}{terms} n{self.size + 2}"
            self.assertAlmostEqual(self.last_value([total, *others]), 3)

    def test_a_long_chain_of_blocks(self):
        links = [f"o1 v{k} o0 v{k - 1} n1" for k in range(1, self.size)]
        self.assertEqual(self.last_value(["v0", *links]), self.size - 1)


class SavedFileTest(ProgramTest):
    def test_a_model_reads_alike_however_it_is_saved_and_in_any_locale(self):
        clean = (MODELS / "flash.a4c").read_text()
        wanted = self.report("solve", self.write("flash.a4c", clean), "--print", "*")["values"]
        noted = "(* 25 °C, Grüße *)" + clean.replace("T IS_A", 'T "température" IS_A')
        (self.folder / "mes modèles").mkdir()
        for locale, saved in (
            ("C", "\ufeff" + noted.replace("\n", "\r\n")),
            ("de_DE.UTF-8", noted.encode("latin-1")),
            ("tr_TR.UTF-8", noted.replace("    ", "\t").rstrip()),
        ):
            self.environment["LC_ALL"] = locale
            file = self.write("mes modèles/dépôt 1.A4C", saved)
            self.assertEqual(self.report("solve", file, "--print", "*")["values"], wanted)
