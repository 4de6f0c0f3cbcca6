#pragma once

#include "gui/widgets/chart_view.hpp"
#include "gui/widgets/study_form.hpp"

namespace qrcuda::gui {

// Arrays against their subscripts, such as temperature by tray, as the model has them now.
class ProfilePage : public Gtk::Box {
 public:
  explicit ProfilePage(Document& document);

 private:
  void update();

  Document& document_;
  StudyForm form_{document_, "profile", [this] { update(); }};
  Gtk::Entry& names_ = form_.entry("names", 0, "arrays, separated by commas: at[*].T, at[*].x[*]");
  Gtk::Label& remark_ = make_paragraph();
  ChartView chart_{"profile chart",
                   "Name an array, or select one of its elements and press Profile."};
};

}  // namespace qrcuda::gui
