#pragma once

#include "gui/document/sources.hpp"
#include "gui/widgets/source_view.hpp"

namespace qrcuda::gui {

// The text of the model's files, to read and to edit.
class SourcePage : public Gtk::Box {
 public:
  SourcePage(Document& document, Sources& sources);

  // Null without a file.
  Source* shown() { return sources_.find(shown_); }
  void go_to(const SourcePosition& position);
  void begin_search() { search_.grab_focus(); }
  void revert() { sources_.revert(shown_); }

  // Another source is in sight, or none, or its state has changed.
  sigc::signal<void()> changed;

 private:
  void update();
  void list_files();
  void mark_errors();
  void search(bool skips_selection);

  Document& document_;
  Sources& sources_;
  std::filesystem::path shown_;
  std::optional<SourcePosition> awaited_;  // In a file that is still being read.
  std::vector<std::filesystem::path> listed_;
  bool is_filling_ = false;
  Gtk::DropDown files_;
  Gtk::SearchEntry search_;
  Gtk::Label& remark_ = make_label("", "dim-label");
  SourceView view_;
};

}  // namespace qrcuda::gui
