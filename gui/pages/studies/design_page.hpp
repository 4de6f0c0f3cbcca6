#pragma once

#include "gui/pages/studies/study_page.hpp"
#include "hosts/studies/design.hpp"

namespace qrcuda::gui {

// Moves the model to a local optimum, and lists what binds there.
class DesignPage : public StudyPage {
 public:
  explicit DesignPage(Document& document);

 private:
  Work work() override;
  void show_design(const std::shared_ptr<const studies::BestDesign>& design);

  Gtk::DropDown& sense_ = form_.choice("sense", {"Minimise", "Maximise"});
  Gtk::Entry& objective_ =
      form_.entry("objective", 0, "a variable, unless the model has an objective");
  Gtk::Entry& decisions_ = form_.entry("decisions", 0, "decisions, as in T=300:400, P");
  Gtk::Entry& limits_ = form_.entry("limits", 0, "further limits, as in x<=0.1, y>=2");
};

}  // namespace qrcuda::gui
