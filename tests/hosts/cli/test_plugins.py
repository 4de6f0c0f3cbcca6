import unittest

from program import BUILD, MODELS, ProgramTest, nl_text

MOCKS = BUILD / "mocks"
HAS_KINSOL = (BUILD / "lib/qrcuda/plugins/kinsol.so").exists()


class PluginTest(ProgramTest):
    def test_plugins_on_the_path_are_listed_and_chosen(self):
        self.environment["QRCUDA_PLUGIN_PATH"] = f"/no/such/folder::{MOCKS / 'mock'}"
        names = [solver["name"] for solver in self.report("solvers")["solvers"]]
        self.assertEqual(names[:2], ["QRCUDA", "Mock"])
        errors = self.qrcuda("solve", "flash.nl", "--solver", "MOCK", status=2)[1]
        self.assertIn("the mock solves nothing", errors)
        devices = self.report("devices", "--solver", "mock")["devices"]
        self.assertEqual([each["self_test"] for each in devices], ["passed", "it is too hot"])

    def test_unusable_libraries_are_messages(self):
        whole = (MOCKS / "mock/mock.so").read_bytes()
        self.write("cut.so", whole[: len(whole) // 3])
        self.write("text.so", "no library " * 20)
        self.write("other.so", (MOCKS / "libfunctions.so").read_bytes())
        self.environment["QRCUDA_PLUGIN_PATH"] = f"{self.folder}:{MOCKS / 'future'}"
        faults = {
            "cut": "cut short",
            "text": "invalid ELF",
            "other": "does not export",
            "future": "version 2 of the plugin API",
        }
        output, listed = self.qrcuda("solvers")
        self.assertIn("QRCUDA", output)
        for name, words in faults.items():
            self.assertIn(words, listed)
            self.assertIn(words, self.qrcuda("solve", "flash.nl", "--solver", name, status=2)[1])
        self.assertEqual(self.report("solve", "flash.nl")["status"], "converged")
        errors = self.qrcuda("solve", "flash.nl", "--solver", "ipopt", status=2)[1]
        self.assertIn("only QRCUDA", errors)


@unittest.skipUnless(HAS_KINSOL, "built without SUNDIALS")
class KinsolTest(ProgramTest):
    def test_it_agrees_with_qrcuda(self):
        for model in ("flash.nl", MODELS / "pipes.a4c"):
            ours, theirs = (
                self.report("solve", model, "--print", "*", "--solver", name)["values"]
                for name in ("QRCUDA", "KINSOL")
            )
            for name, value in ours.items():
                self.assertAlmostEqual(theirs[name], value, delta=1e-6 * abs(value))

    def test_it_calls_no_wrong_point_converged(self):
        cases = {
            "infeasible": nl_text(["o0 v0 n1"], [1], ["2 0"]),
            "under_specified": nl_text(["o0 v0 v1"], [1, 1]),
            "evaluation_error": nl_text(["o43 v0"], [-1]),
        }
        for status, text in cases.items():
            report = self.report("solve", self.write("m.nl", text), "--solver", "kinsol", status=1)
            self.assertEqual(report["status"], status)
        for fading in ("o44 v0", "o1 o37 v0 n1"):
            self.write("m.nl", nl_text([fading], [1]))
            self.qrcuda("solve", "m.nl", "--solver", "kinsol", status=1)
        self.write("m.nl", nl_text(["o0 o5 v0 n2 n1"], [3]))
        self.assertTrue(self.report("solve", "m.nl", "--solver", "kinsol", status=1)["diagnosis"])

    def test_it_reaches_a_distant_root(self):
        self.write("m.nl", nl_text(["o1 o0 v0 v1 n3e9", "o1 v0 o2 n2 v1"], [1, 1]))
        report = self.report("solve", "m.nl", "--solver", "kinsol", "--print", "_svar[2]")
        self.assertAlmostEqual(report["values"]["_svar[2]"], 1e9, delta=1)
