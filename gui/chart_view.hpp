#pragma once

#include "gui/widgets.hpp"
#include "session/chart.hpp"

namespace qrcuda::gui {

void set_colour(Cairo::Context& cairo, unsigned colour, double opacity = 1);
// The theme's colour for text.
void set_ink(Cairo::Context& cairo, Gtk::Widget& widget, double opacity);

class ChartView : public Gtk::DrawingArea {
 public:
  // `hint` stands in for a chart without points.
  ChartView(const std::string& name, std::string hint);

  void set_chart(chart::Chart chart);
  const chart::Chart& chart() const { return chart_; }

 private:
  std::string hint_;
  chart::Chart chart_;
};

}  // namespace qrcuda::gui
