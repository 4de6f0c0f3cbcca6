#include "gui/menu_bar.hpp"

#include <fmt/core.h>

#include "core/support/text.hpp"

namespace qrcuda::gui {
namespace {

// In a menu's label, a lone underscore marks a key.
std::string literal_label(const std::string& text) {
  std::string label;
  for (const char letter : as_utf8(text)) label.append(letter == '_' ? 2 : 1, letter);
  return label;
}

}  // namespace

MenuBar::MenuBar(Document& document, Gtk::Window& window, FileCommands& files, SourcePage& source)
    : document_(document),
      window_(window),
      files_(files),
      source_(source),
      parameters_(document, window),
      units_(document, window),
      help_(window) {
  const Menu all = Gio::Menu::create();
  all->append_submenu("_File", file_menu());
  all->append_submenu("_Edit", edit_menu());
  all->append_submenu("_Solve", solve_menu());
  all->append_submenu("_View", view_);
  all->append_submenu("_Help", help_menu());
  auto& bar = *Gtk::make_managed<Gtk::PopoverMenuBar>(all);
  bar.set_hexpand();
  append(bar);
  for (size_t k = 0; k < RecentFiles::most; ++k) {
    actions_->add_action(fmt::format("recent-{}", k + 1), [this, k] {
      if (k < files_.recent.files().size()) files_.open(files_.recent.files()[k]);
    });
  }
  window.insert_action_group("win", actions_);
  window.add_controller(shortcuts_);
  for (auto* signal :
       {&document.busy_changed, &document.changed, &document.opened, &source.changed})
    signal->connect([this] { update(); });
  files.recent.changed.connect([this] { list_recent_files(); });
  list_recent_files();
  update();
}

void MenuBar::add(Gio::Menu& menu, const Command& command) {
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
  menu.append_item(item);
}

MenuBar::Menu MenuBar::section(const std::vector<Command>& commands) {
  Menu menu = Gio::Menu::create();
  for (const Command& command : commands) add(*menu, command);
  return menu;
}

MenuBar::Menu MenuBar::file_menu() {
  const auto is_ready = [this] { return document_.is_ready(); };
  const auto has_file = [this] { return !document_.file.empty() && !document_.is_busy(); };
  Menu menu = section({{"new", "_New model…", "<Control>n", [this] { files_.ask_for_new(); }},
                       {"open", "_Open…", "<Control>o", [this] { files_.ask_to_open(); }}});
  menu->append_submenu("Open _recent", recent_);
  menu->append_section(section({{"reload", "Re_load the model's file", "<Control>r",
                                 [this] { document_.reload(); }, has_file},
                                {"load", "Load a _case into this model…", "<Control>l",
                                 [this] { files_.ask_to_load(); }, is_ready}}));
  const auto save_shown = [this] {
    actions_->activate_action(edited() != nullptr ? "save-source" : "save");
  };
  menu->append_section(section({{"save-shown", "_Save", "<Control>s", save_shown,
                                 [this] { return edited() != nullptr || document_.is_ready(); }},
                                {"save", "Save _the case", "", [this] { files_.save(); }, is_ready},
                                {"save-as", "Save the case _as…", "<Control><Shift>s",
                                 [this] { files_.save_as(); }, is_ready},
                                {"export", "_Export all values…", "<Control>e",
                                 [this] { files_.ask_to_export(); }, is_ready}}));
  menu->append_section(source_section());
  menu->append_section(section({{"quit", "_Quit", "<Control>q", [this] { window_.close(); }}}));
  return menu;
}

MenuBar::Menu MenuBar::source_section() {
  const auto is_editing = [this] { return edited() != nullptr; };
  const auto reload = [this] { document_.reload(); };
  return section({{"save-source", "Save the source and reloa_d", "",
                   [=, this] { files_.save_source(*edited(), reload); }, is_editing},
                  {"save-source-as", "Save the so_urce as…", "",
                   [=, this] { files_.save_source_as(*edited(), reload); }, is_editing},
                  {"revert-source", "Re_vert the source", "", [this] { source_.revert(); },
                   [this] { return edited() != nullptr && edited()->is_modified(); }}});
}

Source* MenuBar::edited() {
  Source* source = source_.get_mapped() ? source_.shown() : nullptr;
  return source != nullptr && source->is_editable() ? source : nullptr;
}

MenuBar::Menu MenuBar::edit_menu() {
  const auto can_step = [this](const std::string& step) {
    return edited() != nullptr || (document_.is_ready() && !step.empty());
  };
  Menu menu =
      section({{"undo", "_Undo", "<Control>z",
                [this] { edited() != nullptr ? edited()->text->undo() : document_.undo(); },
                [=, this] { return can_step(document_.step_to_undo); }},
               {"redo", "_Redo", "<Control><Shift>z|<Control>y",
                [this] { edited() != nullptr ? edited()->text->redo() : document_.redo(); },
                [=, this] { return can_step(document_.step_to_redo); }},
               {"find", "_Find in the source", "<Control>f", [this] { source_.begin_search(); },
                [this] { return source_.get_mapped(); }}});
  menu->append_section(section({{"units", "U_nits…", "<Control>u", [this] { units_.present(); },
                                 [this] { return document_.outline != nullptr; }}}));
  return menu;
}

MenuBar::Menu MenuBar::solve_menu() {
  return section({{"solve", "_Solve", "F5", [this] { document_.run("SOLVE"); },
                   [this] { return document_.is_ready(); }},
                  {"diagnose", "_Diagnose", "F7", [this] { document_.diagnose(); },
                   [this] { return document_.is_ready(); }},
                  {"stop", "S_top", "Escape", [this] { document_.stop(); },
                   [this] { return document_.outline && !document_.is_ready(); }},
                  {"parameters", "_Parameters…", "<Control>p", [this] { parameters_.present(); }}});
}

MenuBar::Menu MenuBar::help_menu() {
  const auto page = [this](const std::string& name, const char* label, const char* keys = "") {
    return Command{"help-" + name, label, keys, [this, name] { help_.open(name + ".md"); }};
  };
  return section({page("gui", "The _window", "F1"), page("tutorial", "A _first model"),
                  page("language", "The _language"), page("units", "_Units"),
                  page("troubleshooting", "My model does not _converge")});
}

void MenuBar::list_page(const std::string& title, const std::string& keys,
                        const std::function<void()>& turn_to) {
  add(*view_, {"page-" + lower_case(title), title, keys, turn_to});
}

void MenuBar::list_recent_files() {
  recent_->remove_all();
  for (const std::filesystem::path& file : files_.recent.files()) {
    recent_->append(literal_label(file.string()),
                    fmt::format("win.recent-{}", recent_->get_n_items() + 1));
  }
}

void MenuBar::update() {
  for (const auto& [action, is_possible] : conditions_) action->set_enabled(is_possible());
}

}  // namespace qrcuda::gui
