#pragma once

#include <gtkmm.h>

#include <filesystem>
#include <functional>
#include <span>

// Short ways to make the widgets that all views use. A name lets tests find a widget.
namespace qrcuda::gui {

// One line, shortened if need be. It shows its text as text, never as markup.
Gtk::Label& make_label(const std::string& text = "", const char* style = nullptr);
Gtk::Label& make_paragraph(const std::string& text = "", const char* style = nullptr);
void wrap_as_paragraph(Gtk::Label& label);
Gtk::Button& make_button(const std::string& name, const std::string& label,
                         const std::function<void()>& action);
// It does what the menu does, and is greyed out with it.
Gtk::Button& make_action_button(const std::string& action, const std::string& label);
// One that never shrinks.
Gtk::Label& make_word(const std::string& text = "");
Gtk::Box& make_row(std::initializer_list<Gtk::Widget*> widgets);
Gtk::Box& make_column(std::initializer_list<Gtk::Widget*> widgets);
Gtk::Grid& make_grid(const std::vector<std::vector<Gtk::Widget*>>& rows);
Gtk::ScrolledWindow& scrolled(Gtk::Widget& child);
// A paragraph that takes up the spare width in a row, beside buttons.
Gtk::Widget& centred(Gtk::Label& paragraph);
// Takes up the spare width in a row.
Gtk::Widget& spacer();

// At commas and blanks, but not those within brackets.
std::vector<std::string> split_names(std::string_view text);
// The same for phrases such as "T=normal(350 K, 2 K)", which may have blanks.
std::vector<std::string> split_phrases(std::string_view text, std::string_view separators = ",;");

void clear(Gtk::Box& box);
void set_style(Gtk::Widget& widget, const char* style, bool is_wanted);
void set_choices(Gtk::DropDown& list, const std::vector<std::string>& choices, size_t chosen = 0);

struct FileQuestion {
  std::string title;
  std::vector<std::string> extensions;  // A name to save to gets the first, if it lacks it.
  std::filesystem::path near;           // A file in the folder to start in.
  std::string suggestion;               // A name to save to; empty to open a file.
};

void choose_file(Gtk::Widget& parent, const FileQuestion& question,
                 std::function<void(const std::filesystem::path&)> on_choice);

}  // namespace qrcuda::gui
