// Times one thread's residual pass over a whole model beside the same programs compiled by g++.
#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "benchmarks/compiled_forms.hpp"
#include "hosts/session/session.hpp"
#include "solver/measure/passes.hpp"

namespace qrcuda::bench {
namespace {

// Takes the turn with the median ratio, as a shared machine's speed drifts.
void compare(Model& model) {
  const Options options;
  const Monitor monitor;
  measure::Passes passes(model.system(), model.state(), options, monitor);
  const auto compiled = compile_forms(passes.batch);
  std::array<std::pair<double, double>, 7> turns;
  for (auto& turn : turns) {
    turn = {passes.on_cpu(1, 1, false).median, passes.on_host(*compiled, 1, false).median};
  }
  std::ranges::sort(turns, {}, [](auto turn) { return turn.first / turn.second; });
  const auto [tapes, loops] = turns[turns.size() / 2];
  fmt::print("{} rows of {} forms\n", passes.batch.size(), model.system().forms.size());
  fmt::print("CPU, one thread {:10.1f} us\n", 1e6 * tapes);
  fmt::print("g++ -O3, AVX2   {:10.1f} us   the CPU back end takes {:.2f} times as long\n",
             1e6 * loops, tapes / loops);
}

}  // namespace
}  // namespace qrcuda::bench

int main(int argc, char** argv) {
  try {
    if (argc != 2) throw qrcuda::InputError("usage: bench_residual_pass MODEL");
    const auto model = qrcuda::open_model(argv[1], "");
    qrcuda::bench::compare(*model);
    return 0;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
  }
}
