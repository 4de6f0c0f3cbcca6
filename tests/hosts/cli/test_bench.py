from xml.etree import ElementTree

from program import MODELS, ProgramTest, nl_text

COLUMN = [MODELS / "column.a4c", "--model", "mw_column", "--backend", "cpu"]


class BenchTest(ProgramTest):
    def test_saturation_has_a_curve_and_a_plot(self):
        report = self.report("bench", "saturation", *COLUMN, "--plot", "curve.svg")
        self.assertEqual(report["backend"], "cpu")
        self.assertIn(report["saturation_point"], [row["vectors"] for row in report["curve"]])
        dots = ElementTree.fromstring(self.read("curve.svg")).findall("{*}circle")
        self.assertEqual(len(dots), len(report["curve"]))

    def test_evaluate_covers_each_kind_of_work(self):
        output = self.qrcuda("bench", "evaluate", *COLUMN)[0]
        for work in ("residuals", "jacobian", "candidates"):
            self.assertRegex(output, work + r" +reference .*\n" + work + " +CPU, 1 thread")

    def test_solve_times_processes_and_an_open_session(self):
        report = self.report("bench", "solve", *COLUMN, "--repeats", "2", "--set", "D=31{kmol/h}")
        places = [row["place"] for row in report["measurements"]]
        self.assertEqual(places[:3], ["empty cache", "warm cache", "open session"])
        self.assertGreater(report["iterations"], 1)

    def test_what_cannot_be_measured_is_refused(self):
        self.write("m.nl", nl_text(["o0 v0 v1"], [1, 1]))
        self.assertIn("square", self.qrcuda("bench", "saturation", "m.nl", status=2)[1])
        self.assertIn("nothing to time", self.qrcuda("bench", "solve", "m.nl", status=1)[1])
