#include "gui/pages/sweep_page.hpp"

#include <fmt/core.h>

#include "core/support/text.hpp"
#include "gui/widgets/row_views.hpp"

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

std::string SweepPage::Input::values() const {
  if (trimmed(to.get_text().raw()).empty()) return from.get_text();
  return fmt::format("{}:{}:{}{}", from.get_text().raw(), to.get_text().raw(),
                     count.get_value_as_int(), is_logarithmic.get_active() ? ":log" : "");
}

SweepPage::SweepPage(Document& document)
    : Gtk::Box(Gtk::Orientation::VERTICAL, 6),
      document_(document),
      start_(make_button("run sweep", "Sweep", [this] { start(); })),
      save_(make_button("save sweep", "Save rows…", [this] {
        save_rows(*this, document_, "sweep.csv", [run = run_] { return run->csv(); });
      })) {
  auto& grid = *Gtk::make_managed<Gtk::Grid>();
  grid.set_column_spacing(8);
  grid.set_row_spacing(4);
  for (const int number : {0, 1}) attach_input(grid, number);
  outputs_.set_name("sweep outputs");
  outputs_.set_placeholder_text("results, separated by commas");
  outputs_.set_hexpand();
  outputs_.signal_activate().connect([this] { start(); });
  style_.set_name("sweep style");
  set_choices(style_, {"Automatic", "Curves", "Contours"});
  style_.property_selected().signal_changed().connect([this] {
    if (run_) chart_.set_figure(run_->plot().figure(style()));
  });
  grid.attach(make_word("Plot"), 9, 0);
  grid.attach(outputs_, 10, 0);
  grid.attach(make_word("as"), 9, 1);
  grid.attach(make_row({&style_, &spacer(), &start_}), 10, 1);
  result_.set_name("sweep result");
  result_.set_hexpand();
  table_.selected.connect([this](int row) { load_row(row); });
  set_margin(8);
  append(grid);
  append(side_by_side(chart_, table_));
  append(make_row({&result_, &make_save_button(chart_, document, "sweep.svg"), &save_}));
  document.sweep_variable.connect([this](Index variable) { suggest(variable); });
  document.busy_changed.connect([this] {
    start_.set_sensitive(document_.is_ready());
    save_.set_sensitive(document_.is_ready() && run_);
  });
  document.opened.connect([this] { show_run(nullptr); });
  document.changed.connect([this] {
    for (Input& input : inputs_) show_units(input);
  });
}

void SweepPage::attach_input(Gtk::Grid& grid, int number) {
  Input& input = inputs_[number];
  const std::string suffix = number == 0 ? "" : " 2";
  for (const auto& [entry, name] : {std::pair{&input.name, "sweep input"},
                                    {&input.from, "sweep from"},
                                    {&input.to, "sweep to"}}) {
    entry->set_name(name + suffix);
    entry->set_width_chars(entry == &input.name ? 16 : 8);
    entry->set_max_width_chars(entry->get_width_chars());
    entry->signal_activate().connect([this] { start(); });
  }
  input.name.set_placeholder_text(number == 0 ? "a fixed variable" : "another, if any");
  input.name.signal_changed().connect([this, &input] { show_units(input); });
  input.from.set_tooltip_text("Or a list, such as 1, 2, 5, with no other end");
  input.count.set_name("sweep count" + suffix);
  input.count.set_value(number == 0 ? 101 : 5);
  input.is_logarithmic.set_margin_end(16);
  int column = 0;
  for (Gtk::Widget* part : std::initializer_list<Gtk::Widget*>{
           &make_word(number == 0 ? "Vary" : "and"), &input.name, &make_word("from"), &input.from,
           &make_word("to"), &input.to, &input.units,
           &make_row({&input.count, &make_word("points")}), &input.is_logarithmic}) {
    grid.attach(*part, column++, number);
  }
}

void SweepPage::show_units(Input& input) {
  input.units.set_text(units_of(document_, input.name.get_text()));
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
}

void SweepPage::start() {
  if (!document_.is_ready()) return;
  document_.finish_edits.emit();
  SweepRun::Wish wish{.outputs = split_names(outputs_.get_text().raw())};
  // The first runs along the plots, so it has to change fastest.
  for (Input* input : {&inputs_[1], &inputs_[0]}) {
    input->count.update();
    const std::string name(trimmed(input->name.get_text().raw()));
    if (!name.empty()) wish.sides.emplace_back(name, input->values());
  }
  document_.iterations.clear();
  document_.progressed.emit();
  document_.request("Sweeping", [this, wish](Session& session, const plugin::Controls& controls) {
    const auto show = [this](const sweep::Plot& plot) {
      document_.post([this, plot] { chart_.set_figure(plot.figure(style())); });
    };
    return [this, run = std::make_shared<const SweepRun>(wish, session, controls, show)] {
      show_run(run);
    };
  });
}

void SweepPage::show_run(std::shared_ptr<const SweepRun> run) {
  table_.remove_columns();
  run_ = document_.outline ? std::move(run) : nullptr;
  chart_.set_figure(run_ ? run_->plot().figure(style()) : chart::Figure{});
  result_.set_text("");
  if (!run_) return;
  const sweep::Summary& summary = run_->summary();
  const std::string outcome =
      fmt::format("{} of {} converged in {}{}.", summary.converged,
                  counted(summary.scenarios, "scenario"), duration(summary.sweep_seconds),
                  summary.finished < summary.scenarios ? ", before the stop" : "");
  result_.set_text(outcome +
                   (summary.notes.empty() ? " Click on a row to load it." : " The log has notes."));
  document_.logged.emit("Sweep: " + outcome);
  for (const std::string& note : summary.notes) document_.logged.emit("    " + note);
  list_rows(
      table_, run_->columns(), summary.finished, [this](size_t row) { return run_->row(row); },
      [this](size_t row) { return status_of(run_->row(row)); });
}

void SweepPage::load_row(int row) {
  document_.iterations.clear();
  document_.change("Solving", fmt::format("Scenario {}", row + 1),
                   [run = run_, row](Session& session, const plugin::Controls& controls) {
                     return std::make_shared<const Report>(run->load(row, session, controls));
                   });
}

}  // namespace qrcuda::gui
