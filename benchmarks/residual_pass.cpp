// Times one residual pass over a whole model: on one CPU thread, as code compiled by g++, and on
// the GPU if there is one. Every result is first compared with the reference evaluator.
#include <algorithm>

#include <fmt/core.h>

#include "benchmarks/compiled_forms.hpp"
#include "kernels/reference/backend.hpp"
#include "session/session.hpp"
#include "solver/workspace.hpp"

namespace qrcuda::bench {
namespace {

class Comparison {
 public:
  explicit Comparison(Model& model) {
    const Incidence incidence = find_incidence(model.system(), model.state());
    if (incidence.row_count() != incidence.unknown_count()) {
      throw InputError("the model must be square");
    }
    const Schedule one_block{incidence.rows, incidence.unknowns, {0, incidence.row_count()}};
    batch_ = BatchPacker(model.system(), one_block).pack(std::vector<Index>{0});
    const Options options;
    const Monitor monitor;
    const Workspace work(model.system(), model.state(), incidence, options, monitor);
    box_ = work.box_of(batch_);
    point_ = work.point_of(batch_);
    reference_ = reference::make_backend()->make_evaluator(batch_, box_, 1);
    reference_->set_point(point_);
    wanted_ = reference_->linearize(all_);
  }

  void run() {
    fmt::print("{} rows of {} forms\n", batch_.size(), batch_.system->forms.size());
    cpu::CpuBackend cpu(*batch_.system, 1);
    const auto [tape, compiled] = time_in_turns(*cpu.make_kernels(batch_), *compile_forms(batch_));
    fmt::print("CPU, one thread {:10.1f} us\n", 1e6 * tape);
    fmt::print("g++ -O3, AVX2   {:10.1f} us   the CPU back end takes {:.2f} times as long\n",
               1e6 * compiled, tape / compiled);
    try {
      gpu::load_module().devices();
    } catch (const gpu::Error& error) {
      return fmt::print("GPU skipped: {}\n", error.what());
    }
    time_gpu("fused", gpu::Launch::Fused, tape);
    time_gpu("graph", gpu::Launch::Graph, tape);
    time_gpu("streams", gpu::Launch::Streams, tape);
  }

 private:
  void check(std::span<const double> residual) const {
    for (Index row = 0; row < batch_.size(); ++row) {
      if (std::fabs(residual[row] - wanted_.residual[row]) <= 1e-11 * wanted_.size[row]) continue;
      throw std::runtime_error(
          fmt::format("row {} is {}, not {}", row, residual[row], wanted_.residual[row]));
    }
  }

  double time(RowKernels& kernels) {
    std::vector<double> residual(batch_.size(), not_a_number);
    const double seconds = median_seconds([&] { kernels.evaluate(point_, all_, {residual}); });
    check(residual);
    return seconds;
  }

  // The turn with the median ratio, as a shared machine's speed drifts.
  std::pair<double, double> time_in_turns(RowKernels& first, RowKernels& second) {
    std::array<std::pair<double, double>, 7> turns;
    for (auto& turn : turns) turn = {time(first), time(second)};
    std::ranges::sort(turns, {}, [](auto turn) { return turn.first / turn.second; });
    return turns[turns.size() / 2];
  }

  void time_gpu(std::string_view name, gpu::Launch launch, double cpu_seconds) {
    const gpu::Settings settings{0, launch, 1, default_thread_count(), gpu::default_cache_folder()};
    const auto backend = gpu::load_module().open(*batch_.system, settings, false);
    const auto evaluator = backend->make_evaluator(batch_, box_, 1);
    evaluator->set_point(point_);
    check(evaluator->linearize(all_).residual);
    const double seconds = backend->time_residuals(batch_, point_, 1);
    fmt::print("GPU, {:<11}{:10.1f} us   {:.1f} times one CPU thread, on {}\n", name, 1e6 * seconds,
               cpu_seconds / seconds, backend->startup().device_name);
  }

  const Flags all_{1};
  Batch batch_;
  Box box_;
  std::vector<double> point_;
  std::unique_ptr<Evaluator> reference_;
  Linearization wanted_;
};

}  // namespace
}  // namespace qrcuda::bench

int main(int argc, char** argv) {
  try {
    if (argc != 2) throw qrcuda::InputError("usage: bench_residual_pass MODEL");
    const auto model = qrcuda::open_model(argv[1], "");
    qrcuda::bench::Comparison(*model).run();
    return 0;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
  }
}
