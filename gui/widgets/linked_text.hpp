#pragma once

#include "gui/document/document.hpp"
#include "gui/widgets/widgets.hpp"

namespace qrcuda::gui {

// A message in which each "file:line:column" leads to that line of the source.
class LinkedText : public Gtk::Label {
 public:
  explicit LinkedText(Document& document, const std::string& message = "");

  // One of several lines quotes the source, and gets a font that keeps its carets in place.
  void set_message(const std::string& message);

 private:
  Document& document_;
  std::vector<SourcePosition> places_;  // A link's address is its number here.
};

}  // namespace qrcuda::gui
