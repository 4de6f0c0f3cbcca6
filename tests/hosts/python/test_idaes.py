"""Skipped where IDAES is not installed; scripts/test-wheel installs it."""

import logging
import unittest
from unittest import mock

import pyomo.environ as pyo
from samples import circle

import qrcuda.idaes
from qrcuda._by_file import QrcudaByFile

try:
    from idaes.core import FlowsheetBlock
    from idaes.core.initialization import BlockTriangularizationInitializer
    from idaes.core.solvers import get_solver
    from idaes.models.properties.activity_coeff_models import BTX_activity_coeff_VLE as btx
    from idaes.models.unit_models import Flash, Mixer
except ImportError:
    raise unittest.SkipTest("IDAES is not installed") from None

logging.getLogger("idaes.init").setLevel(logging.WARNING)


def flash():
    m = pyo.ConcreteModel()
    m.fs = FlowsheetBlock(dynamic=False)
    m.fs.properties = btx.BTXParameterBlock(
        valid_phase=("Liq", "Vap"), activity_coeff_model="Ideal"
    )
    unit = m.fs.flash = Flash(property_package=m.fs.properties)
    unit.inlet.flow_mol.fix(1)
    unit.inlet.temperature.fix(368)
    unit.inlet.pressure.fix(101325)
    unit.inlet.mole_frac_comp.fix(0.5)
    unit.heat_duty.fix(0)
    unit.deltaP.fix(0)
    return m


class MockIpopt:
    def __init__(self, options=None, **keywords):
        self.options = dict(options or {})

    def available(self, exception_flag):
        return True

    def solve(self, model, **keywords):
        return self.options, keywords


class IdaesTest(unittest.TestCase):
    def setUp(self):
        for name in ("ipopt", "ipopt_v2"):
            self.addCleanup(pyo.SolverFactory.register(name), pyo.SolverFactory.get_class(name))
            pyo.SolverFactory.register(name)(MockIpopt)

    def assert_flashed(self, m):
        self.assertAlmostEqual(pyo.value(m.fs.flash.vap_outlet.flow_mol[0]), 0.3961, 4)

    def test_a_pressure_loop_that_misses_by_its_smoothing_is_solved_with_a_note(self):
        m = pyo.ConcreteModel()
        m.fs = FlowsheetBlock(dynamic=False)
        m.fs.properties = btx.BTXParameterBlock(valid_phase="Liq", activity_coeff_model="Ideal")
        mixer = m.fs.mixer = Mixer(property_package=m.fs.properties)
        for inlet in (mixer.inlet_1, mixer.inlet_2):
            inlet.flow_mol.fix(1)
            inlet.temperature.fix(330)
            inlet.mole_frac_comp.fix(0.5)
        mixer.inlet_1.pressure.fix(101325)
        m.drop = pyo.Param(initialize=0, mutable=True)
        m.loop = pyo.Constraint(expr=mixer.inlet_2.pressure[0] == mixer.outlet.pressure[0] - m.drop)
        mixer.minimum_pressure[0, 2].value = 101325
        with qrcuda.idaes.use(), self.assertLogs("qrcuda", "INFO") as log:
            self.assertTrue(pyo.check_optimal_termination(get_solver().solve(m)))
            self.assertIn("minimum_pressure_constraint[0.0,2] is off by", "".join(log.output))
            self.assertAlmostEqual(mixer.outlet.pressure[0].value, 101325)
            m.drop = 1
            self.assertFalse(pyo.check_optimal_termination(get_solver().solve(m)))

    def test_both_ways_to_initialise(self):
        for initialise in (
            lambda unit: unit.initialize(),
            lambda unit: unit.default_initializer().initialize(unit),
            lambda unit: BlockTriangularizationInitializer().initialize(unit),
        ):
            with qrcuda.idaes.use():
                initialise((m := flash()).fs.flash)
                pyo.assert_optimal_termination(get_solver().solve(m))
            self.assert_flashed(m)

    def test_by_name_in_process_and_through_files(self):
        pyo.SolverFactory.register("by_file")(QrcudaByFile)
        for name in ("qrcuda", "by_file"):
            (m := flash()).fs.flash.initialize(solver=name)
            solver = get_solver(name, writer_config={"linear_presolve": True})
            pyo.assert_optimal_termination(solver.solve(m))
            self.assert_flashed(m)

    def test_a_part_holds_its_spare_variables_and_a_whole_model_does_not(self):
        m = flash()
        state = m.fs.flash.control_volume.properties_in[0]
        state.eq_total.deactivate()
        m.nothing = pyo.Objective(expr=0)
        with qrcuda.idaes.use():
            for whole in (m, m.fs):
                self.assertEqual(get_solver().solve(whole).report.status, "under_specified")
            for part in (m.fs.flash, state, state.parent_component()):
                self.assertIn("were held", get_solver().solve(part).solver.message)

    def test_a_unit_whose_specification_is_on_the_flowsheet(self):
        m = flash()
        unit = m.fs.flash
        unit.heat_duty.unfix()
        m.fs.design = pyo.Constraint(expr=unit.vap_outlet.flow_mol[0] == 0.6)
        unit.initialize(solver="qrcuda")
        pyo.assert_optimal_termination(get_solver("qrcuda").solve(m))
        self.assertGreater(unit.heat_duty[0].value, 0)

    def test_a_wrapper_is_passed_by_and_gets_only_optimisations(self):
        class Wrapper(MockIpopt):
            def solve(self, model, **keywords):
                return self.options, pyo.SolverFactory("ipopt")

        pyo.SolverFactory.register("ipopt-watertap")(Wrapper)
        self.addCleanup(pyo.SolverFactory.unregister, "ipopt-watertap")
        m = circle()
        with (
            mock.patch.dict(qrcuda.idaes._PACKAGES, {"ipopt-watertap": "idaes"}),
            qrcuda.idaes.use(),
        ):
            solver = pyo.SolverFactory("ipopt-watertap", options={"ignore_variable_scaling": True})
            self.assertTrue(solver.solve(m).report.converged)
            m.radius.unfix()
            m.unbounded = pyo.Objective(expr=-m.x)
            options, inner = solver.solve(m)
        self.assertEqual(options, {"ignore_variable_scaling": True})
        self.assertIsInstance(inner, MockIpopt)

    def test_a_component_that_is_absent_passes_the_floor_of_its_package_alone(self):
        m = flash()
        state = m.fs.flash.control_volume.properties_in[0]
        for block in (state, m.fs.flash):
            block.trace = pyo.Var(initialize=0.1, bounds=(1e-20, 1))
            block.absent = pyo.Constraint(expr=block.trace == 0)
        m.fs.flash.absent.deactivate()
        m.fs.flash.initialize(solver="qrcuda")
        self.assertIn("floor of 1e-20", get_solver("qrcuda").solve(m).solver.message)
        self.assertEqual(state.trace.value, 0)
        m.fs.flash.absent.activate()
        self.assertEqual(get_solver("qrcuda").solve(m).report.status, "infeasible")

    def test_a_flash_is_optimised_without_ipopt_unless_that_is_turned_off(self):
        m = flash()
        unit = m.fs.flash
        m.dual = pyo.Suffix(direction=pyo.Suffix.IMPORT)
        with qrcuda.idaes.use():
            unit.initialize()
            unit.heat_duty.unfix()
            m.purity = pyo.Constraint(expr=unit.vap_outlet.mole_frac_comp[0, "benzene"] >= 0.6)
            m.most = pyo.Objective(expr=unit.vap_outlet.flow_mol[0], sense=pyo.maximize)
            with qrcuda.idaes.use(optimize=False):
                self.assertIsInstance(get_solver().solve(m), tuple)
            pyo.assert_optimal_termination(get_solver().solve(m))
        self.assertAlmostEqual(pyo.value(m.purity.body), 0.6, 9)
        self.assertLess(m.dual[m.purity], 0)

    def test_an_optimisation_with_many_decisions_goes_on_to_ipopt(self):
        m = pyo.ConcreteModel()
        m.x = pyo.Var(range(30), initialize=1)
        m.least = pyo.Objective(expr=sum(x**2 for x in m.x.values()))
        with qrcuda.idaes.use(), self.assertLogs("idaes.qrcuda", "INFO") as log:
            self.assertIsInstance(get_solver().solve(m), tuple)
        self.assertIn("30 degrees of freedom", log.output[0])

    def test_what_is_not_confirmed_goes_on_to_ipopt_from_its_own_start(self):
        m = circle()
        m.unbounded = pyo.Objective(expr=-m.x)
        with qrcuda.idaes.use():
            solver = get_solver(solver_options={"mu_init": 0.1})
            self.assertTrue(solver.solve(m).report.converged)
            m.radius.unfix()
            with self.assertLogs("idaes.qrcuda", "INFO"):
                options, keywords = solver.solve(m, tee=False)
        self.assertEqual((options["mu_init"], options["max_iter"]), (0.1, 200))
        self.assertEqual(keywords, {"tee": False})
        self.assertAlmostEqual(m.x.value, 3)

    def test_it_is_undone(self):
        outer = qrcuda.idaes.use()
        with qrcuda.idaes.use():
            pass
        self.assertNotIsInstance(get_solver(), MockIpopt)
        outer.undo()
        self.assertIsInstance(get_solver("ipopt_v2"), MockIpopt)
