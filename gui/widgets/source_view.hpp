#pragma once

#include "core/support/error.hpp"
#include "gui/widgets/widgets.hpp"

namespace qrcuda::gui {

// An editor for ASCEND's language, in colours that suit the theme.
class SourceView : public Gtk::ScrolledWindow {
 public:
  SourceView();

  // False if the language's definition is not installed.
  bool can_highlight() const;
  // It is a GtkSourceBuffer, or null.
  void show_text(const Glib::RefPtr<Gtk::TextBuffer>& text, bool is_editable);
  void go_to(const SourcePosition& position);
  // Selects the next match after the selection, or from its start, going round at the end.
  bool find(const std::string& wanted, bool skips_selection);
  void focus_text() { view_.grab_focus(); }

  // Tints these lines, and no others.
  static void mark_errors(Gtk::TextBuffer& text, std::span<const int> lines);

 private:
  void choose_colours();

  Gtk::TextView& view_;
};

}  // namespace qrcuda::gui
