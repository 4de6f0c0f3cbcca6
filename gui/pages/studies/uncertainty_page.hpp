#pragma once

#include "gui/pages/studies/study_page.hpp"

namespace qrcuda::gui {

// Sweeps random inputs, and shows the spread of the results and what causes it.
class UncertaintyPage : public StudyPage {
 public:
  explicit UncertaintyPage(Document& document);

 private:
  struct Spread;

  Work work() override;
  void show_spread(const Spread& spread);

  Gtk::Entry& inputs_ =
      form_.entry("inputs", 0, "random inputs, as in T=normal(350, 2), P=uniform(1, 2)");
  Gtk::Entry& correlations_ = form_.entry("correlations", 0, "if any, as in T,P=0.8; T,x=-0.2");
  Gtk::Entry& outputs_ = form_.entry("outputs", 0, "results, separated by commas");
  Gtk::SpinButton& count_ = form_.count("samples", 10'000, 2, 1'000'000'000);
  Gtk::SpinButton& seed_ = form_.count("seed", 0, 0, 9999);
  Gtk::CheckButton& is_sobol_ = form_.flag("sobol", "Sobol points");
};

}  // namespace qrcuda::gui
