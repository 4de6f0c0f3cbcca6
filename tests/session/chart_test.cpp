#include "session/chart.hpp"

#include "tests/catch.hpp"

namespace qrcuda::test {

TEST_CASE("a logarithmic axis has several labels, however short or long it is") {
  const auto picture = [](double low, double high) {
    return chart::to_svg({.y = {.is_logarithmic = true}, .series = {{"", {{0, low}, {1, high}}}}});
  };
  for (const char* label : {">2e-05<", ">5e-05<", ">0.0001<", ">0.0005<"}) {
    CHECK_THAT(picture(2e-5, 5e-4), mentions(label));
  }
  CHECK_THAT(picture(1e-15, 1), mentions(">1e-06<"));
  CHECK_THAT(picture(1e-15, 1), !mentions(">2e-06<"));
}

}  // namespace qrcuda::test
