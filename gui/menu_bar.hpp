#pragma once

#include "gui/dialogs/file_commands.hpp"
#include "gui/dialogs/help_window.hpp"
#include "gui/dialogs/parameter_dialog.hpp"
#include "gui/dialogs/units_dialog.hpp"
#include "gui/pages/source_page.hpp"

namespace qrcuda::gui {

// The menus, and the window's actions and shortcuts behind them, which are named "win.save" and so
// on. While the Source page is in sight, Undo, Redo and Ctrl+S are about its text.
class MenuBar : public Gtk::Box {
 public:
  MenuBar(Document& document, Gtk::Window& window, FileCommands& files, SourcePage& source);

  void list_page(const std::string& title, const std::string& keys,
                 const std::function<void()>& turn_to);

 private:
  using Menu = Glib::RefPtr<Gio::Menu>;
  struct Command {
    std::string name, label, keys;
    std::function<void()> action;
    std::function<bool()> is_possible;  // Empty for always.
  };

  void add(Gio::Menu& menu, const Command& command);
  Menu section(const std::vector<Command>& commands);
  Menu file_menu();
  Menu source_section();
  Menu edit_menu();
  Menu solve_menu();
  Menu help_menu();
  // The text in sight, if it can be edited.
  Source* edited();
  void list_recent_files();
  void update();

  Document& document_;
  Gtk::Window& window_;
  FileCommands& files_;
  SourcePage& source_;
  ParameterDialog parameters_;
  UnitsDialog units_;
  HelpWindow help_;
  Glib::RefPtr<Gio::SimpleActionGroup> actions_ = Gio::SimpleActionGroup::create();
  Glib::RefPtr<Gtk::ShortcutController> shortcuts_ = Gtk::ShortcutController::create();
  Menu recent_ = Gio::Menu::create(), view_ = Gio::Menu::create();
  std::vector<std::pair<Glib::RefPtr<Gio::SimpleAction>, std::function<bool()>>> conditions_;
};

}  // namespace qrcuda::gui
