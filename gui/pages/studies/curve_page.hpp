#pragma once

#include "gui/pages/studies/study_page.hpp"
#include "hosts/sweep/curve.hpp"

namespace qrcuda::gui {

// Follows the solution over one fixed variable, round its folds.
class CurvePage : public StudyPage {
 public:
  explicit CurvePage(Document& document);

 private:
  Work work() override;
  void show_curve(const std::shared_ptr<const sweep::Curve>& curve);

  Gtk::Entry& input_ = form_.entry("input", 16, "a fixed variable");
  Gtk::Entry& from_ = form_.quantity("from", input_);
  Gtk::Entry& to_ = form_.quantity("to", input_);
  Gtk::Entry& outputs_ = form_.entry("outputs", 0, "results, separated by commas");
};

}  // namespace qrcuda::gui
