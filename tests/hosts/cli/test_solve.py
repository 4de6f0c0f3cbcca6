import json
import os
import pty
import signal

from program import ProgramTest, nl_text, ring


class SolveTest(ProgramTest):
    def test_the_flash_is_solved(self):
        report = self.report("solve", "flash.nl", "--print", "T", "--print", "y[*]")
        self.assertEqual(report["status"], "converged")
        sizes = [report[key] for key in ("equations", "blocks", "largest_block", "levels")]
        self.assertEqual(sizes, [7, 1, 7, 1])
        self.assertEqual(report["backend"], "cpu")
        self.assertLessEqual(
            {"read", "compile", "evaluate", "factor", "total"}, {*report["seconds"]}
        )
        values = report["values"]
        self.assertEqual(len(values), 4)
        # Raoult's law and the lever rule, by hand.
        volatility = 10 ** (4.018 - 1203.8 / (values["T"] - 53.2))
        self.assertAlmostEqual(values["y[benzene]"], 0.8 * volatility / (1 + volatility), 12)
        self.assertAlmostEqual(sum(values.values()) - values["T"], 1, 12)

    def test_text_shows_the_answer_first_and_then_one_line(self):
        output, errors = self.qrcuda("solve", "flash.nl", "--print", "T")
        self.assertRegex(output, r"^T = 378\.2029\d*\n\nconverged: 7 equations.*\n$")
        self.assertEqual(errors, "")
        output = self.qrcuda("solve", "flash.nl", "--linear", "qr", "--verbose")[0]
        self.assertRegex(output, r"(?sm)^T += 378\.2029.*^converged: 7 equations.*by SPQR")

    def test_set_changes_a_specification(self):
        values = self.report("solve", "flash.nl", "--set", "P = 2", "--print", "*")["values"]
        self.assertEqual(values["P"], 2)
        self.assertGreater(values["T"], 400)

    def test_output_files(self):
        self.write("m.nl", nl_text(["o1 v0 n2", "o1 v1 n-3"], [0, 0]))
        self.write("m.col", b'=SUM(A1)\nx["a",\xe9]\n')
        self.qrcuda("solve", "m.nl", "--output", "all.csv")
        self.assertEqual(
            (self.folder / "all.csv").read_bytes(),
            'name,value,units\n\'=SUM(A1),2,\n"x[""a"",é]",-3,\n'.encode(),
        )
        self.qrcuda("solve", "m.nl", "--output", "all.json")
        self.assertEqual(json.loads(self.read("all.json"))["values"]["=SUM(A1)"], 2)

    def test_a_failure_has_a_diagnosis_and_spoils_no_results(self):
        self.write("m.nl", nl_text(["o0 o5 v0 n2 n1"], [1]))
        self.write("m.row", "circle\n")
        self.write("old.csv", "kept")
        report = self.report("solve", "m.nl", "--output", "old.csv", status=1)
        self.assertEqual(report["status"], "stalled")
        self.assertEqual(report["diagnosis"][0]["equations"], ["circle"])
        self.assertEqual(self.read("old.csv"), "kept")

    def test_other_kinds_of_problem_are_named(self):
        cases = {
            "optimisation problem": nl_text(["o0 v0 v1"], [0, 0], objective="o5 v0 n2"),
            "1 integer variable": nl_text(["v0"], [0], integers=1),
            "not square": nl_text(["o0 v0 v1"], [0, 0]),
            "_scon[2] is 2, above 1": nl_text(["o1 v0 n2", ("v0", "1 1")], [0]),
        }
        for words, text in cases.items():
            self.assertIn(words, self.qrcuda("solve", self.write("m.nl", text), status=1)[1])

    def test_a_square_model_s_objective_is_noted(self):
        self.write("m.nl", nl_text(["o1 v0 n2"], [0], objective="v0"))
        self.assertIn("objective is ignored", self.report("solve", "m.nl")["notes"][0])

    def test_bad_usage_exits_2_with_the_cause(self):
        self.write("cut.nl", self.read("flash.nl")[:900])
        cases = {
            "absent.nl: cannot read": ["absent.nl"],
            "cut.nl:": ["cut.nl"],
            "did you mean x[benzene]?": ["flash.nl", "--print", "x[benzine]"],
            "auto, cpu or cuda": ["flash.nl", "--backend", "gpu"],
            "NAME=VALUE": ["flash.nl", "--set", "P"],
            "no such folder": ["flash.nl", "--output", "no/out.csv"],
            "--frobnicate": ["flash.nl", "--frobnicate"],
        }
        for words, arguments in cases.items():
            output, errors = self.qrcuda("solve", *arguments, "--json", status=2)
            self.assertIn(words, errors)
            self.assertEqual(output, "")

    def test_a_terminal_sees_progress_and_ctrl_c_stops_cleanly(self):
        # Each iteration moves by 1 towards no root, and QR makes it slow.
        self.write("m.nl", ring(40_000, "o44 o3 {} n1000"))
        ours, theirs = pty.openpty()
        self.addCleanup(os.close, ours)
        options = ["--option", "max_iterations=100000", "--linear", "qr", "--json"]
        process = self.start("solve", "m.nl", *options, stderr=theirs)
        os.close(theirs)
        self.assertIn(b"% solved", os.read(ours, 100))
        process.send_signal(signal.SIGINT)
        output, _ = process.communicate(timeout=60)
        self.assertEqual((process.returncode, json.loads(output)["status"]), (1, "interrupted"))

    def test_listings(self):
        self.assertRegex(self.qrcuda("-v")[0], r"^qrcuda \d+\.\d+\.\d+\n$")
        self.assertIn("tolerance=1e-08", self.qrcuda("-=")[0])
        self.assertEqual(self.report("solvers")["solvers"][0]["name"], "QRCUDA")
        devices = self.report("devices")
        self.assertTrue(devices["devices"] or devices["reason"])
        source = self.qrcuda("emit", "flash.nl")[0]
        self.assertIn('// "3 equations, such as equilibrium[benzene]"', source)
        self.assertIn("__global__", source)
