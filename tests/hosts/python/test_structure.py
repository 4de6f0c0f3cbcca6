"""Constants, expressions and outside functions of ASCEND models."""

import contextlib
import math
import sys
import tempfile
import threading
import unittest
from pathlib import Path

import numpy as np
from CoolProp.CoolProp import PropsSI
from samples import FUNCTIONS, MODELS

import qrcuda

sys.path.insert(0, str(MODELS / "steam"))
import steam_cycle  # noqa: E402

TOP = "at[0].x['methanol']"
POLAR = """REQUIRE "atoms.a4l";
MODEL point;
    r, angle, x, y IS_A factor;
    box: polar(r, angle : INPUT; x, y : OUTPUT);
METHODS
    METHOD on_load; FIX x := 3; FIX y := 4; r := 4; angle := 1; END on_load;
END point;
"""


def column(**structure):
    return qrcuda.open(MODELS / "column.a4c", structure=structure)


def polar(r, angle):
    return r * math.cos(angle), r * math.sin(angle)


def polar_slopes(r, angle):
    x, y = polar(r, angle)
    return [[x / r, -y], [y / r, x]]


class StructureTest(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def solved(self, **structure):
        model = column(**structure)
        model["reflux_ratio"] = 3
        model.solve()
        return model

    def test_a_new_constant_keeps_what_was_changed(self):
        model = self.solved()
        model["trays"] = 12
        model.solve()
        self.assertEqual((model.structure["last"], model["reflux_ratio"]), ("13", 3))
        self.assertAlmostEqual(model[TOP], self.solved(trays=12)[TOP], 10)
        with self.assertRaisesRegex(qrcuda.InputError, "WHERE"):
            model["feed_tray"] = 13
        self.assertEqual(model["feed_tray"], 6)
        model["data.boiling['methanol']"] = 338.0
        model["data.boiling['ethanol']"] = "351.15 K"
        self.assertAlmostEqual(model["data.boiling['ethanol']"], 351.15)
        with self.assertRaisesRegex(qrcuda.InputError, "tray"):
            column(tray=3)

    def test_a_case_brings_its_structure(self):
        saved, model = self.solved(trays=12), column()
        saved.save(self.folder / "c.json")
        self.assertEqual(model.load(self.folder / "c.json"), [])
        self.assertEqual(model.values(), saved.values())

    def test_a_sweep_over_structure_gives_the_rows_of_single_solves(self):
        model = self.solved()
        inputs = {"trays": [40, 8], "D": ["30 kmol/h", "35 kmol/h"]}
        rows = model.sweep(inputs, [TOP, "at[last].T", "D/F"], grid=True)
        np.testing.assert_allclose(rows["D/F"], [0.3, 0.35] * 2)
        for k, trays in (0, 40), (2, 8):
            alone = self.solved(trays=trays)
            self.assertAlmostEqual(rows[TOP][k], alone[TOP], 9)
            self.assertAlmostEqual(rows["at[last].T"][k], alone["at[last].T"], 7)
        self.assertEqual(model["trays"], 30)

    def test_expressions_have_curves_and_sensitivities(self):
        model = self.solved(trays=6)
        self.assertAlmostEqual(model.sensitivities("D", "D/F")["D"][0], 1 / model["F"])
        rows = model.follow("reflux_ratio", 3, 4, "V[1]/D").rows
        np.testing.assert_allclose(rows["V[1]/D"], rows["reflux_ratio"] + 1)


class FunctionTest(unittest.TestCase):
    def open(self, functions, text=POLAR):
        file = Path(self.enterContext(tempfile.TemporaryDirectory())) / "point.a4c"
        file.write_text(text)
        return qrcuda.open(file, functions=functions)

    def test_a_black_box_is_inverted_however_its_slopes_come(self):
        x = np.linspace(1, 5, 300)
        for given in polar, (polar, polar_slopes), (lambda *a: (polar(*a), polar_slopes(*a)), True):
            model = self.open({"polar": given})
            model.solve()
            self.assertAlmostEqual(model["r"], 5)
            np.testing.assert_allclose(model.sweep({"x": x}, "r")["r"], np.hypot(x, 4), 1e-8)

    def test_functions_run_on_the_callers_thread_and_may_change_between_calls(self):
        scale, threads = [1], set()

        def scaled(r, angle):
            threads.add(threading.get_ident())
            return polar(scale[0] * r, angle)

        model = self.open({"polar": scaled})
        for scale[0] in 1, 1, 2, 5:
            model.solve()
            self.assertAlmostEqual(model["r"], 5 / scale[0])
        self.assertEqual(threads, {threading.get_ident()})

    def test_an_exception_is_a_point_outside_the_domain(self):
        def refuse(r, angle):
            raise ValueError("too cold")

        with self.assertRaisesRegex(qrcuda.NotSolved, "too cold"):
            self.open({"polar": refuse}).solve()

    def test_slips_in_functions_are_named(self):
        for given, message in (
            ({"polar": lambda r, angle: r}, "polar must return 2 numbers"),
            ({"polar": (polar, polar)}, "gradient of polar must return 4 numbers"),
            ({"polar": 3}, "polar must be a function"),
            (polar, "takes a dict"),
            ({"polr": polar}, "needs the function polar"),
        ):
            with self.assertRaisesRegex(qrcuda.InputError, message):
                self.open(given).solve()

    def test_a_library_and_python_serve_one_model(self):
        text = POLAR.replace("METHODS", "z IS_A factor; z = power(r, 2); METHODS")
        model = self.open([FUNCTIONS, {"polar": polar}], text)
        model.solve()
        self.assertAlmostEqual(model["z"], 25)

    def test_the_manuals_example(self):
        page = (MODELS.parent / "docs/functions.md").read_text()
        names = {}
        with contextlib.chdir(MODELS.parent), contextlib.redirect_stdout(None):
            exec(page.split("```python")[1].split("```")[0], names)
        self.assertAlmostEqual(names["cycle"]["efficiency"], 0.35, 1)

    def test_the_steam_cycle_has_coolprops_numbers(self):
        def efficiency(high, live, low):
            h1, s1 = PropsSI(["H", "S"], "P", high, "T", live, "Water")
            h3, s3 = PropsSI(["H", "S"], "P", low, "Q", 0, "Water")
            turbine = 0.85 * (h1 - PropsSI("H", "P", low, "S", s1, "Water"))
            pump = (PropsSI("H", "P", high, "S", s3, "Water") - h3) / 0.8
            return (turbine - pump) / (h1 - h3 - pump)

        table = np.random.default_rng(1).uniform([4e6, 700, 5e3], [16e6, 850, 5e4], (40, 3))
        inputs = dict(zip(["P_boiler", "T_live", "P_condenser"], table.T, strict=True))
        model = steam_cycle.open_cycle()
        found = model.sweep(inputs, "efficiency")["efficiency"]
        np.testing.assert_allclose(found, [efficiency(*row) for row in table], 1e-7)
        model.fix("quality", 0.9)
        model.free("T_live")
        model.solve()
        self.assertAlmostEqual(model["efficiency"], efficiency(1e7, model["T_live"], 1e4), 7)
