#include "gui/window.hpp"

#include <fmt/core.h>

#include "core/support/text.hpp"

namespace qrcuda::gui {
namespace {

constexpr const char* style_sheet = R"(
.success { color: #26a269; }
.error { color: #ed333b; }
.numeric { font-feature-settings: "tnum"; }
.banner { background: alpha(#3584e4, 0.18); padding: 6px 8px; }
.banner.alarm { background: alpha(#e01b24, 0.18); }
button.cell, entry.cell { min-height: 0; min-width: 0; padding: 0 2px; margin: -1px -2px; }
.candidates button { min-height: 0; padding: 2px 8px; }
overshoot.right { background: none; } /* GTK draws it beside tables that are narrow. */
button.link { padding: 1px 2px; min-height: 0; }
)";

}  // namespace

Window::Window(Document& document)
    : document_(document),
      toolbar_(document, files_),
      variables_(document),
      equations_(document),
      blocks_(document),
      results_(document),
      profile_(document),
      sweep_(document),
      curve_(document),
      log_(document),
      devices_(document),
      outcome_(document) {
  const auto styles = Gtk::CssProvider::create();
  styles->load_from_data(style_sheet);
  Gtk::StyleContext::add_provider_for_display(get_display(), styles,
                                              GTK_STYLE_PROVIDER_PRIORITY_APPLICATION);
  set_default_size(1280, 800);
  set_hide_on_close();  // The document may still have something to tell its parts.
  Gtk::Box& content = make_column({&menu_bar_, &toolbar_, &make_banner(), &make_pages(),
                                   Gtk::make_managed<Gtk::Separator>(), &make_status_bar()});
  content.set_spacing(0);
  set_child(content);
  menu_bar_.list_pages();
  document.opened.connect([this] { show_file(); });
  document.busy_changed.connect([this] { show_activity(); });
  document.progressed.connect([this] { show_activity(); });
  document.said.connect(
      [this](const std::string& message, bool is_error) { announce(message, is_error, false); });
  document.changed.connect([this] {
    if (!document_.snapshot) return;
    freedom_.set_text(document_.snapshot->freedom_text());
    set_style(freedom_, "error", document_.snapshot->analysis.status != Status::Converged);
    // A solve that follows a refused edit must not hide that it was refused.
    if (banner_.has_css_class("alarm") && !document_.has_refused_edit) banner_.hide();
  });
  show_file();
  show_activity();
}

Gtk::Widget& Window::make_pages() {
  welcome_text_.set_name("welcome");
  welcome_text_.set_selectable();
  welcome_.append(welcome_title_);
  welcome_.append(welcome_text_);
  welcome_.set_margin(32);
  pages_.set_name("pages");
  pages_.set_show_border(false);
  pages_.append_page(welcome_, "Start");
  pages_.append_page(variables_, "Variables");
  pages_.append_page(equations_, "Equations");
  pages_.append_page(blocks_, "Blocks");
  pages_.append_page(results_, "Results");
  pages_.append_page(profile_, "Profile");
  pages_.append_page(sweep_, "Sweep");
  pages_.append_page(curve_, "Curve");
  pages_.append_page(log_, "Log");
  pages_.append_page(devices_, "Devices");
  const auto turn_to = [this](Gtk::Widget& page) {
    return [this, &page](Index) { pages_.set_current_page(pages_.page_num(page)); };
  };
  document_.show_variable.connect(turn_to(variables_));
  document_.show_equation.connect(turn_to(equations_));
  document_.sweep_variable.connect(turn_to(sweep_));
  document_.profile_variable.connect(turn_to(profile_));
  document_.show_candidates.connect(turn_to(variables_));
  auto& halves = *Gtk::make_managed<Gtk::Paned>(Gtk::Orientation::VERTICAL);
  halves.set_start_child(pages_);
  halves.set_end_child(outcome_);
  halves.set_resize_end_child(false);
  halves.set_shrink_start_child(false);
  halves.set_shrink_end_child(false);
  halves.set_vexpand();
  outcome_.set_size_request(-1, 170);
  return halves;
}

Gtk::Widget& Window::make_banner() {
  message_.set_name("message");
  message_.set_hexpand();
  // In a column, it has no baseline for GTK 4.8 to misjudge the banner's height by.
  Gtk::Box& text = make_column({&message_});
  text.set_valign(Gtk::Align::CENTER);
  reload_ = &make_button("reload", "Reload", [this] { document_.reload(); });
  banner_.append(text);
  banner_.append(*reload_);
  banner_.append(make_button("dismiss", "Dismiss", [this] { banner_.hide(); }));
  banner_.add_css_class("banner");
  banner_.hide();
  return banner_;
}

Gtk::Widget& Window::make_status_bar() {
  freedom_.set_name("freedom");
  freedom_.set_hexpand();
  progress_.set_valign(Gtk::Align::CENTER);
  Gtk::Box& bar = make_row({&freedom_, &activity_, &progress_});
  bar.set_margin(6);
  return bar;
}

bool Window::on_close_request() {
  document_.finish_edits.emit();
  if (may_close_ || !document_.is_modified()) return Gtk::Window::on_close_request();
  files_.guard([this] {
    may_close_ = true;
    close();
  });
  return true;
}

void Window::show_file() {
  const bool is_open = document_.outline != nullptr;
  const bool has_failed = !document_.load_error.empty();
  const std::string name = as_utf8(document_.file.filename().string());
  welcome_title_.set_text(has_failed     ? name + " cannot be opened"
                          : name.empty() ? "Open a model"
                                         : "Opening " + name + "…");
  welcome_text_.set_text(name.empty() ? "The File menu opens ASCEND models (.a4c, .a4l), AMPL "
                                        "files (.nl) and saved cases (.json)."
                                      : document_.load_error);
  set_style(welcome_text_, "monospace", has_failed);
  for (Gtk::Widget* part : std::initializer_list<Gtk::Widget*>{
           &variables_, &equations_, &blocks_, &results_, &profile_, &sweep_, &curve_, &outcome_}) {
    part->set_visible(is_open);
  }
  welcome_.set_visible(!is_open);
  pages_.set_current_page(is_open ? 1 : 0);
  freedom_.set_text("");
  banner_.hide();
  watch_files();
}

void Window::show_title() {
  std::string name = document_.file.filename();
  if (!document_.case_file.empty())
    name = fmt::format("{} ({})", document_.case_file.filename().string(), name);
  set_title(name.empty()
                ? "qrcuda"
                : fmt::format("{}{} – qrcuda", document_.is_modified() ? "• " : "", as_utf8(name)));
}

void Window::show_activity() {
  show_title();
  activity_.set_text(document_.is_busy() ? as_utf8(document_.activity()) + "…" : "");
  progress_.set_opacity(document_.is_busy() && !document_.iterations.empty() ? 1 : 0);
  if (document_.iterations.empty()) return;
  const Progress& now = document_.iterations.back();
  progress_.set_fraction(double(now.equations_solved) / std::max(now.equations, 1));
}

void Window::announce(const std::string& message, bool is_error, bool offers_reload) {
  message_.set_text(message);
  set_style(message_, "monospace", message.find('\n') != std::string::npos);
  set_style(banner_, "alarm", is_error);
  reload_->set_visible(offers_reload);
  banner_.show();
}

void Window::watch_files() {
  monitors_.clear();
  if (document_.file.empty()) return;
  for (const auto& path :
       document_.outline ? document_.outline->files : std::vector{document_.file}) {
    monitors_.push_back(Gio::File::create_for_path(path)->monitor_file());
    monitors_.back()->signal_changed().connect([this, path](const auto&, const auto&,
                                                            Gio::FileMonitor::Event event) {
      if (event != Gio::FileMonitor::Event::CHANGES_DONE_HINT) return;
      announce(fmt::format("{} has changed on disk.{}", as_utf8(path.filename().string()),
                           document_.outline ? " Reloading keeps what you have changed here." : ""),
               false, true);
    });
  }
}

}  // namespace qrcuda::gui
