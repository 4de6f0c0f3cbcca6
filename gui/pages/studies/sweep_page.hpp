#pragma once

#include "gui/document/sweep_run.hpp"
#include "gui/pages/studies/study_page.hpp"

namespace qrcuda::gui {

// Varies one or two fixed variables, and plots and lists others.
class SweepPage : public StudyPage {
 public:
  explicit SweepPage(Document& document);

 private:
  struct Input {
    Input(StudyForm& form, bool is_first);
    std::string values() const;

    std::string suffix;  // Of its keys.
    Gtk::Entry &name, &from, &to;
    Gtk::SpinButton& count;
    Gtk::CheckButton& is_logarithmic;
  };

  void suggest(Index variable);
  Work work() override;
  void show_run(const std::shared_ptr<const SweepRun>& run);
  void load_row(int row);
  sweep::Plot::Style style() const { return sweep::Plot::Style(style_.get_selected()); }

  std::array<Input, 2> inputs_{Input(form_, true), Input(form_, false)};
  Gtk::Entry& outputs_ = form_.entry("outputs", 0, "results, separated by commas");
  Gtk::DropDown& style_ = form_.choice("style", {"Automatic", "Curves", "Contours"});
  std::shared_ptr<const SweepRun> run_;
};

}  // namespace qrcuda::gui
