"""Threads, processes and Ctrl-C."""

import contextlib
import multiprocessing
import os
import signal
import subprocess
import sys
import threading
import unittest
from concurrent.futures import ThreadPoolExecutor

import pyomo.environ as pyo
from samples import MODELS, circle

import qrcuda
import qrcuda.pyomo


def reboiler_duty(reflux):
    model = qrcuda.open(MODELS / "column.a4c")
    model["reflux_ratio"] = reflux
    model.solve()
    return model["reboiler_duty"]


def with_callback(action):
    """The circle, with an equation that calls `action` in the middle of a solve."""
    m = circle()
    m.f = pyo.ExternalFunction(lambda x: action() or x)
    m.on_line.set_value(m.y == m.f(m.x) + 1)
    return m


class ConcurrencyTest(unittest.TestCase):
    refluxes = [1.5, 2, 2.5, 3]

    @classmethod
    def setUpClass(cls):
        # A shell's background job inherits an ignored SIGINT.
        signal.signal(signal.SIGINT, signal.default_int_handler)
        cls.duties = [reboiler_duty(reflux) for reflux in cls.refluxes]

    def test_threads(self):
        with ThreadPoolExecutor(4) as pool:
            self.assertEqual(list(pool.map(reboiler_duty, self.refluxes)), self.duties)

    def test_processes_that_start_after_a_solve(self):
        for method in ("fork", "spawn"):
            with multiprocessing.get_context(method).Pool(2) as pool:
                self.assertEqual(pool.map_async(reboiler_duty, self.refluxes).get(60), self.duties)

    def test_python_runs_during_a_sweep_and_ctrl_c_ends_it(self):
        model = qrcuda.open(MODELS / "column.a4c")
        before = model.values()

        def interrupt_once_busy():
            while True:
                try:
                    model["reflux_ratio"]
                except RuntimeError:
                    return os.kill(os.getpid(), signal.SIGINT)

        threading.Thread(target=interrupt_once_busy, daemon=True).start()
        with self.assertRaises(KeyboardInterrupt):
            model.sweep({"reflux_ratio": [2, 3] * 10**6}, "reboiler_duty")
        self.assertEqual(model.values(), before)
        self.assertTrue(model.solve().converged)

    def test_ctrl_c_leaves_a_pyomo_model_and_its_solver_usable(self):
        signals = [signal.SIGINT]
        m = with_callback(lambda: os.kill(os.getpid(), signals.pop()) if signals else None)
        solver = pyo.SolverFactory("qrcuda")
        self.assertRaises(KeyboardInterrupt, solver.solve, m)
        self.assertEqual(m.x.value, 1)
        solver.solve(m)
        self.assertAlmostEqual(m.x.value, 3)

    def test_a_callback_runs_on_the_callers_thread(self):
        threads = set()
        m = with_callback(lambda: threads.add(threading.get_ident()))
        pyo.SolverFactory("qrcuda").solve(m)
        qrcuda.pyomo.sweep(m, {"radius": range(5, 100)}, threads=2)
        self.assertEqual(threads, {threading.get_ident()})

    def test_a_callback_may_itself_solve(self):
        m = with_callback(lambda: not pyo.SolverFactory("qrcuda").solve(circle()))
        pyo.SolverFactory("qrcuda").solve(m)
        self.assertAlmostEqual(m.x.value, 3)

    def test_a_callback_may_solve_a_small_model_again_and_again(self):
        flash = qrcuda.open(MODELS / "flash.a4c")
        m = with_callback(lambda: not flash.solve())
        pyo.SolverFactory("qrcuda").solve(m)
        self.assertAlmostEqual(m.x.value, 3)

    def test_ctrl_c_ends_steps_that_were_brief_the_last_time(self):
        model = qrcuda.open(MODELS / "power.a4c")
        for _ in range(3):
            model.solve()
        before = model.values()
        model["load"] = 100
        threading.Timer(0.1, os.kill, (os.getpid(), signal.SIGINT)).start()
        with self.assertRaises(KeyboardInterrupt):
            while True:
                with contextlib.suppress(qrcuda.NotSolved):
                    model.solve(effort=1000)
        model["load"] = before["load"]
        self.assertTrue(model.solve().converged)

    def test_python_exits_while_a_daemon_thread_solves(self):
        script = f"""if True:
            import qrcuda, threading, time, numpy
            model = qrcuda.open({str(MODELS / "column.a4c")!r})
            cases = {{"reflux_ratio": numpy.linspace(2, 3, 10**6)}}
            threading.Thread(target=model.sweep, args=(cases, "reboiler_duty"), daemon=True).start()
            time.sleep(0.5)"""
        self.assertEqual(subprocess.run([sys.executable, "-c", script], timeout=60).returncode, 0)
