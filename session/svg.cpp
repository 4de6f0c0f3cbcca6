#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "session/chart.hpp"
#include "support/text.hpp"

namespace qrcuda::chart {
namespace {

std::string escaped(const std::string& words) {
  std::string text;
  for (const char letter : as_utf8(words)) {
    const bool is_control = letter >= 0 && letter < ' ';
    if (letter == '&' || letter == '<' || letter == '>') {
      text += fmt::format("&#{};", int(letter));
    } else {
      text += is_control ? ' ' : letter;
    }
  }
  return text;
}

class Svg : public Canvas {
 public:
  void line(std::span<const Point> points, int pen) override {
    body += "<polyline points=\"";
    for (const Point point : points) body += fmt::format("{:.1f},{:.1f} ", point.x, point.y);
    body += fmt::format("\" fill=\"none\" stroke=\"#{:06x}\" stroke-width=\"{}\"/>\n", colour(pen),
                        pen < 0 ? 1 : 2);
  }
  void dot(Point centre, int pen) override {
    body += fmt::format("<circle cx=\"{:.1f}\" cy=\"{:.1f}\" r=\"3.5\" fill=\"#{:06x}\"/>\n",
                        centre.x, centre.y, colour(pen));
  }
  void text(Point place, const std::string& words, Anchor anchor) override {
    constexpr std::array anchors{"start", "middle", "end"};
    body += fmt::format("<text x=\"{:.1f}\" y=\"{:.1f}\" text-anchor=\"{}\">{}</text>\n", place.x,
                        place.y + 4, anchors[size_t(anchor)], escaped(words));
  }

  std::string body;

 private:
  static unsigned colour(int pen) {
    return pen == ink ? 0x444444 : pen == grid ? 0xe4e4e4 : colour_of(pen);
  }
};

}  // namespace

std::string to_svg(const Chart& chart) {
  constexpr double width = 800;
  const double height = std::max(480.0, 120 + 24 * double(chart.y.categories.size()));
  Svg svg;
  draw(chart, width, height, svg);
  return fmt::format(
      "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{0}\" height=\"{1}\" viewBox=\"0 0 {0} "
      "{1}\" "
      "font-family=\"sans-serif\" font-size=\"12\">\n"
      "<rect width=\"{0}\" height=\"{1}\" fill=\"white\"/>\n{2}</svg>\n",
      width, height, svg.body);
}

}  // namespace qrcuda::chart
