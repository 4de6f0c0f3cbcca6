#include "gui/dialogs/help_window.hpp"

#include <fmt/format.h>

#include "core/support/error.hpp"
#include "core/support/file.hpp"
#include "core/support/text.hpp"
#include "gui/document/resources.hpp"

namespace qrcuda::gui {
namespace {

Gtk::Widget& make_code(const std::vector<std::string>& lines) {
  Gtk::Label& code = make_paragraph(fmt::to_string(fmt::join(lines, "\n")), "monospace");
  code.add_css_class("code");
  code.set_selectable();
  return code;
}

Gtk::Widget& make_picture(const std::filesystem::path& file) {
  auto& picture = *Gtk::make_managed<Gtk::Picture>(file.string());
  picture.set_size_request(-1, 420);
  return picture;
}

}  // namespace

HelpWindow::HelpWindow(Gtk::Window& parent)
    : back_(make_button("help back", "Back", [this] { go_back(); })) {
  set_title("Help");
  set_transient_for(parent);
  set_hide_on_close();
  set_default_size(900, 720);
  page_.set_name("help page");
  page_.set_margin(20);
  page_.set_spacing(12);
  Gtk::Box& buttons =
      make_row({&back_, &spacer(), &make_button("close", "Close", [this] { hide(); })});
  buttons.set_margin(8);
  Gtk::Box& content = make_column({&buttons, Gtk::make_managed<Gtk::Separator>(), &scroller_});
  content.set_spacing(0);
  set_child(content);
}

void HelpWindow::open(const std::string& address) {
  const bool is_here = address.starts_with('#') && !visited_.empty();
  visited_.push_back((is_here ? visited_.back().substr(0, visited_.back().find('#')) : "") +
                     address);
  show_address(visited_.back());
  present();
}

void HelpWindow::go_back() {
  visited_.pop_back();
  show_address(visited_.back());
}

void HelpWindow::show_address(const std::string& address) {
  const std::vector<std::string_view> parts = split(address, '#');
  unset_focus();
  show_page(manual_folder() / parts[0]);
  back_.set_sensitive(visited_.size() > 1);
  scroller_.get_vadjustment()->set_value(0);
  if (parts.size() > 1) scroll_to(std::string(parts[1]));
}

void HelpWindow::show_page(const std::filesystem::path& file) {
  clear(page_);
  headings_.clear();
  try {
    const std::string text = as_utf8(read_file(file));
    if (file.extension() != ".md") return page_.append(make_code({text}));
    for (const Passage& passage : read_markdown(text))
      page_.append(make_passage(passage, file.parent_path()));
  } catch (const InputError& error) {
    page_.append(make_paragraph(error.what(), "error"));
  }
}

Gtk::Widget& HelpWindow::make_passage(const Passage& passage, const std::filesystem::path& folder) {
  using enum Passage::Kind;
  const std::string& text = passage.lines.back();
  switch (passage.kind) {
    case Title: return make_text(text, "title-2");
    case Heading: return *(headings_[anchor_of(text)] = &make_text(text, "title-4"));
    case Item: return make_row({&make_text(passage.lines[0], "bullet"), &make_text(text)});
    case Code: return make_code(passage.lines);
    case Table: return make_table(passage.lines);
    case Picture: return make_picture(folder / text);
    default: return make_text(text);
  }
}

Gtk::Widget& HelpWindow::make_table(const std::vector<std::string>& rows) {
  constexpr size_t widest_kept = 24;  // Or GTK would squeeze a narrow column letter by letter.
  auto& grid = *Gtk::make_managed<Gtk::Grid>();
  grid.set_row_spacing(6);
  grid.set_column_spacing(16);
  for (int row = 0; row < std::ssize(rows); ++row) {
    int column = 0;
    for (const std::string& cell : table_cells(rows[row])) {
      Gtk::Label& label = make_text(cell, row == 0 ? "heading" : nullptr);
      if (column == 0) label.set_width_chars(int(std::min(label.get_text().size(), widest_kept)));
      if (column == 0) label.set_max_width_chars(widest_kept);
      grid.attach(label, column++, row);
    }
  }
  return grid;
}

Gtk::Label& HelpWindow::make_text(const std::string& markdown, const char* style) {
  Gtk::Label& label = make_paragraph("", style);
  label.set_markup(inline_markup(markdown));
  label.signal_activate_link().connect(
      [this](const Glib::ustring& address) {
        if (address.raw().starts_with("https://")) return false;  // GTK opens the browser.
        // Later, as that destroys this label.
        Glib::signal_idle().connect_once(
            sigc::track_obj([this, address] { open(address); }, *this));
        return true;
      },
      false);
  return label;
}

// The heading has its place only once a frame has laid the page out.
void HelpWindow::scroll_to(const std::string& anchor) {
  add_tick_callback([this, anchor](const auto&) {
    const auto found = headings_.find(anchor);
    if (found == headings_.end()) return false;
    if (found->second->get_height() == 0) return true;
    scroller_.get_vadjustment()->set_value(found->second->get_allocation().get_y());
    return false;
  });
}

}  // namespace qrcuda::gui
