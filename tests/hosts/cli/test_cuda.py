import json
import unittest

from program import BUILD, MODELS, ProgramTest, ring

STAND_IN = BUILD / "stand-in"


class NoGpuTest(ProgramTest):
    def test_cuda_is_an_error_only_when_demanded(self):
        self.environment["CUDA_VISIBLE_DEVICES"] = "-1"
        errors = self.qrcuda("solve", "flash.nl", "--backend", "cuda", status=2)[1]
        self.assertIn("needs a usable GPU", errors)
        self.assertIn("No CUDA device", self.qrcuda("devices")[0])
        self.assertEqual(self.report("solve", "flash.nl")["backend"], "cpu")


@unittest.skipUnless(STAND_IN.exists(), "built without CUDA")
class StandInTest(ProgramTest):
    def setUp(self):
        super().setUp()
        self.environment["LD_LIBRARY_PATH"] = str(STAND_IN)
        self.write("m.nl", ring(300, "o1 o5 {} n3 n1"))

    def test_eight_processes_share_one_cache(self):
        arguments = ["solve", "m.nl", "--backend", "cuda", "--print", "_svar[9]"]
        for process in [self.start(*arguments, "--json") for _ in range(8)]:
            report = json.loads(process.communicate(timeout=120)[0])
            self.assertEqual(report["backend"], "cuda")
            self.assertAlmostEqual(report["values"]["_svar[9]"], 1, 12)
        gpu = self.report(*arguments)["placement"]["gpu"]
        self.assertEqual((gpu["equations"], gpu["kernels_compiled"]), (300, 0))

    def test_a_sweep_compiles_each_form_once(self):
        sources = self.folder / "sources"
        sources.mkdir()
        self.environment["STAND_IN_SOURCES"] = str(sources)
        flash = [MODELS / "flash.a4c", "--backend", "cuda", "--option", "gpu_min_instances=2"]
        self.assertEqual(self.report("sweep", *flash, "--vary", "P=1e5:2e5:3")["backend"], "cuda")
        compiled = "".join(file.read_text() for file in sources.iterdir())
        mark = "_gradient(const Lane"
        self.assertEqual(compiled.count(mark), self.qrcuda("emit", flash[0])[0].count(mark))

    def test_a_sweep_counts_its_work_on_both_back_ends(self):
        sweep = ["sweep", MODELS / "flash.a4c", "--vary", "P=1e5:2e5:40", "--backend"]
        cpu, gpu = (self.report(*sweep, backend)["work"] for backend in ("cpu", "cuda"))
        self.assertEqual(set(cpu), {"factorizations", "residual_passes"})
        for count in (*cpu.values(), gpu["factorizations"], gpu["residual_passes"]):
            self.assertIn(count, range(40, 40 * 30))
        self.assertGreater(gpu["bytes"], 8 * 11 * gpu["residual_passes"])
        self.assertLessEqual({"jacobian", "factor", "solve", "verdict"}, set(gpu["seconds"]))

    def test_saturation_sets_concurrent_candidates_against_one_at_a_time(self):
        bench = ["bench", "saturation", "m.nl", "--backend", "cuda"]
        curve = self.report(*bench, "--plot", "curve.svg")["curve"]
        in_turn = [row["one_at_a_time_seconds"] for row in curve]
        self.assertGreater(in_turn[-1], 2 * min(in_turn))  # It takes many passes to their one.
        for series in ("concurrent", "one at a time", "transfers"):
            self.assertIn(f">{series}<", self.read("curve.svg"))

    def test_auto_does_not_wait_for_the_compiler(self):
        self.environment["STAND_IN_COMPILES_FOREVER"] = "1"
        eager = ["--option", "gpu_start_after=0", "--option", "gpu_min_block=2"]
        report = self.report("solve", "m.nl", *eager)
        self.assertEqual((report["status"], report["backend"]), ("converged", "cpu"))
