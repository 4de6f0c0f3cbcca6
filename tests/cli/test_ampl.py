from program import ProgramTest, nl_text


class AmplTest(ProgramTest):
    def solution(self, stub, *arguments):
        """Returns the message, the values and the result code."""
        self.qrcuda(stub, "-AMPL", *arguments)
        message, rest = self.read(stub.removesuffix(".nl") + ".sol").split("\n\nOptions\n")
        lines = rest.splitlines()
        self.assertEqual(lines[:4], ["3", "1", "1", "0"])
        self.assertEqual(len(lines), 9 + int(lines[7]))
        self.assertRegex(lines[-1], r"^objno 0 \d+$")
        return message, [float(line) for line in lines[8:-1]], int(lines[-1].split()[2])

    def test_the_stub_may_have_its_extension_or_dots_of_its_own(self):
        self.write("a.b.nl", nl_text(["o1 o5 v0 n2 n4", "n0"], [1, 7], ["3", "4 7"]))
        for stub in ("a.b", "a.b.nl"):
            self.assertEqual(self.solution(stub)[1:], ([2, 7], 0))

    def test_a_variable_in_no_row_still_keeps_its_bounds(self):
        self.write("m.nl", nl_text(["o1 v0 n2"], [0, -3], ["3", "2 0"]))
        self.assertEqual(self.solution("m")[1:], ([2, 0], 0))
        self.write("m.nl", nl_text(["o1 v0 n2"], [0, -3], ["3", "0 1 0"]))
        self.assertEqual(self.solution("m")[2], 200)

    def test_arguments_overrule_the_environment(self):
        self.environment["qrcuda_options"] = 'max_iterations 1 linear = "qr" wantsol=1'
        self.assertEqual(self.solution("flash")[2], 400)
        self.assertEqual(self.solution("flash", "max_iterations=50", 'backend="cpu"')[2], 0)

    def test_failures_exit_0_with_their_code_and_gist(self):
        self.write("m.col", "level\n")
        self.write("m.nl", nl_text(["o0 v0 n1"], [1], ["2 0"]))
        message, values, code = self.solution("m")
        self.assertIn("level is forced to -1", message)
        self.assertEqual((len(values), code), (1, 200))
        self.write("m.nl", nl_text(["v0"], [0], integers=1))
        self.assertEqual(self.solution("m")[1:], ([], 500))

    def test_a_bad_option_writes_no_solution(self):
        self.assertIn("no option", self.qrcuda("flash", "-AMPL", "colour=red", status=2)[1])
        self.assertFalse((self.folder / "flash.sol").exists())
