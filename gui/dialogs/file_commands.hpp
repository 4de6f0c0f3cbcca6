#pragma once

#include "gui/document/recent_files.hpp"
#include "gui/document/sources.hpp"
#include "gui/widgets/widgets.hpp"

namespace qrcuda::gui {

// What the File menu does, with the questions that go with it.
class FileCommands {
 public:
  using Action = std::function<void()>;
  using Path = std::filesystem::path;

  FileCommands(Document& document, Sources& sources, Gtk::Window& window)
      : recent(document), document_(document), sources_(sources), window_(window) {}

  void ask_for_new();
  void ask_to_open();
  void open(const Path& file);
  void ask_to_load();
  // In these, `then` is called only if it was saved.
  void save(const Action& then = {});
  void save_as(const Action& then = {});
  void save_source(const Source& source, const Action& then);
  void save_source_as(const Source& source, const Action& then);
  void ask_to_export();
  // Calls `then` once nothing unsaved stands in its way, or the user has let that go.
  void guard(const Action& then);

  RecentFiles recent;

 private:
  struct Answer {
    std::string name, label;
    Action action;
  };

  // Cancel stands between the two, and the second is the default.
  void ask(const std::string& question, const std::string& reason, const Answer& rash,
           const Answer& safe);
  void save_sources(const Action& then);
  void guard_case(const Action& then);
  void ask_to_replace(const Path& path, const Action& then);

  Document& document_;
  Sources& sources_;
  Gtk::Window& window_;
  std::shared_ptr<Gtk::MessageDialog> question_;
};

}  // namespace qrcuda::gui
