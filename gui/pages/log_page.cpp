#include "gui/pages/log_page.hpp"

#include "core/support/text.hpp"

namespace qrcuda::gui {

LogPage::LogPage(Document& document)
    : end_(view_.get_buffer()->create_mark(view_.get_buffer()->end(), false)) {
  view_.set_name("log");
  view_.set_editable(false);
  view_.set_monospace();
  view_.set_wrap_mode(Gtk::WrapMode::WORD_CHAR);
  view_.set_left_margin(8);
  view_.set_top_margin(8);
  set_child(view_);
  signal_map().connect([this] { view_.scroll_to(end_, 0, 0, 1); });
  document.logged.connect([this](const std::string& lines) { add(lines); });
  document.said.connect([this](const std::string& message, bool is_error) {
    add((is_error ? "Error: " : "Note: ") + message);
  });
}

void LogPage::add(const std::string& lines) {
  constexpr int most_lines = 10'000;
  if (lines.empty()) return;
  const auto text = view_.get_buffer();
  const Glib::ustring time =
      lines.starts_with(' ') ? "" : Glib::DateTime::create_now_local().format("%T  ");
  text->insert(text->end(), time + as_utf8(lines) + '\n');
  if (const int surplus = text->get_line_count() - most_lines; surplus > 0)
    text->erase(text->begin(), text->get_iter_at_line(surplus));
  view_.scroll_to(end_);
}

}  // namespace qrcuda::gui
