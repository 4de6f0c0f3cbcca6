// The Newton step with its linear algebra on the device.
#include "kernels/cuda/cost_model.hpp"
#include "kernels/host_stepper.hpp"
#include "kernels/reference/backend.hpp"
#include "tests/backend_checks.hpp"
#include "tests/kernels/cuda/device.hpp"

namespace qrcuda::test {
namespace {

bool has_cudss() {
  try {
    return QRCUDA_HAS_CUDSS != 0 &&
           module_symbol("libqrcuda_cudss.so", "qrcuda_new_cudss") != nullptr;
  } catch (const std::runtime_error&) {
    return false;
  }
}

Options solving_by(DeviceLinear method) {
  Options options = on_gpu();
  options.gpu_linear = method;
  options.gpu_min_block = 2;
  return options;
}

Planted mixed_blocks() { return planted_root({1, 2, 300, 7, 1, 60, 1}, 1); }

}  // namespace

TEST_CASE("directions found on the device are those of the reference") {
  const auto method = GENERATE(DeviceLinear::Host, DeviceLinear::Cudss);
  const Problem problem = mixed_blocks().problem;
  const Incidence incidence = find_incidence(problem.system, problem.state);
  const Options options;
  const Monitor monitor;
  const Workspace work(problem.system, problem.state, incidence, options, monitor);
  const Batch batch = BatchPacker(problem.system).pack(incidence.rows, incidence.unknowns);
  const Box box = work.box_of(batch);
  const auto device = open(problem, gpu::Launch::Fused, 32);
  const auto reference = reference::make_backend();
  const auto ours = device->make_stepper(batch, box, {.device_linear = method});
  const auto theirs = std::make_unique<HostStepper>(batch, box, *reference, Stepping{});
  Direction found[2];
  for (int k = 0; k < 2; ++k) {
    Stepper& stepper = k == 0 ? *ours : *theirs;
    StepChoice choice{};
    stepper.start(work.point_of(batch));
    stepper.find_directions({1}, {&found[k], 1});
    stepper.try_steps({1}, {}, std::vector<StepGoal>{{infinity, 0}}, {&choice, 1});
  }
  CHECK(found[0].fit.norm == Approx(found[1].fit.norm).epsilon(1e-11));
  CHECK(found[0].fit.errors.residual == Approx(found[1].fit.errors.residual).epsilon(1e-11));
  CHECK(found[0].fit.errors.correction == Approx(found[1].fit.errors.correction).epsilon(1e-9));
  CHECK(found[0].fit.errors.unsettled == Approx(found[1].fit.errors.unsettled).epsilon(1e-9));
  const std::span<const double> moved = ours->point();
  for (Index j = 0; j < batch.size() && batch.assigned[j] == 0; ++j)
    REQUIRE(moved[j] == Approx(theirs->point()[j]).margin(1e-9));
  const bool is_on_host =
      method == DeviceLinear::Host || (method == DeviceLinear::Cudss && !has_cudss());
  CHECK(ours->effort().factorizations.contains("KLU") == is_on_host);
}

TEST_CASE("each method on the device finds planted roots") {
  const auto [method, name] =
      GENERATE(table<DeviceLinear, std::string>({{DeviceLinear::BatchedQr, "cuBLAS QR"},

                                                 {DeviceLinear::Cudss, "cuDSS"}}));
  Planted planted = mixed_blocks();
  const Report report = solve(planted.problem, solving_by(method));
  require_root(report, planted.problem, planted.root, 1e-8);
  INFO(said(report));
  // A bundle may have the module without NVIDIA's library; gpu-check says so.
  const bool lacks_cudss = method == DeviceLinear::Cudss && !has_cudss();
  CHECK(report.factorizations.contains(lacks_cudss ? "KLU" : name));
  CHECK(report.notes.empty() == !lacks_cudss);
}

TEST_CASE("a singular member of a batch goes to the host alone") {
  std::vector<Term> rows;
  for (Index v = 0; v < 80; v += 2) {
    const double slope = v == 10 ? 1 : 2;
    rows.insert(rows.end(), {x(v) + x(v + 1) - 3, x(v) + slope * x(v + 1) - (1 + 2 * slope)});
  }
  Problem problem(rows, std::vector<double>(rows.size(), 0.5));
  const Report report = solve(problem, solving_by(DeviceLinear::BatchedQr));
  require_root(report, problem, {1, 2, 1, 2});
  CHECK(report.factorizations.at("cuBLAS QR") >= 39);
  CHECK(report.factorizations.at("SPQR") <= 3);
  CHECK_THAT(said(report), mentions("may not be unique"));
}

TEST_CASE("a singular Jacobian gets the status and notes of the CPU") {
  const auto method = has_cudss() ? DeviceLinear::Cudss : DeviceLinear::Host;
  const double leak = GENERATE(0, 0.5);
  // Heat flows round a ring, on which no temperature is given. With a leak there is no solution.
  constexpr Index size = 40;
  std::vector<Term> rows;
  for (Index k = 0; k < size; ++k) {
    const double source = (k % 2 == 0 ? 1 : -1) + (k == 0 ? leak : 0);
    rows.push_back(2 * x(k) - x((k + 1) % size) - x((k + size - 1) % size) - source);
  }
  Problem ours(rows, std::vector<double>(size, 1));
  Problem theirs = ours;
  Options options = solving_by(method);
  options.effort = 0;
  const Report found = solve(ours, options);
  options.backend = BackendChoice::Cpu;
  const Report wanted = solve(theirs, options);
  CHECK(found.gpu_blocks.blocks == 1);
  CHECK((wanted.status == Status::Converged) == (leak == 0));
  CHECK(found.status == wanted.status);
  CHECK(found.notes == wanted.notes);
}

#if QRCUDA_HAS_CUDSS
TEST_CASE("whatever goes wrong in cuDSS, the answer is the same and the user is told",
          "[stand-in]") {
  const auto [what, words] = GENERATE(table<const char*, std::string>(
      {{"factors", "cuDSS lacks the memory"},
       {"accuracy", "badly solved"},
       {"cudss info", "badly solved"},
       {"cudss version", "cuDSS 0.3 was found, but this build is for"},
       {"cudss", "cuDSS cannot factor"}}));
  const Fault fault(what);
  Planted planted = mixed_blocks();
  const Report report = solve(planted.problem, solving_by(DeviceLinear::Cudss));
  require_root(report, planted.problem, planted.root, 1e-8);
  CHECK_THAT(said(report), mentions(words));
}

TEST_CASE("cuDSS analyses again when its matching has gone stale", "[stand-in]") {
  const Fault fault("stale matching");
  Planted planted = mixed_blocks();
  const Report report = solve(planted.problem, solving_by(DeviceLinear::Cudss));
  require_root(report, planted.problem, planted.root, 1e-8);
  CHECK(report.notes.empty());
  CHECK_FALSE(report.factorizations.contains("KLU"));
}
#endif

TEST_CASE("the cost model buys an analysis only where it pays") {
  const auto choice = [](gpu::BlockCosts block) { return gpu::choose_linear(block, {}, true); };
  CHECK(choice({8, 3}) == DeviceLinear::Host);
  CHECK(choice({8, 3000}) == DeviceLinear::BatchedQr);
  CHECK(choice({4300, 1, 10, 3e-4}) == DeviceLinear::Host);
  CHECK(choice({21'500, 1, 0.01, 2e-3}) == DeviceLinear::Host);
  CHECK(choice({21'500, 1, 0.3, 2e-3}) == DeviceLinear::Cudss);
  CHECK(choice({90'000, 1}) == DeviceLinear::Cudss);
  CHECK(gpu::choose_linear({90'000, 1}, {}, false) == DeviceLinear::Host);
}

}  // namespace qrcuda::test
