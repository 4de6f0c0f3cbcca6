#include "tests/cuda/device.hpp"
#include "tests/sweep/checks.hpp"

namespace qrcuda::test {

TEST_CASE("a sweep on the device agrees with single solves") {
  check_sweep_against_single_solves(on_gpu());
}

TEST_CASE("hard scenarios leave the device without spoiling their tile") {
  check_sweep_with_hard_scenarios(on_gpu());
}

}  // namespace qrcuda::test
