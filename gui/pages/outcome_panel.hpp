#pragma once

#include "core/support/stopwatch.hpp"
#include "gui/document/sources.hpp"
#include "gui/widgets/chart_view.hpp"

namespace qrcuda::gui {

// How the model stands. One line has the verdict and the degrees of freedom. Errors, the diagnosis
// and the convergence plot open below it, when there are any to show.
class OutcomePanel : public Gtk::Box {
 public:
  OutcomePanel(Document& document, Sources& sources);

  // It has become one line again, or has opened.
  sigc::signal<void()> resized;

 private:
  Gtk::Widget& make_line();
  void update();
  void show_verdict();
  void show_activity();
  void list_details();
  void add_text(const std::string& message, const char* style = nullptr);
  void add_finding(const Finding& finding);
  void offer_candidates(bool to_fix);
  void plot();
  void open_or_close();
  const Report& shown_report() const;

  Document& document_;
  Sources& sources_;
  Stopwatch since_start_;  // Of the iterations that are plotted.
  Gtk::Label& verdict_ = make_label("", "heading");
  Gtk::Label& unsaved_ = make_label("The model lacks the unsaved text", "warning");
  Gtk::Label& activity_ = make_label();
  Gtk::Label& freedom_ = make_label();
  Gtk::ProgressBar progress_;
  Gtk::Button &restore_, &next_root_;
  Gtk::ToggleButton wants_plot_{"Convergence"};
  Gtk::Box& list_ = make_column({});
  ChartView chart_{"convergence", "The residual of each iteration appears here."};
  Gtk::Box& details_ = make_row({&scrolled(list_), &chart_});
};

}  // namespace qrcuda::gui
