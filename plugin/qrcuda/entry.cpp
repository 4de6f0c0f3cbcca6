// The QRCUDA plugin.
#include "plugin/qrcuda/engine.hpp"
#include "solver/measure/benchmarks.hpp"

namespace qrcuda::plugin {
namespace {

int32_t measure(qrcuda_solver* solver, const qrcuda_request* request, const char* benchmark,
                const char** json, qrcuda_message* why) {
  return guarded(why, [&] {
    if (solver == nullptr || json == nullptr) refuse_argument("the solver or result", "is null");
    const Request copy(request, solver->system);
    solver->json = qrcuda::measure::run(text_of(benchmark), solver->system, copy.state,
                                        copy.options, copy.monitor);
    *json = solver->json.c_str();
  });
}

qrcuda_plugin full_table() {
  qrcuda_plugin table = make_table();
  table.measure = measure;
  add_sweeps(table);
  add_studies(table);
  return table;
}

}  // namespace

const Definition& definition() {
  static const Definition qrcuda{
      "QRCUDA",
      "Newton's method block by block, with generated CPU and CUDA kernels",
      {option_table().begin(), option_table().end()},
      test_hardware,
      [](const System& system, const Names& names) -> std::unique_ptr<Engine> {
        return std::make_unique<SolverEngine>(system, names);
      }};
  return qrcuda;
}

}  // namespace qrcuda::plugin

const qrcuda_plugin* qrcuda_plugin_entry() {
  static const qrcuda_plugin table = qrcuda::plugin::full_table();
  return &table;
}
