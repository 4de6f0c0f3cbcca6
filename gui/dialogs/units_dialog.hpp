#pragma once

#include "gui/widgets/value_entry.hpp"

namespace qrcuda::gui {

// The units to show for each dimension that the model has.
class UnitsDialog : public Gtk::Window {
 public:
  UnitsDialog(Document& document, Gtk::Window& parent);

 private:
  void fill();
  void add_row(const std::string& dimension, const std::string& chosen);

  Document& document_;
  Gtk::Box& list_ = make_column({});
  Gtk::Label& fault_ = make_paragraph("", "error");
};

}  // namespace qrcuda::gui
