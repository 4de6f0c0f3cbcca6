#include <numeric>

#include "kernels/cpu/backend.hpp"
#include "kernels/terms/split_forms.hpp"
#include "tests/backend_checks.hpp"
#include "tests/catch.hpp"
#include "tests/problems.hpp"

namespace qrcuda::test {

TEST_CASE("CPU tiles match the reference for every operator") {
  const Problem problem = every_operator(GENERATE(1, 67));
  cpu::CpuBackend backend(problem.system, 1);
  check_linearization(backend, WholeBatch(problem));
}

TEST_CASE("the CPU's searches match the reference") {
  const Problem problem = search_problem();
  cpu::CpuBackend backend(problem.system, 1);
  check_searches(backend, WholeBatch(problem));
}

TEST_CASE("threads change no number") {
  const Problem problem = mesh(130);
  cpu::CpuBackend backend(problem.system, 3);
  check_linearization(backend, WholeBatch(problem));
}

TEST_CASE("a network's balances, taken term by term, match the reference") {
  const Problem problem = networks(GENERATE(1, 2, 3));
  const WholeBatch whole(problem);
  std::vector<Index> forms(problem.system.forms.size());
  std::iota(forms.begin(), forms.end(), 0);
  std::erase_if(forms, [&](Index form) { return !terms::has_sum(problem.system.forms[form]); });
  const auto split = terms::split_forms(problem.system, forms);
  REQUIRE(split != nullptr);
  CHECK(forms.size() > 300);
  CHECK(split->pieces.forms.size() < 30);
  cpu::CpuBackend backend(problem.system, 2);
  check_linearization(backend, whole);
}

TEST_CASE("steps stay within bounds") {
  CHECK(bounded_step(1, 0.5, 0, 2) == 1.5);
  CHECK(bounded_step(1, -1 - 1e-9, 0, 2) == 0);
  CHECK(bounded_step(1, -5, 0, 2) == Approx(0.01));
  CHECK(bounded_step(1, infinity, 0, 2) == Approx(1.99));
  CHECK(bounded_step(2, 1, 0, 2) == 2);
}

TEST_CASE("an undefined candidate never passes") {
  CHECK_FALSE(is_better({0, not_a_number}, {-1, 0}, {infinity, 0}, false));
  CHECK(is_better({3, 0.5}, {-1, 0}, {1, 0.1}, false));
  CHECK_FALSE(is_better({3, 0.5}, {2, 0.6}, {1, 0.1}, false));
  CHECK(is_better({3, 0.5}, {2, 0.6}, {1, 0.1}, true));
}

TEST_CASE("products on the CPU are rounded, whatever its instruction set") {
  const Problem problem = equal_products();
  cpu::CpuBackend backend(problem.system, 1);
  check_equal_products(backend, WholeBatch(problem));
}

}  // namespace qrcuda::test
