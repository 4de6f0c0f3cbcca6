#include "gui/pages/outcome_panel.hpp"

#include <fmt/core.h>

#include "core/support/text.hpp"
#include "gui/widgets/links.hpp"

namespace qrcuda::gui {
namespace {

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
    return fmt::format("Converged in {} and {}; the largest relative residual is {:.1e}",
                       counted(report->iterations, "iteration"), duration(report->seconds.total),
                       report->residual);
  }
  std::string status(name_of(report->status));
  std::ranges::replace(status, '_', ' ');
  return "Not solved: " + status;
}

}  // namespace

OutcomePanel::OutcomePanel(Document& document)
    : document_(document),
      restore_(make_button("restore", "Restore earlier values", [this] { document_.restore(); })),
      next_root_(make_button("next root", "Next root", [this] { document_.take_next_root(); })) {
  verdict_.set_name("verdict");
  verdict_.set_hexpand();
  list_.set_name("diagnosis");
  list_.set_spacing(2);
  list_.set_margin_end(12);
  chart_.set_hexpand(false);
  chart_.set_size_request(380, 140);
  set_spacing(12);
  set_margin(8);
  append(make_column({&make_row({&verdict_, &restore_, &next_root_}), &scrolled(list_)}));
  append(chart_);
  document.opened.connect([this] { update(); });
  document.changed.connect([this] { update(); });
  document.progressed.connect([this] { plot(); });
}

void OutcomePanel::update() {
  clear(list_);
  plot();
  restore_.set_visible(document_.can_restore);
  const size_t roots = document_.report && !document_.is_stale ? document_.report->roots.size() : 0;
  next_root_.set_visible(roots > 1);
  next_root_.set_label(fmt::format("Root {} of {}; show the next", document_.root + 1, roots));
  if (!document_.snapshot) return verdict_.set_text("");
  const Report& analysis = document_.snapshot->analysis;
  const Report* report = document_.report.get();
  const Report& shown = report == nullptr || report->status == Status::NoSolve ? analysis : *report;
  verdict_.set_text(verdict_of(report, analysis, document_.is_stale));
  set_style(verdict_, "error", shown.status != Status::Converged);
  set_style(verdict_, "success",
            &shown == report && shown.status == Status::Converged && !document_.is_stale);
  set_style(verdict_, "warning", shown.status == Status::Converged && document_.is_stale);
  for (const bool to_fix : {true, false}) offer_candidates(to_fix);
  for (const Finding& finding : shown.diagnosis) add_finding(finding);
  for (const std::string& note : shown.notes)
    list_.append(make_paragraph("Note: " + note, "dim-label"));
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
  buttons.add_css_class("candidates");
  list_.append(buttons);
}

void OutcomePanel::add_finding(const Finding& finding) {
  static constexpr size_t most_links = 3;
  const bool quotes_source = finding.message.find('\n') != std::string::npos;
  list_.append(make_paragraph(finding.message, quotes_source ? "monospace" : nullptr));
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
}

}  // namespace qrcuda::gui
