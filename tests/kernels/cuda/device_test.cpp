#include <thread>

#include "kernels/cpu/backend.hpp"
#include "tests/backend_checks.hpp"
#include "tests/hosts/sweep/checks.hpp"
#include "tests/kernels/cuda/device.hpp"

namespace qrcuda::test {

using gpu::Launch;

TEST_CASE("generated kernels match the reference for every operator") {
  const Problem problem = every_operator(131);
  check_linearization(*open(problem, Launch::Fused, 1), WholeBatch(problem));
}

TEST_CASE("products on the device are rounded, as on the CPU") {
  const Problem problem = equal_products();
  check_equal_products(*open(problem, Launch::Fused, 1), WholeBatch(problem));
}

TEST_CASE("searches on the device match the reference, however they are launched") {
  const Launch launch = GENERATE(Launch::Fused, Launch::Graph, Launch::Streams, Launch::Serial);
  // With all forms on the device, with the rare one on the CPU, and with all that can be there.
  const Index least = GENERATE(1, 32, 1'000'000);
  const Problem problem = search_problem();
  const auto backend = open(problem, launch, least);
  check_linearization(*backend, WholeBatch(problem));
  check_searches(*backend, WholeBatch(problem));
}

TEST_CASE("a network's balances and long sums run on the device in a few kernels") {
  const Problem problem = networks(1);
  const auto backend = open(problem, GENERATE(Launch::Fused, Launch::Streams, Launch::Serial), 32);
  CHECK(backend->startup().units_compiled + backend->startup().units_from_cache < 30);
  for (const Row& row : problem.system.rows) REQUIRE(backend->runs_on_device(row.form));
  const WholeBatch whole(problem);
  check_linearization(*backend, whole);

  // Several candidates at once, which need more room than one Jacobian.
  cpu::CpuBackend cpu(problem.system, 1);
  const std::vector<double> direction(whole.batch.size(), 0.2), weights(direction.size(), 1);
  const Flags all(whole.batch.block_count(), 1);
  const std::vector<StepGoal> goals(all.size(), {infinity, 0});
  const auto search = [&](Backend& on) {
    const auto evaluator = on.make_evaluator(whole.batch, whole.box, 8);
    std::vector<StepChoice> choices(all.size());
    evaluator->set_point(whole.point);
    evaluator->linearize(all);
    evaluator->set_direction(direction, weights);
    evaluator->try_steps(all, {0, 8, true}, goals, choices);
    const std::span<const double> jacobian = evaluator->linearize(all).jacobian;
    return std::pair(choices.back().norm, std::vector(jacobian.begin(), jacobian.end()));
  };
  const auto found = search(*backend), wanted = search(cpu);
  CHECK(found.first == Approx(wanted.first).epsilon(1e-10));
  CHECK_THAT(found.second, Catch::Approx(wanted.second).epsilon(1e-10).margin(1e-12));
}

TEST_CASE("the GPU finds planted roots, to the same bits every time") {
  const Planted planted = planted_root({1, 2, 1500, 7, 1, 60, 1}, GENERATE(1, 2));
  Problem first = planted.problem;
  Problem second = planted.problem;
  Options options = on_gpu();
  options.gpu_linear = DeviceLinear::Host;  // Left open, it goes by the clock.
  const Report report = solve(first, options);
  require_root(report, first, planted.root, 1e-8);
  CHECK(report.uses_cuda);
  CHECK(report.gpu_blocks.equations == 1560);
  CHECK(report.cpu_blocks.equations == 9);
  solve(second, options);
  CHECK(first.state.value == second.state.value);
}

TEST_CASE("a crowd of small blocks goes to the GPU as one batch") {
  std::vector<Term> rows;
  for (Index v = 0; v < 4200; v += 2) {
    rows.insert(rows.end(), {x(v) * x(v + 1) - 6, x(v + 1) - x(v) - 1});
  }
  Problem problem(rows, std::vector<double>(rows.size(), 1.5));
  Options options = on_gpu();
  options.candidates = 1;
  options.gpu_candidates = Rounds::Fixed;
  options.gpu_linear = DeviceLinear::Host;
  const Report report = solve(problem, options);
  require_root(report, problem, {2, 3, 2, 3});
  CHECK(report.gpu_blocks.blocks == 2100);
}

TEST_CASE("auto starts on the CPU, and moves a running block once the GPU is ready") {
  Options options = on_gpu();
  options.backend = BackendChoice::Auto;
  options.gpu_min_block = 2;
  Problem quick = mesh(12);
  CHECK_FALSE(solve(quick, options).uses_cuda);

  // Without a root, and with steps that never end: it runs until it is stopped.
  Problem endless({exp(x(0)) + 0 * x(1), x(1) - x(0)}, {700, 700});
  options.gpu_start_after = 0;
  options.max_iterations = 600;
  options.effort = 0;  // Or it would never end if the GPU failed to start.
  std::atomic<bool> stop = false;
  const Monitor slowly{[&] { return stop.load(); },
                       [&](const Progress& progress) {
                         std::this_thread::sleep_for(std::chrono::milliseconds(50));
                         stop = progress.on_gpu;
                       }};
  const Report report = solve(endless, options, slowly);
  CHECK(report.status == Status::Interrupted);
  CHECK(report.gpu_blocks.blocks == 1);
  CHECK(endless.state.value[0] == Approx(700 - report.iterations));
}

TEST_CASE("the cache is used, and rebuilt when it is damaged") {
  const ScratchFolder cache;
  const Problem problem = mesh(6);
  const auto compiled = [&] {
    const auto backend = open(problem, Launch::Fused, 1, cache.path());
    check_linearization(*backend, WholeBatch(problem));
    return backend->startup().units_compiled;
  };
  CHECK(compiled() == 2);
  CHECK(compiled() == 0);
  // Neither the binaries nor the entries that lead from a form to its binary are trusted.
  for (const bool binaries : {true, false}) {
    for (const auto& file : std::filesystem::directory_iterator(cache.path())) {
      if ((file.file_size() > 1000) == binaries) std::filesystem::resize_file(file, 90);
    }
    CHECK(compiled() == (binaries ? 2 : 0));
    CHECK(compiled() == 0);
  }
}

TEST_CASE("editing one equation compiles one group, with that form alone") {
  const ScratchFolder cache;
  const auto open_with = [&](const Term& last) {
    const Problem problem({x(0) * x(0) - 2, exp(x(1)) - x(1) - 2, last}, {1, 1, 1});
    const auto backend = open(problem, Launch::Fused, 1, cache.path());
    check_linearization(*backend, WholeBatch(problem));
    return std::pair(backend->startup().units_compiled, backend->startup().units_from_cache);
  };
  CHECK(open_with(log(x(2)) - 1) == std::pair(2, 0));  // With the search's kernels.
  CHECK(open_with(log(x(2)) - x(2) / 4) == std::pair(1, 2));
  CHECK(open_with(log(x(2)) - 1) == std::pair(0, 2));
}

TEST_CASE("the host's thread keeps its own context") {
  gpu::load_module();
  const auto current = [] {
    void* context = nullptr;
    REQUIRE(driver_function<int(void**)>("cuCtxGetCurrent")(&context) == 0);
    return context;
  };
  REQUIRE_FALSE(gpu::load_module().test_devices().empty());
  CHECK(current() == nullptr);
  {
    const Problem problem = mesh(6);
    const WholeBatch whole(problem);
    const auto backend = open(problem, Launch::Fused, 1);
    check_linearization(*backend, whole);
    CHECK(current() == nullptr);
    const auto stepper = backend->make_stepper(whole.batch, whole.box, {});
    Direction direction;
    stepper->start(whole.point);
    stepper->find_directions({1}, {&direction, 1});
    CHECK(current() == nullptr);
  }
  CHECK(current() == nullptr);
}

TEST_CASE("a context of the host's own is current again after a solve and a sweep", "[stand-in]") {
  int own = 0;
  void* found = nullptr;
  driver_function<int(void*)>("cuCtxPushCurrent_v2")(&own);
  Problem problem = mesh(6);
  CHECK(solve(problem, on_gpu()).gpu_blocks.blocks == 1);
  check_sweep_with_hard_scenarios(on_gpu());
  driver_function<int(void**)>("cuCtxPopCurrent_v2")(&found);
  CHECK(found == &own);
}

TEST_CASE("a driver that is older than NVRTC is refused with advice", "[stand-in]") {
  const Fault fault("old driver");
  Problem problem = mesh(2);
  CHECK_THROWS_WITH(solve(problem, on_gpu()), mentions("install a driver for CUDA"));
  CHECK_THAT(gpu::load_module().test_devices()[0].fault, mentions("install a driver for CUDA"));
}

TEST_CASE("a cache that cannot be written is a warning") {
  const ScratchFolder folder;
  const Problem problem = mesh(2);
  const auto backend = open(problem, Launch::Fused, 32, folder.write("file", "") / "cache");
  REQUIRE(backend->startup().warnings.size() == 1);
  CHECK_THAT(backend->startup().warnings[0], mentions("not cached"));
}

TEST_CASE("after a CUDA error the CPU takes over, and says so", "[stand-in]") {
  const Fault fault(GENERATE("allocation", "search"));
  Planted planted = planted_root({1, 2, 1500, 7, 1, 60, 1}, 1);
  const Report report = solve(planted.problem, on_gpu());
  require_root(report, planted.problem, planted.root, 1e-8);
  CHECK_THAT(said(report), mentions("The GPU failed, so the CPU took over"));
}

TEST_CASE("without a device, backend=cuda is an error", "[stand-in]") {
  const Fault fault("start");
  Problem problem = mesh(2);
  CHECK_THROWS_AS(solve(problem, on_gpu()), gpu::Error);
}

}  // namespace qrcuda::test
