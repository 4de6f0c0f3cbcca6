// Prints the worst relative residual or bound violation of an .nl model, by the reference
// evaluator, at the values on standard input.
#include <fmt/core.h>

#include <iostream>

#include "core/support/error.hpp"
#include "readers/nl/reader.hpp"
#include "solver/verdict/verification.hpp"

namespace qrcuda::bench {
namespace {

double worst_error(const nl::Model& model) {
  const State& state = model.state;
  std::vector<double> values(state.value.size());
  double worst = 0;
  for (size_t v = 0; v < values.size(); ++v) {
    if (!(std::cin >> values[v])) return infinity;
    const double excess = std::max(state.lower[v] - values[v], values[v] - state.upper[v]);
    worst = std::max(worst, excess / std::max(std::fabs(values[v]), 1.0));
  }
  const Verifier verifier(model.system, state, values);
  return std::max(worst, verifier.check(included_equations(model.system, state), infinity).worst);
}

}  // namespace
}  // namespace qrcuda::bench

int main(int argc, char** argv) {
  try {
    if (argc != 2) throw qrcuda::InputError("usage: bench_check_point MODEL.nl < VALUES");
    fmt::print("{}\n", qrcuda::bench::worst_error(qrcuda::nl::read(argv[1])));
    return 0;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
  }
}
