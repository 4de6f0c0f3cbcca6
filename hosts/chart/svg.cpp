#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "core/support/text.hpp"
#include "hosts/chart/chart.hpp"

namespace qrcuda::chart {
namespace {

// XML has no way to write control characters, surrogates, U+FFFE, U+FFFF or what is beyond Unicode.
bool is_allowed_in_xml(std::string_view character) {
  const auto is_within = [&](std::string_view first, std::string_view end) {
    return character >= first && character < end;
  };
  return is_within(" ", "\xED\xA0") || is_within("\xEE", "\xEF\xBF\xBE") ||
         is_within("\xF0", "\xF4\x90");
}

std::string escaped(const std::string& words) {
  const std::string all = as_utf8(words);
  std::string text;
  for (size_t first = 0, end = 1; first < all.size(); first = end++) {
    while (end < all.size() && (all[end] & 0xC0) == 0x80) ++end;
    const std::string_view character = std::string_view(all).substr(first, end - first);
    if (character == "&" || character == "<" || character == ">") {
      text += fmt::format("&#{};", int(character[0]));
    } else {
      text += is_allowed_in_xml(character) ? character : " ";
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
                        pen == ink || pen == grid ? 1 : 2);
  }
  void dot(Point centre, int pen) override {
    body += fmt::format("<circle cx=\"{:.1f}\" cy=\"{:.1f}\" r=\"3.5\" fill=\"#{:06x}\"/>\n",
                        centre.x, centre.y, colour(pen));
  }
  // The stroke closes the seams between neighbours.
  void fill(std::span<const Point> corners, unsigned colour) override {
    body += "<polygon points=\"";
    for (const Point point : corners) body += fmt::format("{:.1f},{:.1f} ", point.x, point.y);
    body += fmt::format("\" fill=\"#{0:06x}\" stroke=\"#{0:06x}\"/>\n", colour);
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

std::string to_svg(const Figure& figure) {
  const double width = figure.size() > 1 ? 1100 : 800;
  double height = figure.size() > 2 ? 760 : 480;
  for (const Chart& chart : figure)
    height = std::max(height, 120 + 24 * double(chart.y.categories.size()));
  Svg svg;
  draw(figure, width, height, svg);
  return fmt::format(
      "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{0}\" height=\"{1}\" viewBox=\"0 0 {0} "
      "{1}\" "
      "font-family=\"sans-serif\" font-size=\"12\" stroke-linejoin=\"round\">\n"
      "<rect width=\"{0}\" height=\"{1}\" fill=\"white\"/>\n{2}</svg>\n",
      width, height, svg.body);
}

}  // namespace qrcuda::chart
