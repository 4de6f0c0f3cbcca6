#include "gui/widgets/source_view.hpp"

#include <gtksourceview/gtksource.h>

#include "gui/document/resources.hpp"

namespace qrcuda::gui {
namespace {

constexpr const char* error_mark = "error";

GtkSourceLanguage* find_ascend_language() {
  GtkSourceLanguageManager* manager = gtk_source_language_manager_get_default();
  gtk_source_language_manager_prepend_search_path(manager, language_folder().c_str());
  return gtk_source_language_manager_get_language(manager, "qrcuda-ascend");
}

GtkSourceLanguage* ascend_language() {
  static GtkSourceLanguage* const language = find_ascend_language();
  return language;
}

Gtk::TextView& make_source_view() {
  gtk_source_init();
  GtkSourceView* view = GTK_SOURCE_VIEW(gtk_source_view_new());
  g_object_set(view, "show-line-numbers", TRUE, "highlight-current-line", TRUE, "auto-indent", TRUE,
               "insert-spaces-instead-of-tabs", TRUE, "indent-width", 4, "smart-backspace", TRUE,
               "monospace", TRUE, "left-margin", 6, "top-margin", 4, nullptr);
  GtkSourceMarkAttributes* look = gtk_source_mark_attributes_new();
  const GdkRGBA red{0.88F, 0.11F, 0.14F, 0.2F};
  gtk_source_mark_attributes_set_background(look, &red);
  gtk_source_view_set_mark_attributes(view, error_mark, look, 0);
  g_object_unref(look);
  return *Gtk::manage(Glib::wrap(GTK_TEXT_VIEW(view)));
}

}  // namespace

SourceView::SourceView() : view_(make_source_view()) {
  view_.set_name("source text");
  set_child(view_);
  set_expand();
  set_has_frame();
  signal_map().connect([this] { choose_colours(); });
  // Later, once the theme's own colours have changed.
  const auto follow_theme = [this] {
    Glib::signal_idle().connect_once(sigc::mem_fun(*this, &SourceView::choose_colours));
  };
  for (const char* setting : {"gtk-theme-name", "gtk-application-prefer-dark-theme"})
    get_settings()->connect_property_changed(setting, sigc::track_obj(follow_theme, *this));
}

bool SourceView::can_highlight() const { return ascend_language() != nullptr; }

void SourceView::show_text(const Glib::RefPtr<Gtk::TextBuffer>& text, bool is_editable) {
  view_.set_editable(is_editable);
  if (view_.get_buffer() == text) return;
  view_.set_buffer(text);
  gtk_source_buffer_set_language(GTK_SOURCE_BUFFER(view_.get_buffer()->gobj()), ascend_language());
  choose_colours();
}

void SourceView::choose_colours() {
  const bool is_dark = get_style_context()->get_color().get_green() > 0.5;
  gtk_source_buffer_set_style_scheme(
      GTK_SOURCE_BUFFER(view_.get_buffer()->gobj()),
      gtk_source_style_scheme_manager_get_scheme(gtk_source_style_scheme_manager_get_default(),
                                                 is_dark ? "Adwaita-dark" : "Adwaita"));
}

void SourceView::go_to(const SourcePosition& position) {
  const auto text = view_.get_buffer();
  text->place_cursor(text->get_iter_at_line_offset(std::max(position.line - 1, 0),
                                                   std::max(position.column - 1, 0)));
  view_.grab_focus();
  // The page may just have been turned to, so only the next frame gives the view its size.
  add_tick_callback([this, frames = 0](const auto&) mutable {
    if (++frames < 2) return true;
    view_.scroll_to(view_.get_buffer()->get_insert(), 0, 1, 0.3);
    return false;
  });
}

bool SourceView::find(const std::string& wanted, bool skips_selection) {
  const auto text = view_.get_buffer();
  Gtk::TextIter start, end;
  text->get_selection_bounds(start, end);
  const auto search = [&](const Gtk::TextIter& from) {
    return from.forward_search(wanted, Gtk::TextSearchFlags::CASE_INSENSITIVE, start, end);
  };
  if (wanted.empty()) return true;
  if (!search(skips_selection ? end : start) && !search(text->begin())) return false;
  text->select_range(start, end);
  view_.scroll_to(text->get_insert(), 0.2);
  return true;
}

void SourceView::mark_errors(Gtk::TextBuffer& text, std::span<const int> lines) {
  GtkSourceBuffer* buffer = GTK_SOURCE_BUFFER(text.gobj());
  gtk_source_buffer_remove_source_marks(buffer, text.begin().gobj(), text.end().gobj(), error_mark);
  for (const int line : lines) {
    gtk_source_buffer_create_source_mark(buffer, nullptr, error_mark,
                                         text.get_iter_at_line(std::max(line - 1, 0)).gobj());
  }
}

}  // namespace qrcuda::gui
