#pragma once

#include "gui/document/document.hpp"
#include "gui/widgets/widgets.hpp"

namespace qrcuda::gui {

// What the File menu does, with the questions that go with it.
class FileCommands {
 public:
  using Action = std::function<void()>;

  FileCommands(Document& document, Gtk::Window& window) : document_(document), window_(window) {}

  void ask_to_open();
  void open(const std::filesystem::path& file);
  void ask_to_load();
  // `then` is called only if it was saved.
  void save(const Action& then = {});
  void save_as(const Action& then = {});
  void ask_to_export();
  // Calls `then` once nothing unsaved stands in its way, or the user has let that go.
  void guard(const Action& then);

 private:
  Document& document_;
  Gtk::Window& window_;
  std::unique_ptr<Gtk::MessageDialog> question_;
};

}  // namespace qrcuda::gui
