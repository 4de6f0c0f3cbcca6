import shutil

from program import BUILD, ProgramTest, nl_text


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

    def test_wantsol_stands_in_for_the_flag(self):
        output = self.qrcuda("flash", "wantsol=10")[0]
        self.assertRegex(output, r"(?m)^T = \d")
        self.assertNotIn("qrcuda", output)
        self.assertIn("0 to 15", self.qrcuda("flash", "wantsol=yes", status=2)[1])
        self.assertFalse((self.folder / "flash.sol").exists())
        self.assertIn("converged", self.qrcuda("flash", "tol=1e-9", "wantsol=1")[0].lower())
        self.assertIn("objno 0 0", self.read("flash.sol"))

    def test_the_flag_s_writes_the_solution_whatever_wantsol_is(self):
        self.qrcuda("-s", "flash", "wantsol=yes")
        self.assertIn("objno 0 0", self.read("flash.sol"))

    def test_the_rarer_options_of_ipopt_are_known_but_not_if_misspelt(self):
        rare = ["soc_method=1", "kappa_d=0", "perturb_always_cd=yes", "wsmp_pivtol=0.1"]
        message, _, code = self.solution("flash", *rare)
        self.assertEqual(code, 0)
        self.assertIn("no effect here: soc_method, kappa_d", message)
        self.assertEqual(self.solution("flash", "maxit=1")[2], 400)
        self.qrcuda("flash", "-AMPL", "soc_methud=1", status=2)

    def test_column_counts_may_be_in_either_segment(self):
        for letter in "kK":
            self.write("m.nl", nl_text(["o1 v0 n2", "o1 v1 n3"], [0, 0]) + f"{letter}1\n1\n")
            self.assertEqual(self.solution("m")[1:], ([2, 3], 0))

    def test_an_integer_variable_is_accepted_only_if_fixed_at_a_whole_number(self):
        # The header's counts of nonlinear and of discrete variables, and which is the integer.
        for nonlinear, discrete, integer in [
            ("0 0 0", "1 0 0 0 0", 1),
            ("0 0 0", "0 1 0 0 0", 1),
            ("1 1 1", "0 0 1 0 0", 0),
            ("1 0 0", "0 0 0 1 0", 0),
            ("0 1 0", "0 0 0 0 1", 0),
        ]:
            for fixed, bound in [(integer, "4 1"), (integer, "4 0.5"), (1 - integer, "4 1")]:
                bounds = [bound if v == fixed else "3" for v in range(2)]
                lines = nl_text(["o1 o0 v0 v1 n3"], [0, 0], bounds).splitlines(True)
                lines[4], lines[6] = nonlinear + "\n", discrete + "\n"
                self.write("m.nl", "".join(lines))
                is_constant = (fixed, bound) == (integer, "4 1")
                self.assertEqual(self.solution("m")[2], 0 if is_constant else 500)


class FunctionLibraryTest(ProgramTest):
    def setUp(self):
        super().setUp()
        self.library = shutil.copy(BUILD / "mocks/libfunctions.so", self.folder / "my library.so")
        self.environment["AMPLFUNC"] = str(self.library)
        text = nl_text(["o1 @ v0 n3 o0 v1 n7", "o1 v1 o1 v0 n1"], [3, 3]).replace("@", "f0 2")
        text = text.replace("C0\n", "F0 0 2 power\nC0\n").replace("0 0 0 1\n", "0 1 0 1\n")
        self.write("m.nl", text)

    def check_root(self):
        report = self.report("solve", "m.nl", "--print", "_svar[1]", "--option", "effort=0")
        self.assertAlmostEqual(report["values"]["_svar[1]"], 2)

    def test_constant_arguments_are_marked(self):
        self.check_root()

    def test_paths_may_be_quoted(self):
        for form in ('"{0}"', "'{0}' \"{0}\"", '\n {0} \r\n"{0}"\n'):
            self.environment["AMPLFUNC"] = form.format(self.library)
            self.check_root()

    def test_its_clean_up_runs_once(self):
        self.environment["FUNCTIONS_FAREWELL"] = "licence returned"
        for command in (["solve", "m.nl"], ["m", "-AMPL"], ["emit", "m.nl"]):
            self.assertEqual(self.qrcuda(*command)[1].count("licence returned"), 1)
