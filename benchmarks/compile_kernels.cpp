// Compiles a model's forms with NVRTC, in the groups of the CUDA back end. It needs no GPU.
#include <fmt/core.h>

#include "hosts/session/session.hpp"
#include "kernels/cuda/compile/compiler.hpp"
#include "kernels/cuda/compile/form_groups.hpp"
#include "kernels/cuda/compile/form_plan.hpp"
#include "solver/options.hpp"

namespace qrcuda::bench {
namespace {

void compile_forms(const System& system, int least_instances) {
  constexpr int capability = 90;
  const Stopwatch clock;
  std::vector<codegen::DeviceForm> forms;
  std::vector<Index> instances;
  const gpu::FormPlan plan(system, least_instances);
  for (const Index number : plan.compiled) {
    forms.emplace_back(plan.form(number));
    instances.push_back(plan.form(number).instance_count());  // None for a piece.
  }
  const auto groups = gpu::group_forms(forms);
  std::vector<gpu::Binary> binaries(groups.size());
  parallel_for(groups.size(), default_thread_count(), [&](size_t k) {
    binaries[k] = gpu::compile(gpu::group_source(forms, groups[k]), capability);
  });
  fmt::print("forms instances most alive registers spilled bytes\n");
  for (size_t k = 0; k < groups.size(); ++k) {
    Index rows = 0;
    int alive = 0;
    for (const size_t form : groups[k]) {
      rows += instances[form];
      alive = std::max(alive, forms[form].most_alive);
    }
    fmt::print("{:5} {:9} {:10} {:9} {:13}\n", groups[k].size(), rows, alive,
               binaries[k].registers(), binaries[k].spilled_bytes());
  }
  fmt::print("{} forms, for the model's {}, in {:.2f} s on {} threads\n", forms.size(),
             system.forms.size(), clock.seconds(), default_thread_count());
}

}  // namespace
}  // namespace qrcuda::bench

int main(int argc, char** argv) {
  try {
    if (argc < 2 || argc > 3) {
      throw qrcuda::InputError("usage: bench_compile_kernels MODEL [GPU_MIN_INSTANCES]");
    }
    qrcuda::Options options;
    if (argc == 3) qrcuda::set_option(options, "gpu_min_instances", argv[2]);
    qrcuda::bench::compile_forms(qrcuda::open_model(argv[1], "")->system(),
                                 options.gpu_min_instances);
    return 0;
  } catch (const std::exception& error) {
    fmt::print(stderr, "{}\n", error.what());
    return 1;
  }
}
