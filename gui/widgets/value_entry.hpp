#pragma once

#include "gui/document/document.hpp"
#include "gui/widgets/widgets.hpp"

namespace qrcuda::gui {

// What is typed here is never lost. It is handed in on Enter, on leaving, and before a solve or a
// save; Escape takes it back.
class ValueEntry : public Gtk::Entry {
 public:
  using Commit = std::function<void(const std::string& text)>;

  ValueEntry(Document& document, const std::string& name);

  // For another value, after handing in the last.
  void edit(const std::string& text, Commit commit);
  // Unless the user is changing it.
  void show_value(const std::string& text);

  // The user is done with it.
  sigc::signal<void()> finished;

 private:
  void hand_in();

  std::string shown_;
  Commit commit_;
};

// Puts an entry in the place of a table cell's label, for as long as it is being edited.
class CellEditor : public sigc::trackable {
 public:
  explicit CellEditor(Document& document);

  // The cell is a box that holds a label.
  void begin(Gtk::Widget& cell, ValueEntry::Commit commit);
  void end();
  bool is_in(const Gtk::Widget& cell) const { return entry_.get_parent() == &cell; }

 private:
  ValueEntry entry_;
  sigc::connection ending_;
};

}  // namespace qrcuda::gui
