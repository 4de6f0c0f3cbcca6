#pragma once

#include "gui/document/document.hpp"
#include "gui/widgets/chart_view.hpp"

namespace qrcuda::gui {

// How the last steps went: the verdict, the diagnosis with its links, and the convergence plot.
class OutcomePanel : public Gtk::Box {
 public:
  explicit OutcomePanel(Document& document);

 private:
  void update();
  void add_finding(const Finding& finding);
  void offer_candidates(bool to_fix);
  void plot();

  Document& document_;
  Gtk::Label& verdict_ = make_label("", "heading");
  Gtk::Button &restore_, &next_root_;
  Gtk::Box& list_ = make_column({});
  ChartView chart_{"convergence", "The residual of each iteration appears here."};
};

}  // namespace qrcuda::gui
