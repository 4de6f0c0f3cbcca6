#include "gui/pages/studies/sweep_page.hpp"

#include <fmt/core.h>

#include "core/support/text.hpp"

namespace qrcuda::gui {
namespace {

// With all that sets its root apart.
std::string status_of(const sweep::Row& row) {
  if (row.status != Status::Converged) return std::string(name_of(row.status));
  const Route& route = row.route;
  std::string text = route.folds > 0    ? "past " + counted(route.folds, "fold")
                     : route.has_path() ? "converged"
                                        : "no path";
  return text + (route.is_trivial ? ", trivial" : route.is_singular ? ", singular" : "");
}

}  // namespace

SweepPage::Input::Input(StudyForm& form, bool is_first)
    : suffix(is_first ? "" : " 2"),
      name(form.entry("input" + suffix, 16, is_first ? "a fixed variable" : "another, if any")),
      from(form.quantity("from" + suffix, name)),
      to(form.quantity("to" + suffix, name)),
      count(form.count("count" + suffix, is_first ? 101 : 5, 2, 100'000)),
      is_logarithmic(form.flag("logarithmic" + suffix, "logarithmic")) {
  from.set_tooltip_text("Or a list, such as 1, 2, 5, with no other end");
  is_logarithmic.set_margin_end(16);
}

std::string SweepPage::Input::values() const {
  if (text_in(to).empty()) return text_in(from);
  return fmt::format("{}:{}:{}{}", text_in(from), text_in(to), count.get_value_as_int(),
                     is_logarithmic.get_active() ? ":log" : "");
}

SweepPage::SweepPage(Document& document)
    : StudyPage(document, {"sweep", "Sweep", "Sweeping",
                           "Name a fixed variable to vary, and the results to plot."}) {
  const auto row = [](const char* verb, Input& input, const char* word, Gtk::Widget& last) {
    return std::vector<Gtk::Widget*>{&make_word(verb),
                                     &input.name,
                                     &make_word("from"),
                                     &input.from,
                                     &make_word("to"),
                                     &input.to,
                                     &input.count,
                                     &make_word("points"),
                                     &input.is_logarithmic,
                                     &make_word(word),
                                     &last};
  };
  prepend(make_grid({row("Vary", inputs_[0], "Plot", outputs_),
                     row("and", inputs_[1], "as", make_row({&style_, &spacer(), &start_}))}));
  style_.property_selected().signal_changed().connect([this] {
    if (run_) chart_.set_figure(run_->plot().figure(style()));
  });
  table_.selected.connect([this](int number) { load_row(number); });
  document.sweep_variable.connect([this](Index variable) { suggest(variable); });
  document.opened.connect([this] { run_ = nullptr; });
}

void SweepPage::suggest(Index variable) {
  const Snapshot& now = *document_.snapshot;
  const double value = now.unit_of(variable).from_si(now.state.value[variable]);
  const std::string& name = document_.outline->variable_name(variable);
  const std::string first = inputs_[0].name.get_text();
  Input& input = inputs_[first.empty() || first == name ? 0 : 1];
  input.name.set_text(name);
  input.from.set_text(fmt::format("{:.3g}", 0.9 * value));
  input.to.set_text(fmt::format("{:.3g}", value == 0 ? 1 : 1.1 * value));
  document_.finish_edits.emit();
}

StudyPage::Work SweepPage::work() {
  SweepRun::Wish wish{.outputs = split_names(text_in(outputs_))};
  // The first runs along the plots, so it has to change fastest.
  for (const Input* input : {&inputs_[1], &inputs_[0]}) {
    if (!text_in(input->name).empty())
      wish.sides.emplace_back(text_in(input->name), input->values());
  }
  return [this, wish](Session& session, const plugin::Controls& controls) {
    const auto show = [this](const sweep::Plot& plot) {
      document_.post([this, plot] { chart_.set_figure(plot.figure(style())); });
    };
    return [this, run = std::make_shared<const SweepRun>(wish, session, controls, show)] {
      show_run(run);
    };
  };
}

void SweepPage::show_run(const std::shared_ptr<const SweepRun>& run) {
  if (!begin_showing()) return;
  run_ = run;
  chart_.set_figure(run->plot().figure(style()));
  const sweep::Summary& summary = run->summary();
  std::vector<std::string> lines = summary.notes;
  lines.insert(
      lines.begin(),
      fmt::format("{} of {} converged in {}{}. A click on a row loads it.", summary.converged,
                  counted(summary.scenarios, "scenario"), duration(summary.sweep_seconds),
                  summary.finished < summary.scenarios ? ", before the stop" : ""));
  show_outcome(lines);
  csv_ = [run] { return run->csv(); };
  list_rows(
      run->columns(), summary.finished, [run](size_t row) { return run->row(row); },
      [run](size_t row) { return status_of(run->row(row)); });
}

void SweepPage::load_row(int row) {
  document_.forget_iterations();
  document_.change("Solving", fmt::format("Scenario {}", row + 1),
                   [run = run_, row](Session& session, const plugin::Controls& controls) {
                     return std::make_shared<const Report>(run->load(row, session, controls));
                   });
}

}  // namespace qrcuda::gui
