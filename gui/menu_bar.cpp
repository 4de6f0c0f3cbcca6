#include "gui/menu_bar.hpp"

#include <fmt/core.h>

#include "core/support/text.hpp"

namespace qrcuda::gui {
namespace {

constexpr const char* program_name = "qrcuda-gui";
constexpr size_t most_recent_files = 10;

// In a menu's label, a lone underscore marks a key.
std::string literal_label(const std::string& text) {
  std::string label;
  for (const char letter : as_utf8(text)) label.append(letter == '_' ? 2 : 1, letter);
  return label;
}

}  // namespace

MenuBar::MenuBar(Document& document, Gtk::Window& window, FileCommands& files, Gtk::Notebook& pages)
    : document_(document),
      window_(window),
      files_(files),
      pages_(pages),
      parameters_(document, window),
      units_(document, window) {
  const Menu all = Gio::Menu::create();
  all->append_submenu("_File", file_menu());
  all->append_submenu("_Edit", edit_menu());
  all->append_submenu("_Solve", solve_menu());
  all->append_submenu("_View", view_);
  auto& bar = *Gtk::make_managed<Gtk::PopoverMenuBar>(all);
  bar.set_hexpand();
  append(bar);
  for (size_t k = 0; k < most_recent_files; ++k) {
    actions_->add_action(fmt::format("recent-{}", k + 1), [this, k] {
      if (k < recent_files_.size()) files_.open(std::filesystem::path(recent_files_[k]));
    });
  }
  window.insert_action_group("win", actions_);
  window.add_controller(shortcuts_);
  for (auto* signal : {&document.busy_changed, &document.changed, &document.opened})
    signal->connect([this] { update(); });
  document.used_file.connect([this](const std::filesystem::path& file) { remember(file); });
  list_recent_files();
  update();
}

MenuBar::Menu MenuBar::section(const std::vector<Command>& commands) {
  Menu menu = Gio::Menu::create();
  for (const Command& command : commands) {
    const auto action = actions_->add_action(command.name, command.action);
    if (command.is_possible) conditions_.emplace_back(action, command.is_possible);
    const auto item = Gio::MenuItem::create(command.label, "win." + command.name);
    if (!command.keys.empty()) {
      const std::string first = command.keys.substr(0, command.keys.find('|'));
      item->set_attribute_value("accel", Glib::Variant<Glib::ustring>::create(first));
      shortcuts_->add_shortcut(
          Gtk::Shortcut::create(Gtk::ShortcutTrigger::parse_string(command.keys),
                                Gtk::NamedAction::create("win." + command.name)));
    }
    menu->append_item(item);
  }
  return menu;
}

MenuBar::Menu MenuBar::file_menu() {
  const auto is_ready = [this] { return document_.is_ready(); };
  const auto has_file = [this] { return !document_.file.empty() && !document_.is_busy(); };
  Menu menu = section({{"open", "_Open…", "<Control>o", [this] { files_.ask_to_open(); }}});
  menu->append_submenu("Open _recent", recent_);
  menu->append_section(section({{"reload", "Re_load the model's file", "<Control>r",
                                 [this] { document_.reload(); }, has_file},
                                {"load", "Load a _case into this model…", "<Control>l",
                                 [this] { files_.ask_to_load(); }, is_ready}}));
  menu->append_section(
      section({{"save", "_Save the case", "<Control>s", [this] { files_.save(); }, is_ready},
               {"save-as", "Save the case _as…", "<Control><Shift>s", [this] { files_.save_as(); },
                is_ready},
               {"export", "_Export all values…", "<Control>e", [this] { files_.ask_to_export(); },
                is_ready}}));
  menu->append_section(section({{"quit", "_Quit", "<Control>q", [this] { window_.close(); }}}));
  return menu;
}

MenuBar::Menu MenuBar::edit_menu() {
  Menu menu =
      section({{"undo", "_Undo", "<Control>z", [this] { document_.undo(); },
                [this] { return document_.is_ready() && !document_.step_to_undo.empty(); }},
               {"redo", "_Redo", "<Control><Shift>z|<Control>y", [this] { document_.redo(); },
                [this] { return document_.is_ready() && !document_.step_to_redo.empty(); }}});
  menu->append_section(section({{"units", "U_nits…", "<Control>u", [this] { units_.present(); },
                                 [this] { return document_.outline != nullptr; }}}));
  return menu;
}

MenuBar::Menu MenuBar::solve_menu() {
  return section({{"solve", "_Solve", "F5", [this] { document_.run("SOLVE"); },
                   [this] { return document_.is_ready(); }},
                  {"stop", "S_top", "Escape", [this] { document_.stop(); },
                   [this] { return document_.outline && !document_.is_ready(); }},
                  {"parameters", "_Parameters…", "<Control>p", [this] { parameters_.present(); }}});
}

void MenuBar::list_pages() {
  std::vector<Command> commands;
  for (int k = 1; k < pages_.get_n_pages(); ++k) {  // The first only greets.
    commands.push_back({fmt::format("page-{}", k),
                        pages_.get_tab_label_text(*pages_.get_nth_page(k)),
                        fmt::format("<Alt>{}", k), [this, k] { pages_.set_current_page(k); }});
  }
  view_->append_section(section(commands));
}

void MenuBar::remember(const std::filesystem::path& file) {
  Gtk::RecentManager::Data data;
  data.mime_type = file.extension() == ".json" ? "application/json" : "text/plain";
  data.app_name = program_name;
  data.app_exec = std::string(program_name) + " %f";
  data.is_private = true;
  Gtk::RecentManager::get_default()->add_item(Gio::File::create_for_path(file)->get_uri(), data);
  list_recent_files();
}

void MenuBar::list_recent_files() {
  std::vector<Glib::RefPtr<Gtk::RecentInfo>> items = Gtk::RecentManager::get_default()->get_items();
  std::erase_if(items, [](const auto& item) {
    return !item->has_application(program_name) || !item->exists();
  });
  std::ranges::sort(items, [](const auto& a, const auto& b) {
    // gtkmm 4.8's get_modified() releases a date that it does not own.
    return g_date_time_compare(gtk_recent_info_get_modified(a->gobj()),
                               gtk_recent_info_get_modified(b->gobj())) > 0;
  });
  items.resize(std::min(items.size(), most_recent_files));
  recent_->remove_all();
  recent_files_.clear();
  for (const auto& item : items) {
    recent_files_.emplace_back(Gio::File::create_for_uri(item->get_uri())->get_path());
    recent_->append(literal_label(recent_files_.back().string()),
                    fmt::format("win.recent-{}", recent_files_.size()));
  }
}

void MenuBar::update() {
  for (const auto& [action, is_possible] : conditions_) action->set_enabled(is_possible());
}

}  // namespace qrcuda::gui
