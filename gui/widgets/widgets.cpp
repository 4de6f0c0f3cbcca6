#include "gui/widgets/widgets.hpp"

#include <fmt/format.h>

#include "core/support/text.hpp"
#include "gui/document/resources.hpp"

namespace qrcuda::gui {
namespace {

Gtk::Box& make_box(Gtk::Orientation orientation, std::initializer_list<Gtk::Widget*> widgets) {
  auto& box = *Gtk::make_managed<Gtk::Box>(orientation, 8);
  for (Gtk::Widget* widget : widgets) box.append(*widget);
  return box;
}

// The examples are not the user's, so nothing is offered to be saved among them.
std::filesystem::path folder_to_start_in(const std::filesystem::path& near) {
  if (near.empty() || is_example(near)) return Glib::get_current_dir();
  return std::filesystem::absolute(near).parent_path();
}

}  // namespace

Gtk::Label& make_label(const std::string& text, const char* style) {
  auto& label = *Gtk::make_managed<Gtk::Label>(as_utf8(text));
  label.set_xalign(0);
  label.set_ellipsize(Pango::EllipsizeMode::MIDDLE);
  if (style != nullptr) label.add_css_class(style);
  return label;
}

Gtk::Label& make_paragraph(const std::string& text, const char* style) {
  Gtk::Label& label = make_label(text, style);
  wrap_as_paragraph(label);
  return label;
}

void wrap_as_paragraph(Gtk::Label& label) {
  label.set_ellipsize(Pango::EllipsizeMode::NONE);
  label.set_wrap();
  label.set_wrap_mode(Pango::WrapMode::WORD_CHAR);
  label.set_xalign(0);
  label.set_yalign(0);
}

Gtk::Button& make_button(const std::string& name, const std::string& label,
                         const std::function<void()>& action) {
  auto& button = *Gtk::make_managed<Gtk::Button>(as_utf8(label));
  button.set_name(name);
  button.set_valign(Gtk::Align::CENTER);
  button.signal_clicked().connect(action);
  return button;
}

Gtk::Button& make_action_button(const std::string& action, const std::string& label) {
  Gtk::Button& button = make_button(action, label, [] {});
  button.set_action_name("win." + action);
  return button;
}

Gtk::Label& make_word(const std::string& text) {
  Gtk::Label& label = make_label(text);
  label.set_ellipsize(Pango::EllipsizeMode::NONE);
  return label;
}

Gtk::Box& make_row(std::initializer_list<Gtk::Widget*> widgets) {
  return make_box(Gtk::Orientation::HORIZONTAL, widgets);
}

Gtk::Box& make_column(std::initializer_list<Gtk::Widget*> widgets) {
  return make_box(Gtk::Orientation::VERTICAL, widgets);
}

Gtk::Grid& make_grid(const std::vector<std::vector<Gtk::Widget*>>& rows) {
  auto& grid = *Gtk::make_managed<Gtk::Grid>();
  grid.set_column_spacing(8);
  grid.set_row_spacing(4);
  for (int row = 0; row < std::ssize(rows); ++row) {
    for (int column = 0; column < std::ssize(rows[row]); ++column)
      grid.attach(*rows[row][column], column, row);
  }
  return grid;
}

Gtk::ScrolledWindow& scrolled(Gtk::Widget& child) {
  auto& window = *Gtk::make_managed<Gtk::ScrolledWindow>();
  window.set_policy(Gtk::PolicyType::NEVER, Gtk::PolicyType::AUTOMATIC);
  window.set_vexpand();
  window.set_child(child);
  return window;
}

// In a column, it has no baseline for GTK 4.8 to misjudge the row's height by.
Gtk::Widget& centred(Gtk::Label& paragraph) {
  Gtk::Box& column = make_column({&paragraph});
  column.set_hexpand();
  column.set_valign(Gtk::Align::CENTER);
  return column;
}

Gtk::Widget& spacer() {
  Gtk::Box& box = make_row({});
  box.set_hexpand();
  return box;
}

std::vector<std::string> split_names(std::string_view text) { return split_phrases(text, ", "); }

std::vector<std::string> split_phrases(std::string_view text, std::string_view separators) {
  std::vector<std::string> phrases(1);
  int depth = 0;
  for (const char letter : text) {
    depth += int(letter == '[' || letter == '(') - int(letter == ']' || letter == ')');
    depth == 0 && separators.find(letter) != std::string_view::npos
        ? void(phrases.emplace_back())
        : phrases.back().push_back(letter);
  }
  for (std::string& phrase : phrases) phrase = std::string(trimmed(phrase));
  std::erase(phrases, "");
  return phrases;
}

void clear(Gtk::Box& box) {
  while (Gtk::Widget* child = box.get_first_child()) box.remove(*child);
}

void set_style(Gtk::Widget& widget, const char* style, bool is_wanted) {
  is_wanted ? widget.add_css_class(style) : widget.remove_css_class(style);
}

void set_choices(Gtk::DropDown& list, const std::vector<std::string>& choices, size_t chosen) {
  list.set_model(Gtk::StringList::create({choices.begin(), choices.end()}));
  list.set_selected(chosen);
}

void choose_file(Gtk::Widget& parent, const FileQuestion& question,
                 std::function<void(const std::filesystem::path&)> on_choice) {
  namespace fs = std::filesystem;
  const bool opens = question.suggestion.empty();
  auto dialog = Gtk::FileChooserNative::create(
      question.title, dynamic_cast<Gtk::Window&>(*parent.get_root()),
      opens ? Gtk::FileChooser::Action::OPEN : Gtk::FileChooser::Action::SAVE);
  const auto filter = Gtk::FileFilter::create();
  filter->set_name(fmt::to_string(fmt::join(question.extensions, " ")));
  for (const std::string& extension : question.extensions) filter->add_suffix(extension.substr(1));
  dialog->add_filter(filter);
  dialog->set_current_folder(Gio::File::create_for_path(folder_to_start_in(question.near)));
  if (!opens) dialog->set_current_name(as_utf8(question.suggestion));
  dialog->set_modal(true);
  dialog->show();
  // The handler keeps the dialog alive until it has answered.
  dialog->signal_response().connect([=, &parent,
                                     on_choice = std::move(on_choice)](int response) mutable {
    const auto chosen = response == Gtk::ResponseType::ACCEPT ? dialog->get_file() : nullptr;
    Glib::signal_idle().connect_once([last = std::move(dialog)] {});
    if (!chosen) return;
    fs::path path = chosen->get_path();
    if (opens || lower_case(path.extension()) == question.extensions[0]) return on_choice(path);
    path += question.extensions[0];
    if (!fs::exists(path)) return on_choice(path);
    // The dialog has not asked about replacing this one.
    choose_file(parent, {question.title, question.extensions, path, path.filename()}, on_choice);
  });
}

}  // namespace qrcuda::gui
