from program import MODELS, ProgramTest


class CasesTest(ProgramTest):
    def setUp(self):
        super().setUp()
        drum = "MODEL drum REFINES flash; share ALIASES z['benzene']; END drum;"
        # One fraction is varied alone, so their sum must be let off.
        flash = (MODELS / "flash.a4c").read_text().replace("<= 1e-6", "<= 1")
        self.write("drum.a4c", flash + drum)
        self.drum = ["sweep", "drum.a4c", "--print", "T"]

    def test_files_as_spreadsheets_save_them(self):
        clean = "P,share\n150000,0.25\n200000,0.5\n"
        wanted = self.table(*self.drum, "--cases", self.write("c.csv", clean))
        self.assertEqual([row[2] for row in wanted[1:]], ["converged"] * 2)
        for saved in (
            "\ufeffP [bar];share\r\n1,5;0,25\r\n;\r\n\r\n2;0,5",
            '"P (kPa)", share [-],,\r150, 25%,,\r"200",0.5,,\r',
            "P {bar}\tshare (%)\n1.5\t25\n2\t50%\n".encode("utf-16"),
            "Trials of 3 May,\n\n# P, then share\nP,share\n150000,0.25\n# 1,1\n2e5,0.5\n",
            "P;share\nbar;-\n1,5;0,25\n2;0,5\n",
            "p,SHARE\n[kPa],[%]\n150,25\n200,50\n",
            "# P,share\n1.5 bar,0.25\n200 kPa,0.5\n",
            "sep=;\n\nP;share;\n1,5E+05;,25;\n2e5;0,5;\n",
            'P [bar],share\n"1,5","0,25"\n2,"0,5"\n',
        ):
            self.assertEqual(self.table(*self.drum, "--cases", self.write("c.csv", saved)), wanted)

    def test_a_formulas_error_is_no_comment(self):
        for mark in ("#N/A", "#DIV/0!", "#NAME?", "#NV", "#¡VALOR!", "#Н/Д", "#####"):
            for rows, line in ((f"{mark},0.3\n2e5,0.5", 2), (f"1e5,0.2\n{mark},0.3", 3)):
                self.write("c.csv", f"P,share\n{rows}\n")
                errors = self.qrcuda(*self.drum, "--cases", "c.csv", status=2)[1]
                self.assertIn(f"c.csv:{line}:1: expected a number", errors)
        for text in ("P\n1e5\n#N/A\n", "case,P\na,1e5\n#REF!,#REF!\n"):
            errors = self.qrcuda(*self.drum, "--cases", self.write("c.csv", text), status=2)[1]
            self.assertIn("c.csv:3:", errors)
        self.write("c.csv", 'P,share\n#TODO\n#2e5,0.5\n#see run 1, 2\n# 5" pipe\n1e5,0.2\n')
        self.assertEqual(len(self.table(*self.drum, "--cases", "c.csv")), 2)

    def test_quotation_marks_do_not_swallow_rows(self):
        for text in (
            'P,note\n1e5,wet\n2e5,"\n3e5,"\n',
            'P;note\n1e5;wet\n2e5;"\n2,5e5\n3e5;"\n',
            'case,P\na,1e5\n",2e5\n",3e5\n',
            'P,note\n1e5,wet\n2e5,"big pipe\n3e5,6"\n',
        ):
            errors = self.qrcuda(*self.drum, "--cases", self.write("c.csv", text), status=2)[1]
            self.assertRegex(errors, "c.csv:3:.*ditto")
        self.write("c.csv", 'P,note\n1e5,"wet, then\n2 days dry"\n2e5,""""\n')
        self.assertEqual(len(self.table(*self.drum, "--cases", "c.csv")), 3)

    def test_labels_follow_the_results_and_stay_text(self):
        self.write("c.csv", 'Case,P,Remarks\n1,1e5,=1+1\n2,2e5,"as built, é"\n3,3e5\n')
        rows = self.table(*self.drum, "--cases", "c.csv")
        self.assertEqual(rows[0], ["P", "status", "T", "Case", "Remarks"])
        self.assertEqual(
            [row[3:] for row in rows[1:]], [["1", "'=1+1"], ["2", "as built, é"], ["3", ""]]
        )
        self.assertEqual(self.report(*self.drum, "--cases", "c.csv")["rows"][0][-1], "=1+1")

    def test_results_are_read_back_as_cases(self):
        self.qrcuda("units", "barg", "degC")
        self.write("c.csv", "case,P,share\nlow,1.5e5,0.25\nhigh,2e5,0.5\n")
        wanted = self.table(*self.drum, "--cases", "c.csv")
        self.qrcuda(*self.drum, "--cases", "c.csv", "--units", "model", "--output", "r.csv")
        self.assertEqual(
            self.saved("r.csv")[0], ["P [barg]", "share", "status", "T [degC]", "case"]
        )
        self.assertEqual(self.table(*self.drum, "--cases", "r.csv"), wanted)

    def test_a_name_in_another_letter_case_must_have_one_reading(self):
        model = "MODEL m; Re, rE, y IS_A factor; y = Re + rE; END m;"
        self.write("m.a4c", 'REQUIRE "atoms.a4l";' + model)
        sweep = ["sweep", "m.a4c", "--cases", self.write("c.csv", "RE\n7\n"), "--steps"]
        self.assertEqual(self.table(*sweep, "FIX Re, y")[1][:2], ["7", "converged"])
        self.assertIn("did you mean Re or rE?", self.qrcuda(*sweep, "FIX Re, rE", status=2)[1])

    def test_a_mark_that_may_separate_thousands_is_noted(self):
        for saved, is_doubtful in {
            "P [kPa]\n150\n120.000\n": True,
            "P [kPa]\tRemark\n120,000\tx\n": True,
            "P [kPa];share\n120.000;0.5\n": False,
            "P [kPa],Remark\n120.000,x\n": False,
        }.items():
            report = self.report(*self.drum, "--cases", self.write("c.csv", saved))
            self.assertEqual(report["rows"][-1][0], 120_000)
            self.assertEqual("separates thousands" in " ".join(report["notes"]), is_doubtful)

    def test_faults_have_their_place(self):
        for saved, words in {
            "P\n1e5\nabc\n": "c.csv:3:1: expected a number",
            "P,share\n1e5\n": "c.csv:2:1: this row has 1 value",
            "P,share\n1,5,0,5\n": "decimal commas",
            "P;share\n;0,5\n": "c.csv:2:1: this cell is empty",
            "P;share\n100.000;0,5\n": "separators of thousands",
            'P,share\n"100,000",0.5\n': "separators of thousands",
            "P [K]\n1\n": "c.csv:1:1: P is measured in",
            "P;P\n1;2\n": "varied twice",
            "P;shar\n1;2\n": "c.csv:1:3: shar: drum has no part shar; did you mean share?",
            "1e5\n2e5\n": "expected the name",
            "P\n": "no cases",
            "P\nK\n1\n": "c.csv:2:1: P is measured in",
            "P [bar]\nkPa\n1\n": "c.csv:2:1: the header says bar",
            "P\n1 bar\n2\n": "c.csv:3:1: give units for all",
            "P,Throughput\n1e5,2\n": "c.csv:1:3: ",
            '"P\n1\n': "never closed",
            "PK\3\4": "save it as CSV",
        }.items():
            errors = self.qrcuda(*self.drum, "--cases", self.write("c.csv", saved), status=2)[1]
            self.assertIn(words, errors)
