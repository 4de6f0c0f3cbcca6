#include "solver/parametric/sweeper.hpp"
#include "tests/backend_checks.hpp"
#include "tests/hosts/sweep/checks.hpp"
#include "tests/kernels/cuda/device.hpp"
#include "tests/problems.hpp"

namespace qrcuda::test {

TEST_CASE("a sweep on the device agrees with single solves") {
  check_sweep_against_single_solves(on_gpu());
}

TEST_CASE("a sweep of a network, term by term on the device, agrees with the CPU's") {
  const Problem problem = networks(1);
  const std::vector<Index> supply{problem.system.variable_count - 1};
  std::vector<double> inputs(50);
  for (size_t k = 0; k < inputs.size(); ++k) inputs[k] = k == 40 ? 0.1 : 1 + 0.01 * double(k);
  const Swept found(problem, on_gpu(), supply, inputs);
  const Swept wanted(problem, {.backend = BackendChoice::Cpu}, supply, inputs);
  CHECK(found.solved_alone == 0);
  CHECK(found.statuses == std::vector(inputs.size(), Status::Converged));
  CHECK_THAT(found.outputs, Catch::Approx(wanted.outputs).epsilon(1e-10));
  CHECK_THAT(found.sensitivities, Catch::Approx(wanted.sensitivities).epsilon(1e-8).margin(1e-12));
}

TEST_CASE("rows on the device share factors") { check_sweep_with_shared_factors(on_gpu()); }

TEST_CASE("an idle flow keeps its rows on the device") { check_sweep_of_balanced_bridge(on_gpu()); }

TEST_CASE("valves open and shut on the device") { check_sweep_with_valves(on_gpu()); }

TEST_CASE("hard scenarios leave the device without spoiling their tile") {
  check_sweep_with_hard_scenarios(on_gpu());
}

namespace {

// atan(x1) = x0, in 8 tiles. From the base case, Newton needs many steps for x0 = 1.55.
std::pair<StandInCounts, scenarios::Work> work_of_sweep(double odd_input, bool has_inequality) {
  SystemBuilder builder(2);
  builder.add_equation((call(Op::Atan, x(1)) - x(0)).expression());
  if (has_inequality) builder.make_inequality(builder.add_equation(x(1).expression()), -1, 1e3);
  Problem problem(std::move(builder).finish(), {0.5, 0.5});
  problem.state.fixed[0] = 1;
  std::vector<double> inputs(256, 0.5001);
  inputs[100] = odd_input;
  std::vector<Status> statuses(inputs.size());
  std::vector<Route> routes(inputs.size());
  std::vector<double> outputs(inputs.size());
  Solver solver(problem.system, problem);
  parametric::Sweeper sweeper(problem.system, problem, solver,
                              {problem.state, on_gpu(), {}, {0}, {1}, false, 0, 512});
  const StandInCounts counts = counts_of([&] {
    sweeper.solve({inputs, statuses, outputs, {}, routes});
  });
  CHECK(outputs[100] == Approx(std::tan(odd_input)));
  CHECK(sweeper.solved_alone() == 0);
  return {counts, sweeper.work()};
}

// That of one stream, for scenarios that each need so many slots.
void with_engine(int slots, const gpu::Settings& settings,
                 FunctionRef<void(scenarios::Engine&)> action) {
  const Problem problem({x(0) * x(0) - 2}, {1});
  const WholeBatch whole(problem);
  scenarios::Plan plan(whole.batch, whole.box);
  plan.elimination.factor = plan.elimination.solve = {{{}}, {}, {0, 1}};
  plan.elimination.slot_count = slots;
  const auto device = gpu::load_module().open(problem.system, settings, false);
  action(*device->make_scenario_engine(plan, 1 << 20));
}

int capacity_for(int slots, const gpu::Settings& settings) {
  int capacity = 0;
  with_engine(slots, settings, [&](scenarios::Engine& engine) { capacity = engine.capacity; });
  return capacity;
}

}  // namespace

TEST_CASE("a sweep has as many tiles as the registers leave room for", "[stand-in]") {
  const StandInSetting card("STAND_IN_CARD", "h100");
  gpu::Settings settings = on_gpu().gpu_settings();
  CHECK(settings.tiling.streams * capacity_for(20, settings) == 528 * 32);
  settings.tiling = {.warps = 16, .streams = 1, .waves = 3};
  CHECK(capacity_for(20, settings) == 3 * 264 * 32);
}

TEST_CASE("ranks that share a card share its memory", "[stand-in]") {
  constexpr int slots = 1 << 17, ranks = 5;
  gpu::Settings settings = on_gpu().gpu_settings();
  settings.local_ranks = ranks;
  size_t bytes = 0;
  for (settings.local_rank = 0; settings.local_rank < ranks; ++settings.local_rank)
    bytes += sizeof(double) * slots * settings.tiling.streams * capacity_for(slots, settings);
  CHECK(bytes <= gpu::load_module().test_devices().front().memory_bytes);
}

TEST_CASE("any tiling gives a sweep the same rows") {
  Options options = on_gpu();
  options.gpu_warps = options.gpu_streams = 3;
  check_sweep_with_hard_scenarios(options);
}

TEST_CASE("a slow scenario keeps only its own tile at work", "[stand-in]") {
  const std::int64_t easy = work_of_sweep(0.5001, false).second.residual_passes;
  // Its many further passes would each count for hundreds of rows.
  CHECK(work_of_sweep(1.55, false).second.residual_passes < 2 * easy);
  with_engine(20, on_gpu().gpu_settings(), [](scenarios::Engine& engine) {
    const std::vector<double> ones(8, 1);
    engine.begin(8 * engine.width, std::vector{scenarios::Predictor{ones.data()}});
    const long all = counts_of([&] { engine.evaluate(scenarios::Residuals); }).thread_blocks;
    engine.choose([](int scenario) { return scenario == 100; });
    CHECK(8 * counts_of([&] { engine.evaluate(scenarios::Residuals); }).thread_blocks == all);
  });
}

TEST_CASE("inequalities cost a sweep no further download", "[stand-in]") {
  CHECK(work_of_sweep(0.5001, true).first.downloads ==
        work_of_sweep(0.5001, false).first.downloads);
}

}  // namespace qrcuda::test
