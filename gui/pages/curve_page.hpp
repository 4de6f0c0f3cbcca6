#pragma once

#include "gui/widgets/chart_view.hpp"
#include "gui/widgets/table.hpp"
#include "hosts/sweep/curve.hpp"

namespace qrcuda::gui {

// Follows the solution over one fixed variable, round its folds.
class CurvePage : public Gtk::Box {
 public:
  explicit CurvePage(Document& document);

 private:
  void show_units();
  void start();
  void show_curve(std::shared_ptr<const sweep::Curve> curve);
  void list_points();

  Document& document_;
  Gtk::Entry input_, from_, to_, outputs_;
  Gtk::Label& units_ = make_word();
  Gtk::Label& result_ = make_paragraph();
  Gtk::Button &start_, &save_;
  ChartView chart_{"curve chart",
                   "Name a fixed variable to vary, and the results to plot. The curve is followed "
                   "round its folds."};
  std::shared_ptr<const sweep::Curve> curve_;
  Table table_{"curve rows"};
};

}  // namespace qrcuda::gui
