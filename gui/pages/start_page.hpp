#pragma once

#include "gui/dialogs/file_commands.hpp"

namespace qrcuda::gui {

// Ways to begin: a new model, a file, a recent one, or an example.
class StartPage : public Gtk::ScrolledWindow {
 public:
  StartPage(Document& document, FileCommands& files);

 private:
  void add_file(Gtk::Box& list, const std::string& name, const std::filesystem::path& file,
                const std::string& remark);
  void list_recent_files();
  void find_examples(Document& document);

  FileCommands& files_;
  Gtk::Box& recent_ = make_column({});
  Gtk::Box& examples_ = make_column({});
};

}  // namespace qrcuda::gui
