#include "hosts/chart/chart.hpp"

#include <cmath>
#include <numbers>

#include "hosts/chart/contours.hpp"
#include "tests/catch.hpp"

namespace qrcuda::test {

TEST_CASE("a logarithmic axis has several labels, however short or long it is") {
  const auto picture = [](double low, double high) {
    return chart::to_svg(
        {chart::Chart{.y = {.is_logarithmic = true}, .series = {{"", {{0, low}, {1, high}}}}}});
  };
  for (const char* label : {">2e-05<", ">5e-05<", ">0.0001<", ">0.0005<"}) {
    CHECK_THAT(picture(2e-5, 5e-4), mentions(label));
  }
  CHECK_THAT(picture(1e-15, 1), mentions(">1e-06<"));
  CHECK_THAT(picture(1e-15, 1), !mentions(">2e-06<"));
}

TEST_CASE("a point without a value is not drawn") {
  const auto dots = [](std::vector<chart::Point> points) {
    const std::string text = chart::to_svg({chart::Chart{.series = {{"", std::move(points)}}}});
    int count = 0;
    for (size_t at = 0; (at = text.find("<circle", at)) != std::string::npos; ++at) ++count;
    return count;
  };
  CHECK(dots({{0, 1}, {1, 2}, {2, 3}}) == 3);
  CHECK(dots({{0, 1}, {1, std::nan("")}, {2, 3}}) == 2);
}

TEST_CASE("the band between two heights of a cone is a ring, less any hole") {
  chart::Surface cone;
  for (int k = -30; k <= 30; ++k) cone.x.push_back(k / 10.0);
  cone.y = cone.x;
  for (const double y : cone.y) {
    for (const double x : cone.x) cone.heights.push_back(std::hypot(x, y));
  }
  const auto area_of_band = [&] {
    double area = 0;
    for (const std::vector<chart::Point>& corners : chart::band_of(cone, 1, 2)) {
      double twice = 0;
      for (size_t k = 0; k < corners.size(); ++k) {
        const chart::Point from = corners[k], to = corners[(k + 1) % corners.size()];
        twice += from.x * to.y - to.x * from.y;
      }
      area += std::fabs(twice) / 2;
    }
    return area;
  };
  const double whole = area_of_band();
  CHECK(whole == Approx(3 * std::numbers::pi).epsilon(1e-3));
  cone.heights[30 * 61 + 45] = std::nan("");
  CHECK(whole - area_of_band() == Approx(0.03).margin(0.011));
}

}  // namespace qrcuda::test
