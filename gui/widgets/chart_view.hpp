#pragma once

#include "gui/document/document.hpp"
#include "gui/widgets/widgets.hpp"
#include "hosts/chart/chart.hpp"

namespace qrcuda::gui {

void set_colour(Cairo::Context& cairo, unsigned colour, double opacity = 1);
// The theme's colour for text.
void set_ink(Cairo::Context& cairo, Gtk::Widget& widget, double opacity);

class ChartView : public Gtk::DrawingArea {
 public:
  // `hint` stands in for an empty figure.
  ChartView(const std::string& name, std::string hint);

  void set_figure(chart::Figure figure);
  const chart::Figure& figure() const { return figure_; }

 private:
  std::string hint_;
  chart::Figure figure_;
};

// Asks for a file, and writes the figure there.
Gtk::Button& make_save_button(ChartView& view, Document& document, const std::string& suggestion);

}  // namespace qrcuda::gui
