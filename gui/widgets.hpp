#pragma once

#include <gtkmm.h>

#include <filesystem>
#include <functional>

// Short ways to make the widgets that all views use. A name lets tests find a widget.
namespace qrcuda::gui {

// One line, shortened if need be. It shows its text as text, never as markup.
Gtk::Label& make_label(const std::string& text = "", const char* style = nullptr);
Gtk::Label& make_paragraph(const std::string& text = "", const char* style = nullptr);
Gtk::Button& make_button(const std::string& name, const std::string& label,
                         const std::function<void()>& action);
Gtk::Box& make_row(std::initializer_list<Gtk::Widget*> widgets);
Gtk::Box& make_column(std::initializer_list<Gtk::Widget*> widgets);
Gtk::ScrolledWindow& scrolled(Gtk::Widget& child);
// Takes up the spare width in a row.
Gtk::Widget& spacer();

void clear(Gtk::Box& box);
void set_style(Gtk::Widget& widget, const char* style, bool is_wanted);
void set_choices(Gtk::DropDown& list, const std::vector<std::string>& choices, size_t chosen = 0);

// Asks for a file to open or, with a name to suggest, to save to.
void choose_file(Gtk::Widget& parent, const std::string& suggestion,
                 std::function<void(const std::filesystem::path&)> on_choice);

}  // namespace qrcuda::gui
