#pragma once

#include "gui/document/document.hpp"
#include "gui/widgets/widgets.hpp"

namespace qrcuda::gui {

// Each step, what it wrote to the model, and every message.
class LogPage : public Gtk::ScrolledWindow {
 public:
  explicit LogPage(Document& document);

 private:
  void follow_end();
  void add(const std::string& lines);

  Gtk::TextView view_;
  bool is_following_ = true;
  double position_ = 0;
};

}  // namespace qrcuda::gui
