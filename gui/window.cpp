#include "gui/window.hpp"

#include <fmt/core.h>

#include "core/support/text.hpp"
#include "gui/document/places.hpp"

namespace qrcuda::gui {
namespace {

constexpr const char* style_sheet = R"(
/* Mixed with the theme's ink, these stand out from both light and dark. */
.success { color: mix(#26a269, @theme_fg_color, 0.2); }
.error { color: mix(#ed333b, @theme_fg_color, 0.2); }
link, button.link { color: mix(#3584e4, @theme_fg_color, 0.25); }
.numeric { font-feature-settings: "tnum"; }
.banner { background: alpha(#3584e4, 0.18); padding: 6px 8px; }
.banner.alarm { background: alpha(#e01b24, 0.18); }
.code { background: alpha(currentColor, 0.06); padding: 8px; }
.constant { font-style: italic; }
.bullet { min-width: 20px; }
button.cell, entry.cell { min-height: 0; min-width: 0; padding: 0 2px; margin: -1px -2px; }
.compact button { min-height: 0; padding: 2px 8px; }
notebook > header tab { padding-left: 6px; padding-right: 6px; }
overshoot.right { background: none; } /* GTK draws it beside tables that are narrow. */
button.link { padding: 1px 2px; min-height: 0; }
)";

}  // namespace

Window::Window(Document& document) : document_(document) {
  const auto styles = Gtk::CssProvider::create();
  styles->load_from_data(style_sheet);
  Gtk::StyleContext::add_provider_for_display(get_display(), styles,
                                              GTK_STYLE_PROVIDER_PRIORITY_APPLICATION);
  set_default_size(1280, 800);
  set_hide_on_close();  // The document may still have something to tell its parts.
  add_pages();
  Gtk::Box& content = make_column({&menu_bar_, &toolbar_, &make_halves()});
  content.set_spacing(0);
  set_child(content);
  document.opened.connect([this] { show_file(); });
  document.load_error_changed.connect([this] { show_first_error(); });
  for (auto* signal : {&document.busy_changed, &document.choices_changed, &document.watched_changed,
                       &sources_.changed}) {
    signal->connect([this] { show_title(); });
  }
  show_file();
  show_title();
}

void Window::add_pages() {
  const auto add = [this](Gtk::Widget& page, const std::string& title, const std::string& keys) {
    pages_.append_page(page, title);
    menu_bar_.list_page(title, keys, [this, &page] { turn_to(page); });
  };
  pages_.set_name("pages");
  pages_.set_show_border(false);
  pages_.set_scrollable();
  add(start_, "Start", "<Alt>Home");
  add(source_, "Source", "<Alt>0");
  add(variables_, "Variables", "<Alt>1");
  add(equations_, "Equations", "<Alt>2");
  add(blocks_, "Blocks", "<Alt>3");
  add(results_, "Results", "<Alt>4");
  add(profile_, "Profile", "<Alt>5");
  add(sweep_, "Sweep", "<Alt>6");
  add(curve_, "Curve", "<Alt>7");
  add(fit_, "Fit", "");
  add(design_, "Design", "");
  add(uncertainty_, "Uncertainty", "");
  add(log_, "Log", "<Alt>8");
  add(devices_, "Devices", "<Alt>9");
  const auto leads_to = [this](auto& signal, Gtk::Widget& page) {
    signal.connect([this, &page](const auto&) { turn_to(page); });
  };
  leads_to(document_.show_variable, variables_);
  leads_to(document_.show_equation, equations_);
  leads_to(document_.sweep_variable, sweep_);
  leads_to(document_.profile_variable, profile_);
  leads_to(document_.show_candidates, variables_);
  document_.show_source.connect([this](const SourcePosition& position) {
    turn_to(source_);
    source_.go_to(position);
  });
}

Gtk::Widget& Window::make_halves() {
  auto& halves = *Gtk::make_managed<Gtk::Paned>(Gtk::Orientation::VERTICAL);
  // The banner is below the pages, so that it moves nothing that the user is about to click on.
  Gtk::Box& upper = make_column({&pages_, &banner_});
  upper.set_spacing(0);
  pages_.set_vexpand();
  halves.set_start_child(upper);
  halves.set_end_child(outcome_);
  halves.set_resize_end_child(false);
  halves.set_shrink_start_child(false);
  halves.set_shrink_end_child(false);
  halves.set_vexpand();
  // Wherever the user has dragged the divider, an empty panel gives its room back.
  outcome_.resized.connect([&halves] { halves.property_position_set() = false; });
  return halves;
}

bool Window::on_close_request() {
  document_.finish_edits.emit();
  if (may_close_ || (!document_.is_modified() && sources_.first_modified() == nullptr))
    return Gtk::Window::on_close_request();
  files_.guard([this] {
    may_close_ = true;
    close();
  });
  return true;
}

// Whoever is editing stays on the Source page, and a reload turns no page.
void Window::show_file() {
  const bool is_open = document_.outline != nullptr;
  const bool was_open = variables_.get_visible();
  const bool was_editing = source_.get_mapped() && shown_file_ == document_.file;
  const bool has_source = is_ascend_file(document_.file);
  shown_file_ = document_.file;
  source_.set_visible(has_source);
  for (int k = pages_.page_num(variables_); k < pages_.page_num(log_); ++k)
    pages_.get_nth_page(k)->set_visible(is_open);
  outcome_.set_visible(!document_.file.empty());
  if (was_editing || (is_open && was_open)) return;
  is_open ? turn_to(variables_) : turn_to(start_);
  show_first_error();
}

void Window::show_first_error() {
  const std::vector<CitedPlace> places = places_in(document_.load_error, document_.files());
  if (!places.empty()) document_.show_source.emit(places.front().position);
}

void Window::show_title() {
  const bool has_edits = sources_.first_modified() != nullptr;
  static_cast<Gtk::Label*>(pages_.get_tab_label(source_))
      ->set_text(has_edits ? "Source •" : "Source");
  std::string name = document_.file.filename();
  if (!document_.case_file.empty())
    name = fmt::format("{} ({})", document_.case_file.filename().string(), name);
  set_title(name.empty()
                ? "qrcuda"
                : fmt::format("{}{} – qrcuda", document_.is_modified() || has_edits ? "• " : "",
                              as_utf8(name)));
}

}  // namespace qrcuda::gui
