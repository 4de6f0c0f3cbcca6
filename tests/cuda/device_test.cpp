#include <thread>

#include "tests/backend_checks.hpp"
#include "tests/cuda/device.hpp"

namespace qrcuda::test {

using gpu::Launch;

TEST_CASE("generated kernels match the reference for every operator") {
  const Problem problem = every_operator(131);
  check_linearization(*open(problem, Launch::Fused, 1), WholeBatch(problem));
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
  std::filesystem::resize_file(*std::filesystem::directory_iterator(cache.path()), 200);
  CHECK(compiled() == 1);
  CHECK(compiled() == 0);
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
