#include "gui/widgets/chart_view.hpp"

#include <numbers>

#include "core/support/file.hpp"
#include "core/support/text.hpp"

namespace qrcuda::gui {
namespace {

class CairoCanvas : public chart::Canvas {
 public:
  CairoCanvas(Gtk::Widget& widget, const Cairo::RefPtr<Cairo::Context>& cairo)
      : widget_(widget), cairo_(cairo) {}

  void line(std::span<const chart::Point> points, int pen) override {
    choose(pen);
    cairo_->set_line_width(is_themed(pen) ? 1 : 2);
    cairo_->begin_new_path();
    for (const chart::Point point : points) cairo_->line_to(point.x, point.y);
    cairo_->stroke();
  }

  void dot(chart::Point centre, int pen) override {
    choose(pen);
    cairo_->begin_new_path();
    cairo_->arc(centre.x, centre.y, 3, 0, 2 * std::numbers::pi);
    cairo_->fill();
  }

  // Without smoothing, which would leave seams between neighbours.
  void fill(std::span<const chart::Point> corners, unsigned colour) override {
    set_colour(*cairo_, colour);
    cairo_->set_antialias(Cairo::ANTIALIAS_NONE);
    cairo_->begin_new_path();
    for (const chart::Point point : corners) cairo_->line_to(point.x, point.y);
    cairo_->fill();
    cairo_->set_antialias(Cairo::ANTIALIAS_DEFAULT);
  }

  void text(chart::Point place, const std::string& words, Anchor anchor) override {
    const auto layout = widget_.create_pango_layout(as_utf8(words));
    Pango::FontDescription font;
    font.set_absolute_size(12 * Pango::SCALE);
    layout->set_font_description(font);
    int width = 0;
    int height = 0;
    layout->get_pixel_size(width, height);
    choose(chart::ink);
    cairo_->move_to(place.x - width * static_cast<int>(anchor) / 2.0, place.y - height / 2.0);
    layout->show_in_cairo_context(cairo_);
  }

 private:
  static bool is_themed(int pen) { return pen == chart::ink || pen == chart::grid; }

  void choose(int pen) {
    !is_themed(pen) ? set_colour(*cairo_, chart::colour_of(pen))
                    : set_ink(*cairo_, widget_, pen == chart::ink ? 0.8 : 0.12);
  }

  Gtk::Widget& widget_;
  Cairo::RefPtr<Cairo::Context> cairo_;
};

}  // namespace

void set_colour(Cairo::Context& cairo, unsigned colour, double opacity) {
  cairo.set_source_rgba((colour >> 16) / 255.0, (colour >> 8 & 255) / 255.0, (colour & 255) / 255.0,
                        opacity);
}

void set_ink(Cairo::Context& cairo, Gtk::Widget& widget, double opacity) {
  const Gdk::RGBA ink = widget.get_style_context()->get_color();
  cairo.set_source_rgba(ink.get_red(), ink.get_green(), ink.get_blue(), opacity);
}

ChartView::ChartView(const std::string& name, std::string hint) : hint_(std::move(hint)) {
  set_name(name);
  set_expand();
  set_draw_func([this](const Cairo::RefPtr<Cairo::Context>& cairo, int width, int height) {
    CairoCanvas canvas(*this, cairo);
    if (!figure_.empty()) return chart::draw(figure_, width, height, canvas);
    canvas.text({width / 2.0, height / 2.0}, hint_, CairoCanvas::Anchor::Middle);
  });
}

void ChartView::set_figure(chart::Figure figure) {
  figure_ = std::move(figure);
  queue_draw();
}

Gtk::Button& make_save_button(ChartView& view, Document& document, const std::string& suggestion) {
  return make_button("save plot", "Save plot…", [&view, &document, suggestion] {
    if (view.figure().empty()) return;
    const auto write = [&document, figure = view.figure()](const std::filesystem::path& file) {
      document.request(Document::saving, [=](Session&, const plugin::Controls&) {
        write_file(file, chart::to_svg(figure));
        return Document::Reply{};
      });
    };
    choose_file(view, {"Save the plot", {".svg"}, document.file, suggestion}, write);
  });
}

}  // namespace qrcuda::gui
