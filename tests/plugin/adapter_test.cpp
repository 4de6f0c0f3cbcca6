#include <algorithm>
#include <memory>
#include <span>

#include "tests/catch.hpp"

// Last.
#include "benchmarks/ascend_library.hpp"

namespace {

using HostSystem = std::unique_ptr<std::remove_pointer_t<slv_system_t>, decltype(&system_destroy)>;

HostSystem presolved(const char* model) {
  static const int solver = (start_ascend(), load_solver("QRCUDA"));
  HostSystem system(system_build(GetSimulationRoot(instantiate("adapter.a4c", model))),
                    system_destroy);
  slv_select_solver(system.get(), solver);
  slv_presolve(system.get());
  return system;
}

slv_status_t status_of(const HostSystem& system) {
  slv_status_t status;
  slv_get_status(system.get(), &status);
  return status;
}

}  // namespace

TEST_CASE("presolve tells ASCEND that a model is not square") {
  const slv_status_t few = status_of(presolved("too_few"));
  CHECK((few.under_defined != 0 && few.over_defined == 0));
  const slv_status_t many = status_of(presolved("too_many"));
  CHECK((many.under_defined == 0 && many.over_defined != 0));
}

TEST_CASE("a host that stops iterating has the values so far, and can close the system") {
  const HostSystem system = presolved("hopeless");
  slv_iterate(system.get());
  REQUIRE(status_of(system).ready_to_solve != 0);
  const std::span variables(slv_get_solvers_var_list(system.get()),
                            size_t(slv_get_num_solvers_vars(system.get())));
  CHECK(std::ranges::count(variables, 5.0, var_value) == 1);
}
