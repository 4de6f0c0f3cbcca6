#pragma once

#include "gui/document/document.hpp"
#include "gui/widgets/widgets.hpp"

namespace qrcuda::gui {

// A field for each parameter in the chosen plugin's table. A valid change applies at once.
class ParameterDialog : public Gtk::Window {
 public:
  ParameterDialog(Document& document, Gtk::Window& parent);

 private:
  void update();
  Gtk::Widget& make_choices(const plugin::Parameter& parameter, const std::string& value,
                            bool has_gpu);
  Gtk::Widget& make_entry(const plugin::Parameter& parameter, const std::string& value);
  // Returns whether the plugin accepts it.
  bool apply(const plugin::Parameter& parameter, const std::string& value);

  Document& document_;
  Gtk::Box& list_ = make_column({});
  Gtk::Label& fault_ = make_paragraph("", "error");
};

}  // namespace qrcuda::gui
