#pragma once

#include "gui/document/sources.hpp"
#include "gui/widgets/linked_text.hpp"

namespace qrcuda::gui {

// The latest message, until it is dismissed or out of date.
class Banner : public Gtk::Box {
 public:
  Banner(Document& document, Sources& sources);

 private:
  void announce(const std::string& message, bool is_error, bool offers_reload);
  void tell_of_change(const Source& source);

  Document& document_;
  LinkedText message_;
  Gtk::Button& reload_;
};

}  // namespace qrcuda::gui
