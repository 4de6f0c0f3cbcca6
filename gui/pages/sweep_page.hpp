#pragma once

#include "gui/document/sweep_run.hpp"
#include "gui/widgets/chart_view.hpp"
#include "gui/widgets/table.hpp"

namespace qrcuda::gui {

// Varies one or two fixed variables, and plots and lists others.
class SweepPage : public Gtk::Box {
 public:
  explicit SweepPage(Document& document);

 private:
  struct Input {
    Gtk::Entry name, from, to;
    Gtk::Label& units = make_word();
    Gtk::SpinButton count{Gtk::Adjustment::create(2, 2, 100'000)};
    Gtk::CheckButton is_logarithmic{"logarithmic"};

    std::string values() const;
  };

  void attach_input(Gtk::Grid& grid, int number);
  void show_units(Input& input);
  void suggest(Index variable);
  void start();
  void show_run(std::shared_ptr<const SweepRun> run);
  void load_row(int row);
  sweep::Plot::Style style() const { return sweep::Plot::Style(style_.get_selected()); }

  Document& document_;
  std::array<Input, 2> inputs_;
  Gtk::Entry outputs_;
  Gtk::DropDown style_;
  Gtk::Label& result_ = make_label();
  Gtk::Button &start_, &save_;
  ChartView chart_{"sweep chart", "Name a fixed variable to vary, and the results to plot."};
  std::shared_ptr<const SweepRun> run_;
  Table table_{"sweep rows"};
};

}  // namespace qrcuda::gui
