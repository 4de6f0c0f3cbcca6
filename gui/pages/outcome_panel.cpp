#include "gui/pages/outcome_panel.hpp"

#include <fmt/core.h>

#include "core/support/text.hpp"
#include "gui/widgets/linked_text.hpp"
#include "gui/widgets/links.hpp"

namespace qrcuda::gui {
namespace {

std::string words_for(Status status) {
  std::string words(name_of(status));
  std::ranges::replace(words, '_', ' ');
  return words;
}

std::string verdict_of(const Report* report, const Report& analysis, bool is_stale) {
  if (is_stale && analysis.status == Status::Converged &&
      (report == nullptr || report->status == Status::NoSolve ||
       report->status == Status::Converged)) {
    return "Changed since the last solve; solve again";
  }
  if (report == nullptr || report->status == Status::NoSolve) {
    return analysis.status == Status::Converged ? "Ready to solve" : "Not ready to solve";
  }
  if (report->status == Status::Converged) {
    return fmt::format("Converged in {} and {}; residual {:.1e}",
                       counted(report->iterations, "iteration"), duration(report->seconds.total),
                       report->residual);
  }
  return "Not solved: " + words_for(report->status);
}

std::string verdict_of(const Document& document) {
  if (!document.snapshot) {
    const std::string name = as_utf8(document.file.filename().string());
    return document.load_error.empty() ? "" : name + " cannot be opened";
  }
  if (!document.diagnosis)
    return verdict_of(document.report.get(), document.snapshot->analysis, document.is_stale);
  const Status status = document.diagnosis->status;
  return fmt::format("Diagnosis: {}; no value was changed",
                     status == Status::Converged ? "it solves" : words_for(status));
}

}  // namespace

OutcomePanel::OutcomePanel(Document& document, Sources& sources)
    : Gtk::Box(Gtk::Orientation::VERTICAL, 6),
      document_(document),
      sources_(sources),
      restore_(make_button("restore", "Restore earlier values", [this] { document_.restore(); })),
      next_root_(make_button("next root", "Next root", [this] { document_.take_next_root(); })) {
  list_.set_name("diagnosis");
  list_.set_spacing(2);
  list_.set_margin_end(12);
  list_.set_hexpand();
  chart_.set_hexpand(false);
  chart_.set_size_request(380);
  details_.set_size_request(-1, 180);
  set_name("outcome");
  set_margin(6);
  append(make_line());
  append(details_);
  for (auto* signal : {&document.opened, &document.changed, &document.load_error_changed})
    signal->connect([this] { update(); });
  sources.changed.connect([this] { show_verdict(); });
  document.busy_changed.connect([this] { show_activity(); });
  document.progressed.connect([this] {
    plot();
    show_activity();
  });
  update();
}

Gtk::Widget& OutcomePanel::make_line() {
  verdict_.set_name("verdict");
  freedom_.set_name("freedom");
  unsaved_.set_name("unsaved source");
  progress_.set_valign(Gtk::Align::CENTER);
  wants_plot_.set_name("show convergence");
  wants_plot_.signal_toggled().connect([this] { open_or_close(); });
  Gtk::Box& line = make_row({&verdict_, &restore_, &next_root_, &unsaved_, &spacer(), &activity_,
                             &progress_, &freedom_, &wants_plot_});
  line.add_css_class("compact");
  return line;
}

void OutcomePanel::update() {
  show_verdict();
  list_details();
  plot();
}

// That of the last steps if they solved, and else that of the structure.
const Report& OutcomePanel::shown_report() const {
  if (document_.diagnosis) return *document_.diagnosis;
  const Report* report = document_.report.get();
  return report == nullptr || report->status == Status::NoSolve ? document_.snapshot->analysis
                                                                : *report;
}

void OutcomePanel::show_verdict() {
  const Snapshot* now = document_.snapshot.get();
  const bool is_sound = now != nullptr && shown_report().status == Status::Converged;
  const bool tells_of_values = is_sound && !document_.diagnosis;
  verdict_.set_text(verdict_of(document_));
  set_style(verdict_, "error", !is_sound);
  set_style(verdict_, "success", tells_of_values && document_.is_solved());
  set_style(verdict_, "warning", tells_of_values && document_.is_stale);
  freedom_.set_text(now == nullptr ? "" : now->freedom_text());
  set_style(freedom_, "error", now != nullptr && now->analysis.status != Status::Converged);
  unsaved_.set_visible(now != nullptr && sources_.first_modified() != nullptr);
  restore_.set_visible(document_.can_restore);
  const size_t roots = document_.report && !document_.is_stale ? document_.report->roots.size() : 0;
  next_root_.set_visible(roots > 1);
  next_root_.set_label(fmt::format("Root {} of {}; show the next", document_.root + 1, roots));
}

void OutcomePanel::show_activity() {
  const bool is_working = document_.is_busy() && !document_.is_ready();
  activity_.set_text(is_working ? as_utf8(document_.activity()) + "…" : "");
  progress_.set_visible(is_working && !document_.iterations.empty());
  open_or_close();
  if (document_.iterations.empty()) return;
  const Progress& now = document_.iterations.back();
  progress_.set_fraction(double(now.equations_solved) / std::max(now.equations, 1));
}

void OutcomePanel::list_details() {
  clear(list_);
  if (!document_.load_error.empty()) {
    if (document_.snapshot) add_text("The model stays as it was, as its file has errors.", "error");
    add_text(document_.load_error);
  }
  if (!document_.snapshot) return;
  for (const bool to_fix : {true, false}) offer_candidates(to_fix);
  for (const Finding& finding : shown_report().diagnosis) add_finding(finding);
  for (const std::string& note : shown_report().notes) add_text("Note: " + note, "dim-label");
}

// The plot comes unasked after a failure, and during a solve that is slow enough to watch.
void OutcomePanel::open_or_close() {
  constexpr double brief_seconds = 0.3;
  const bool is_slow = progress_.get_visible() && since_start_.seconds() > brief_seconds;
  const bool shows_plot = wants_plot_.get_active() ||
                          (!document_.iterations.empty() && (is_slow || document_.can_restore));
  const bool is_open = shows_plot || list_.get_first_child() != nullptr;
  chart_.set_visible(shows_plot);
  if (is_open == details_.get_visible()) return;
  details_.set_visible(is_open);
  resized.emit();
}

// The variables nearest the top of the model come first, as those are its specifications.
void OutcomePanel::offer_candidates(bool to_fix) {
  constexpr size_t most_buttons = 12;
  const Snapshot& now = *document_.snapshot;
  const Outline& outline = *document_.outline;
  std::vector<Index> all;
  for (Index v = 0; v < std::ssize(now.is_candidate); ++v) {
    if (now.is_candidate[v] != 0 && (now.state.fixed[v] == 0) == to_fix) all.push_back(v);
  }
  if (all.empty()) return;
  std::ranges::stable_sort(all, {}, [&](Index v) { return outline.depth_of(v); });
  auto& buttons = *Gtk::make_managed<Gtk::FlowBox>();
  buttons.set_selection_mode(Gtk::SelectionMode::NONE);
  buttons.set_max_children_per_line(most_buttons + 1);
  for (const Index v : std::span(all).first(std::min(all.size(), most_buttons))) {
    const std::string words = (to_fix ? "Fix " : "Free ") + outline.variable_name(v);
    Gtk::Button& button = make_button(
        words, "", [=, this] { document_.set(v, Model::Field::Fixed, to_fix ? "1" : "0"); });
    button.set_child(make_label(words));
    button.set_tooltip_text(words + " = " + now.unit_of(v).spell(now.state.value[v], 6));
    buttons.append(button);
  }
  if (all.size() > most_buttons) {
    buttons.append(make_button("all candidates", fmt::format("All {}…", all.size()),
                               [this] { document_.show_candidates.emit(-1); }));
  }
  buttons.add_css_class("compact");
  list_.append(buttons);
}

void OutcomePanel::add_text(const std::string& message, const char* style) {
  auto& text = *Gtk::make_managed<LinkedText>(document_, message);
  text.set_name("finding");
  if (style != nullptr) text.add_css_class(style);
  list_.append(text);
}

void OutcomePanel::add_finding(const Finding& finding) {
  static constexpr size_t most_links = 3;
  add_text(finding.message);
  const auto first_few = [](std::span<const Index> items) {
    return items.first(std::min(items.size(), most_links));
  };
  const auto new_row = [this]() -> Gtk::Box& {
    Gtk::Box& row = make_row({});
    row.set_margin_start(12);
    list_.append(row);
    return row;
  };
  add_equation_links(new_row(), document_, first_few(finding.equation_numbers), most_links);
  add_variable_links(new_row(), document_, first_few(finding.variable_numbers), most_links);
}

// Each block, or batch of blocks, starts a new line.
void OutcomePanel::plot() {
  chart::Chart chart{"",
                     {.label = "iterations, block after block", .is_whole = true},
                     {"largest relative residual", true},
                     {{}}};
  std::vector<chart::Point>& points = chart.series[0].points;
  double count = 0;
  for (const Progress& progress : document_.iterations) {
    if (progress.iteration == 1) points.push_back({not_a_number, not_a_number});
    points.push_back({++count, std::max(progress.residual, 1e-17)});
  }
  chart_.set_figure(points.empty() ? chart::Figure{} : chart::Figure{std::move(chart)});
  if (points.empty()) since_start_ = {};
  open_or_close();
}

}  // namespace qrcuda::gui
