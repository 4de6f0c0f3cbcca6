#pragma once

#include "gui/dialogs/file_commands.hpp"

namespace qrcuda::gui {

// Choosing a model and a solver, running methods, and solving.
class Toolbar : public Gtk::Box {
 public:
  Toolbar(Document& document, FileCommands& files);

 private:
  void choose_model(FileCommands& files);
  void show_model();
  void list_models();
  void show_solvers();
  void show_readiness();

  Document& document_;
  bool is_filling_ = false;
  Gtk::DropDown models_, methods_, solvers_;
  Gtk::Entry statement_;
  std::filesystem::path listed_file_;
  std::vector<std::string> model_names_, method_names_;
  Gtk::Button &run_, &undo_, &redo_;
};

}  // namespace qrcuda::gui
