// bench_ascend FILE MODEL "a; b; SOLVE" [SOLVER]: runs methods and solves in ASCEND itself.
// Through its C library, as its Python module takes minutes to open a large model.
#include <fmt/core.h>

#include <string>

#include "core/support/text.hpp"

// Last.
#include "benchmarks/ascend_library.hpp"

namespace {

// One simulation with one solver, whatever the model's SOLVER statements say.
class Host {
 public:
  Host(Instance* simulation, int solver) : root_(GetSimulationRoot(simulation)), solver_(solver) {
    slvreq_assign_hooks(
        simulation, [](const char*, void*) { return 0; },
        [](const char* name, value_t* value, void* self) {
          return static_cast<Host*>(self)->set_option(name, *value);
        },
        [](Instance*, void* self) { return static_cast<Host*>(self)->solve() ? 0 : 1; }, this);
  }

  bool run(const std::string& step) {
    if (step == "SOLVE") return solve();
    return Initialize(root_, CreateIdName(AddSymbol(step.c_str())), "model", stderr, WP_STOPONERR,
                      nullptr, nullptr) == Proc_all_ok;
  }

 private:
  slv_system_t system() {
    if (system_ != nullptr) return system_;
    system_ = system_build(root_);
    if (system_ == nullptr) throw std::runtime_error("ASCEND cannot build the system");
    slv_select_solver(system_, solver_);
    if (slv_parameter* limit = find_option("timelimit")) limit->info.i.value = limit->info.i.high;
    return system_;
  }

  slv_parameter* find_option(const char* name) {
    slv_parameters_t table;
    slv_get_parameters(system(), &table);
    const int number = slv_param_lookup(&table, name);
    return number < 0 ? nullptr : &table.parms[number];
  }

  int set_option(const char* name, const value_t& value) {
    slv_parameter* option = find_option(name);
    if (option == nullptr) return SLVREQ_INVALID_OPTION_NAME;
    if (option->type == int_parm && value.t == integer_value) {
      option->info.i.value = static_cast<int>(IntegerValue(value));
    } else if (option->type == real_parm && value.t == real_value) {
      option->info.r.value = RealValue(value);
    } else if (option->type == bool_parm && value.t == boolean_value) {
      option->info.b.value = BooleanValue(value);
    } else if (option->type == char_parm && value.t == symbol_value) {
      slv_set_char_parameter(&option->info.c.value, SCP(SymbolValue(value)));
    } else {
      return SLVREQ_WRONG_OPTION_VALUE_TYPE;
    }
    return 0;
  }

  bool solve() {
    reanalyze_solver_lists(system());
    slv_status_t status;
    const bool ran = slv_presolve(system_) == 0 && slv_solve(system_) == 0 &&
                     slv_get_status(system_, &status) == 0;
    return ran && status.converged != 0;
  }

  Instance* root_;
  int solver_;
  slv_system_t system_ = nullptr;
};

}  // namespace

int main(int argc, char** argv) try {
  if (argc < 4) throw std::runtime_error("usage: bench_ascend FILE MODEL STEPS [SOLVER]");
  start_ascend();
  const int solver = load_solver(argc > 4 ? argv[4] : "QRSlv");
  Host host(instantiate(argv[1], argv[2]), solver);
  for (const std::string_view phrase : qrcuda::split(argv[3], ';')) {
    const std::string step(qrcuda::trimmed(phrase));
    if (!host.run(step)) throw std::runtime_error(step + " failed");
  }
  fmt::print("Every step succeeded.\n");
} catch (const std::exception& error) {
  fmt::print(stderr, "bench_ascend: {}\n", error.what());
  return 1;
}
