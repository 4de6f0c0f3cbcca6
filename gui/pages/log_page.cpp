#include "gui/pages/log_page.hpp"

#include <utility>

#include "core/support/text.hpp"

namespace qrcuda::gui {

LogPage::LogPage(Document& document) {
  view_.set_name("log");
  view_.set_editable(false);
  view_.set_monospace();
  view_.set_wrap_mode(Gtk::WrapMode::WORD_CHAR);
  view_.set_left_margin(8);
  view_.set_top_margin(8);
  set_child(view_);
  follow_end();
  document.logged.connect([this](const std::string& lines) { add(lines); });
  document.said.connect([this](const std::string& message, bool is_error) {
    add((is_error ? "Error: " : "Note: ") + message);
  });
}

// Until the user scrolls away from it. The view's own scrolling aims at a layout that is made
// before the page has its width, and ends far below the text.
void LogPage::follow_end() {
  Gtk::Adjustment& scroll = *get_vadjustment();
  const auto end = [&scroll] { return scroll.get_upper() - scroll.get_page_size(); };
  scroll.signal_value_changed().connect([this, &scroll, end] {
    const bool went_up = scroll.get_value() < std::exchange(position_, scroll.get_value());
    is_following_ = position_ >= end() - 1 || (is_following_ && !went_up);
  });
  // The height changes during a layout, which would undo a scroll made in it.
  const auto go_to_end = [this, &scroll, end] {
    if (is_following_) scroll.set_value(end());
  };
  scroll.signal_changed().connect(
      [this, go_to_end] { Glib::signal_idle().connect_once(sigc::track_obj(go_to_end, *this)); });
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
}

}  // namespace qrcuda::gui
