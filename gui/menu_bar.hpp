#pragma once

#include "gui/dialogs/file_commands.hpp"
#include "gui/dialogs/parameter_dialog.hpp"
#include "gui/dialogs/units_dialog.hpp"

namespace qrcuda::gui {

// The menus, and the window's actions and shortcuts behind them, which are named "win.save" and so
// on.
class MenuBar : public Gtk::Box {
 public:
  MenuBar(Document& document, Gtk::Window& window, FileCommands& files, Gtk::Notebook& pages);

  // Once the notebook has them.
  void list_pages();

 private:
  using Menu = Glib::RefPtr<Gio::Menu>;
  struct Command {
    std::string name, label, keys;
    std::function<void()> action;
    std::function<bool()> is_possible;  // Empty for always.
  };

  Menu section(const std::vector<Command>& commands);
  Menu file_menu();
  Menu edit_menu();
  Menu solve_menu();
  void remember(const std::filesystem::path& file);
  void list_recent_files();
  void update();

  Document& document_;
  Gtk::Window& window_;
  FileCommands& files_;
  Gtk::Notebook& pages_;
  ParameterDialog parameters_;
  UnitsDialog units_;
  Glib::RefPtr<Gio::SimpleActionGroup> actions_ = Gio::SimpleActionGroup::create();
  Glib::RefPtr<Gtk::ShortcutController> shortcuts_ = Gtk::ShortcutController::create();
  Menu recent_ = Gio::Menu::create(), view_ = Gio::Menu::create();
  std::vector<std::filesystem::path> recent_files_;
  std::vector<std::pair<Glib::RefPtr<Gio::SimpleAction>, std::function<bool()>>> conditions_;
};

}  // namespace qrcuda::gui
