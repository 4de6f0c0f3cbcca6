#pragma once

#include "gui/pages/studies/study_page.hpp"
#include "hosts/studies/fit.hpp"

namespace qrcuda::gui {

// Estimates fixed variables from a file of measurements, and gives the model those values.
class FitPage : public StudyPage {
 public:
  explicit FitPage(Document& document);

 private:
  Work work() override;
  void choose_data();
  void show_fit(const std::shared_ptr<const studies::Fit>& fit);

  Gtk::Entry& estimates_ = form_.entry("estimate", 0, "fixed variables, as in k1, k2=0:5");
  Gtk::Entry& data_ = form_.entry("data", 0, "a CSV file with an experiment in each row");
  Gtk::Entry& deviations_ = form_.entry("sd", 0, "if known, as in T=0.5 K, x=2%");
};

}  // namespace qrcuda::gui
