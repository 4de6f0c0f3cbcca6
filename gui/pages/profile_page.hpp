#pragma once

#include "gui/document/document.hpp"
#include "gui/widgets/chart_view.hpp"

namespace qrcuda::gui {

// Arrays against their subscripts, such as temperature by tray, as the model has them now.
class ProfilePage : public Gtk::Box {
 public:
  explicit ProfilePage(Document& document);

 private:
  void update();

  Document& document_;
  Gtk::Entry names_;
  Gtk::Label& remark_ = make_paragraph();
  ChartView chart_{"profile chart",
                   "Name an array, or select one of its elements and press Profile."};
};

}  // namespace qrcuda::gui
