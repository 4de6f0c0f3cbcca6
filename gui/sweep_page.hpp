#pragma once

#include "gui/chart_view.hpp"
#include "gui/document.hpp"

namespace qrcuda::gui {

// Varies one fixed variable, and plots others against it as the results come.
class SweepPage : public Gtk::Box {
 public:
  explicit SweepPage(Document& document);

 private:
  void suggest(Index variable);
  void start();

  Document& document_;
  Gtk::Entry input_, from_, to_, outputs_;
  Gtk::SpinButton count_;
  Gtk::Label units_;
  Gtk::Label& result_ = make_paragraph();
  Gtk::Button *run_, *save_;
  ChartView chart_{"sweep chart", "Name a fixed variable to vary, and the results to plot."};
  std::string csv_;
};

}  // namespace qrcuda::gui
