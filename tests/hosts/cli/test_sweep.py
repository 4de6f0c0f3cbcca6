import json
import os
import shutil
import signal
import subprocess
import time
import unittest

from program import BUILD, MODELS, QRCUDA, ProgramTest, nl_text

FLASH = ["sweep", MODELS / "flash.a4c", "--print", "T"]
COLUMN = ["sweep", MODELS / "column.a4c", "--print", "at[0].T", "--print", "reboiler_duty"]
HAS_MPI = (BUILD / "lib/qrcuda/libqrcuda_mpi.so").exists() and shutil.which("mpirun")


class SweepTest(ProgramTest):
    def assert_same_results(self, ours, theirs):
        self.assertEqual([row[:2] for row in ours], [row[:2] for row in theirs])
        for row, other in zip(ours[1:], theirs[1:], strict=True):
            for got, wanted in zip(row[2:], other[2:], strict=True):
                self.assertAlmostEqual(float(got) / float(wanted), 1, delta=1e-7)


class GridTest(SweepTest):
    def test_the_column_matches_single_solves(self):
        grid = [*COLUMN, "--vary", "reflux_ratio=0.5:5:100"]
        self.assert_same_results(self.table(*grid), self.table(*grid, "--one-at-a-time"))

    def test_threads_give_the_same_bytes_every_time(self):
        grid = [*COLUMN, "--vary", "reflux_ratio=0.5:5:400", "--option", "threads=4"]
        self.assertEqual(len({self.qrcuda(*grid)[0] for _ in range(6)}), 1)

    def test_the_last_range_changes_fastest(self):
        grid = ["--vary", "P=1:2:2", "--vary", "vapour_fraction=0.1:0.3:3"]
        rows = self.table("sweep", "flash.nl", *grid, "--print", "T", "--sensitivities")
        self.assertEqual(rows[0][:5], ["P", "vapour_fraction", "status", "T", "d(T)/d(P)"])
        self.assertEqual([row[1] for row in rows[1:]], ["0.1", "0.2", "0.3"] * 2)
        sets = ["--set", "P=2", "--set", "vapour_fraction=0.2"]
        alone = self.report("solve", "flash.nl", *sets, "--print", "T")["values"]["T"]
        self.assertAlmostEqual(float(rows[5][3]), alone, 9)

    def test_a_scenario_without_a_solution_has_no_numbers(self):
        self.write("m.col", "=cmd\nq\n")
        self.write("m.nl", nl_text(["o1 o5 v0 n2 v1"], [1, -5], ["2 0", "4 -5"]))
        output, errors = self.qrcuda("sweep", "m.nl", "--vary", "q=4:-4:3", status=1)
        self.assertEqual(output.splitlines()[:2], ["q,status,'=cmd", "4,converged,2"])
        self.assertEqual(output.splitlines()[3], "-4,stalled,")
        self.assertIn("With q = -4", errors)
        report = self.report("sweep", "m.nl", "--vary", "q=4:-4:3", status=1)
        self.assertEqual(report["status"], "partly_converged")
        self.assertEqual(report["rows"][2], [-4, "stalled", None])

    def test_json_files_and_plots(self):
        self.write("flash.col", self.read("flash.col").replace("T\n", "<T&>\n"))
        files = ["--output", "r.json", "--plot", "r.svg", "--print", "<T*"]
        self.qrcuda("sweep", "flash.nl", "--vary", "P=1:2:5", *files)
        self.assertEqual(len(json.loads(self.read("r.json"))["rows"]), 5)
        self.assertIn("<T&>", self.words_in_plot("r.svg"))

    def test_lists_and_logarithmic_ranges(self):
        for side, wanted in {
            "P=2{bar},1 atm,0.5 barg": [2e5, 101325, 151325],
            "P=0.01{bar}:1{bar}:3:log": [1e3, 1e4, 1e5],
            "P=3e5": [3e5],
        }.items():
            self.assertEqual(
                [float(row[0]) for row in self.table(*FLASH, "--vary", side)[1:]], wanted
            )

    def test_a_plot_has_a_panel_for_each_dimension(self):
        more = ["--print", "x[*", "--print", "liquid", "--plot", "r.svg"]
        self.qrcuda(*FLASH, "--vary", "P=1{bar}:2{bar}:5", *more)
        words = self.words_in_plot("r.svg")
        self.assertEqual(words.count("P [bar]"), 3)
        self.assertLessEqual({"T [K]", "liquid [kmol/h]", "x['toluene']"}, {*words})

    def test_two_inputs_give_a_few_curves_or_else_contours(self):
        grid = ["--vary", "vapour=10{kmol/h}:90{kmol/h}:9", "--plot", "r.svg"]
        self.qrcuda(*FLASH, "--vary", "P=1{bar},2{bar}", *grid)
        self.assertLessEqual({"P = 1 bar", "P = 2 bar"}, {*self.words_in_plot("r.svg")})
        self.qrcuda(*FLASH, "--vary", "P=1{bar}:2{bar}:20", *grid)
        self.assertLessEqual({"P [bar]", "vapour [kmol/h]"}, {*self.words_in_plot("r.svg")})

    def test_failed_scenarios_are_marked_in_the_plot(self):
        self.qrcuda(*FLASH, "--vary", "vapour=10:40:4", "--plot", "r.svg", status=1)
        self.assertIn("not solved", " ".join(self.words_in_plot("r.svg")))

    def test_slips_are_refused_before_anything_is_written(self):
        slips = {
            "T=300:400:3": "not fixed",
            "P=1{K}:2{K}:3": "cannot be given in K",
            "P=1:2{bar}:3": "both ends",
            "P=1:2": "NAME=FROM:TO:COUNT",
            "P=1:2:0": "the count",
            "P=0:2:3:log": "cannot reach or cross zero",
            "P=1,2{bar}": "for every value",
            "P=1:nan:2": "expected a number",
            "Q=1:2:3": "Q",
        }
        for phrase, words in slips.items():
            errors = self.qrcuda(*FLASH, "--vary", phrase, "--output", "r.csv", status=2)[1]
            self.assertIn(words, errors)
        self.assertFalse((self.folder / "r.csv").exists())


class ResumeTest(SweepTest):
    def test_a_killed_sweep_is_completed(self):
        grid = [*COLUMN, "--vary", "reflux_ratio=1:3:3000", "--output"]
        self.qrcuda(*grid, "whole.csv")
        for way in (signal.SIGKILL, signal.SIGINT):
            target = self.folder / f"{way.name}.csv"
            process = self.start(*grid, target, "--one-at-a-time")
            while not (target.exists() and target.read_text().count("\n") > 20):
                self.assertIsNone(process.poll())
                time.sleep(0.002)
            process.send_signal(way)
            process.communicate()
            before = target.read_text()
            self.write(target.name, before + "1.7,conver")
            report = self.report(*grid, target, "--resume")
            self.assertEqual(report["resumed"], before.count("\n") - 1)
            self.assertLess(report["resumed"], 3000)
            self.assertTrue(target.read_text().startswith(before))
            self.assert_same_results(self.saved(target.name), self.saved("whole.csv"))
            self.assertEqual(self.report(*grid, target, "--resume")["resumed"], 3000)

    def test_a_new_run_keeps_an_unfinished_one(self):
        first = [*FLASH, "--vary", "P=1e5:2e5:9", "--output"]
        second = [*FLASH, "--vary", "P=3e5:4e5:2", "--output", "r.csv"]
        self.qrcuda(*first, "r.csv")
        whole = self.saved("r.csv")
        self.write("r.csv", "".join(self.read("r.csv").splitlines(True)[:4]))
        self.assertIn("kept as r.partial.csv", self.qrcuda(*second)[1])
        self.assertEqual(self.report(*first, "r.partial.csv", "--resume")["resumed"], 3)
        self.assert_same_results(self.saved("r.partial.csv"), whole)
        self.assertNotIn("kept", self.qrcuda(*second)[1])

    def test_labels_and_units_are_resumed(self):
        self.write("c.csv", 'case,P [barg]\n"a, b",0.1\n"two\nlines",0.7\nc,1\n')
        sweep = [*FLASH, "--cases", "c.csv", "--units", "model", "--output", "r.csv"]
        self.qrcuda(*sweep)
        whole = self.saved("r.csv")
        self.write("r.csv", self.read("r.csv")[:-5])
        self.assertEqual(self.report(*sweep, "--resume")["resumed"], 2)
        self.assertEqual([row[::3] for row in self.saved("r.csv")], [row[::3] for row in whole])

    def test_another_sweeps_output_is_left_alone(self):
        mine = ["sweep", "flash.nl", "--print", "T", "--output", "r.csv", "--resume", "--vary"]
        self.qrcuda(*mine, "P=1:2:5")
        before = self.read("r.csv")
        self.assertIn("other cases", self.qrcuda(*mine, "P=1:2:6", status=2)[1])
        other = [*mine, "P=1:2:5", "--set", "vapour_fraction=0.1"]
        self.assertIn("another model", self.qrcuda(*other, status=2)[1])
        self.write("flash.nl", self.read("flash.nl").replace("4.018", "4.019"))
        self.assertIn("another model", self.qrcuda(*mine, "P=1:2:5", status=2)[1])
        self.assertEqual(self.read("r.csv"), before)

    def test_a_file_that_a_sweep_is_writing_is_left_to_it(self):
        grid = [*COLUMN, "--vary", "reflux_ratio=1:3:1e9", "--output", "r.csv"]
        process = self.start(*grid)
        while not (self.folder / "r.csv.sweep").exists() or self.read("r.csv").count("\n") < 2:
            self.assertIsNone(process.poll())
            time.sleep(0.002)
        for flags in ([], ["--resume"]):
            self.assertIn("another sweep is writing", self.qrcuda(*grid, *flags, status=2)[1])

    def test_files_of_format_version_1_resume(self):
        """What users have stored must stay readable, so these texts never change."""
        self.write("m.nl", nl_text(["o1 v0 v1"], [0, 1], ["3", "4 1"]))
        self.write("r.csv", "_svar[2],status,_svar[1]\n1,converged,1\n")
        record = {
            "format": "qrcuda sweep",
            "version": 1,
            "model": "209ac0b01e9b224120594fb540245c9d",
            "cases": "b945b0d7301ec2aff9b157f0bf19287a",
        }
        self.write("r.csv.sweep", json.dumps(record))
        self.qrcuda("sweep", "m.nl", "--vary", "_svar[2]=1:3:3", "--output", "r.csv", "--resume")
        self.assertEqual([row[2] for row in self.saved("r.csv")], ["_svar[1]", "1", "2", "3"])

    def test_files_of_format_version_2_resume(self):
        self.write("m.nl", nl_text(["o1 v0 v1"], [0, 1], ["3", "4 1"]))
        self.write("c.csv", "_svar[2]\n1\n2.5\n")
        self.write("r.csv", "_svar[2],status,_svar[1]\n1,converged,1\n")
        record = {
            "format": "qrcuda sweep",
            "version": 2,
            "model": "209ac0b01e9b224120594fb540245c9d",
            "cases": "91e99a97eee9be262671170e6aeb7c71",
        }
        self.write("r.csv.sweep", json.dumps(record))
        self.qrcuda("sweep", "m.nl", "--cases", "c.csv", "--output", "r.csv", "--resume")
        self.assertEqual([row[2] for row in self.saved("r.csv")], ["_svar[1]", "1", "2.5"])

    def test_a_file_begun_without_its_labels_is_completed_so(self):
        """As the first release wrote them."""
        self.write("m.nl", nl_text(["o1 v0 v1"], [0, 1], ["3", "4 1"]))
        self.write("c.csv", "Remark,_svar[2]\nlow,1\nhigh,2\n")
        self.write("r.csv", "_svar[2],status,_svar[1]\n1,converged,1\n")
        record = {
            "format": "qrcuda sweep",
            "version": 1,
            "model": "209ac0b01e9b224120594fb540245c9d",
            "cases": "bd0b7f015aa4a3a490ead8e220c92d6c",
        }
        self.write("r.csv.sweep", json.dumps(record))
        self.qrcuda("sweep", "m.nl", "--cases", "c.csv", "--output", "r.csv", "--resume")
        self.assertEqual(
            self.saved("r.csv")[1:], [["1", "converged", "1"], ["2", "converged", "2"]]
        )


@unittest.skipUnless(HAS_MPI, "built without MPI")
class RanksTest(SweepTest):
    def mpirun(self, ranks, *arguments, status=0):
        allowances = {
            "OMPI_ALLOW_RUN_AS_ROOT": "1",
            "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
            "OMPI_MCA_rmaps_base_oversubscribe": "1",
            "OMPI_MCA_btl": "self,vader",
            "ASAN_OPTIONS": "detect_leaks=0",  # MPI keeps some memory to the end.
        }
        done = subprocess.run(
            ["mpirun", "-n", str(ranks), QRCUDA, *map(os.fspath, arguments)],
            cwd=self.folder,
            env={**self.environment, **allowances},
            capture_output=True,
            text=True,
            timeout=120,
        )
        self.assertEqual(done.returncode, status, done.stderr)
        return done.stdout

    def test_any_number_of_ranks_gives_the_same_rows(self):
        grid = [*COLUMN, "--vary", "reflux_ratio=0.5:5:1500", "--output"]
        self.qrcuda(*grid, "alone.csv", "--one-at-a-time")
        for ranks, staleness in ((1, "15"), (2, "0"), (4, "2")):
            output = self.mpirun(ranks, *grid, "r.csv", "--staleness", staleness, "--json")
            self.assertEqual(json.loads(output)["ranks"], ranks)
            self.assert_same_results(self.saved("r.csv"), self.saved("alone.csv"))
        self.write("r.csv", "".join(self.read("r.csv").splitlines(keepends=True)[:700]))
        self.mpirun(2, *grid, "r.csv", "--resume")
        self.assert_same_results(self.saved("r.csv"), self.saved("alone.csv"))

    def test_ranks_change_no_root(self):
        grid = ["sweep", MODELS / "reactor.a4c", "--print=T", "--vary=T_coolant=290:310:40"]
        for more in (["--vary=cooling=1.5:2.5:90"], ["--vary=T_feed=355,345", "--one-at-a-time"]):
            self.mpirun(2, *grid, *more, "--output", "r.csv")
            for ours, theirs in zip(
                self.saved("r.csv")[1:], self.table(*grid, *more)[1:], strict=True
            ):
                self.assertAlmostEqual(float(ours[3]), float(theirs[3]), 6)

    def test_ranks_need_no_one_sided_communication(self):
        if "Open MPI" not in self.mpirun(2, "bench", "comm", "--json"):
            self.skipTest("only Open MPI can be told to do without")
        self.environment["OMPI_MCA_osc"] = "^sm,rdma,ucx,pt2pt"
        grid = [*COLUMN, "--vary", "reflux_ratio=0.5:5:1500", "--output"]
        self.qrcuda(*grid, "alone.csv")
        self.assertIn("equal shares", self.mpirun(3, *grid, "r.csv", "--staleness", "2", "--json"))
        self.assert_same_results(self.saved("r.csv"), self.saved("alone.csv"))

    def test_of_the_commands_in_a_slurm_job_only_those_under_srun_start_mpi(self):
        grid = [*FLASH, "--vary", "P=1e5:2e5:9", "--output", "r.csv"]
        self.environment |= {"SLURM_NTASKS": "4", "ASAN_OPTIONS": "detect_leaks=0"}
        self.assertEqual(self.report(*grid)["ranks"], 1)
        self.environment |= {"SLURM_STEP_NUM_TASKS": "4", "OMPI_MCA_btl": "self"}
        self.assertIn("4 processes were started", self.qrcuda(*grid, status=2)[1])
        self.environment["SLURM_PTY_PORT"] = "1"
        self.assertEqual(self.report(*grid)["ranks"], 1)

    def test_ranks_that_differ_are_refused(self):
        first = [*FLASH, "--vary", "P=1e5:2e5:9"]
        for other in ([*FLASH, "--vary", "P=1e5:3e5:9"], [*first, "--set", "P=3e5"]):
            self.assertEqual(self.mpirun(1, *first, ":", "-n", "1", QRCUDA, *other, status=2), "")

    def test_an_error_on_one_rank_ends_all(self):
        self.write("r.csv", "not ours\n")
        self.mpirun(2, *FLASH, "--vary", "P=1e5:2e5:9", "--output", "r.csv", "--resume", status=2)

    def test_the_benchmark_measures_mpi_or_threads(self):
        report = json.loads(self.mpirun(2, "bench", "comm", "--json"))
        self.assertIn("MPI", report["communicator"])
        self.assertGreater(report["latency_seconds"], 0)
        self.assertIn("threads in memory", self.qrcuda("bench", "comm")[0])
