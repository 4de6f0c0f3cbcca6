#include "gui/document/sweep_run.hpp"

#include <fmt/core.h>

#include "hosts/sweep/rounds.hpp"
#include "hosts/sweep/setup.hpp"
#include "hosts/sweep/structures.hpp"

namespace qrcuda::gui {
namespace {

sweep::Cases cases_of(const SweepRun::Wish& wish, Model& model) {
  if (wish.sides.empty()) throw InputError("Name the variable to vary.");
  sweep::Cases cases;
  for (const auto& [name, values] : wish.sides) cases.add_side(model, name, values);
  return cases;
}

}  // namespace

SweepRun::SweepRun(const Wish& wish, Session& session, const plugin::Controls& controls,
                   ShowPlot show)
    : cases_(cases_of(wish, session.model())),
      columns_(sweep::make_columns(session.model(), cases_, {wish.outputs, false, true})),
      plot_(cases_, columns_),
      base_(session.model().image()),
      show_(std::move(show)) {
  constexpr double most_numbers = 2e7;
  if (columns_.outputs.empty()) throw InputError("Name the results to plot.");
  if (double(cases_.count()) * double(columns_.units.size()) > most_numbers)
    throw InputError("That is over 20 million numbers. Use qrcuda sweep, which writes to a file.");
  summary_.notes = session.review(controls, cases_.ranges());
  const plugin::SweepControls own =
      sweep::make_controls(session.completed(controls), cases_, columns_);
  sweep::run_rounds({cases_, own.result_count(), 0, controls.monitor.should_stop},
                    *sweep::begin_sweep(session, columns_, own), *sweep::make_single_process(),
                    *this, summary_);
}

void SweepRun::add(const sweep::Row& row) {
  plot_.add(row);
  inputs_.insert(inputs_.end(), row.inputs.begin(), row.inputs.end());
  statuses_.push_back(row.status);
  routes_.push_back(row.route);
  results_.insert(results_.end(), row.results.begin(), row.results.end());
}

void SweepRun::flush() {
  if (since_shown_.seconds() < 0.2) return;
  since_shown_ = {};
  show_(plot_);
}

sweep::Row SweepRun::row(size_t number) const {
  const size_t inputs = columns_.inputs.size(), outputs = columns_.outputs.size();
  return {std::span(inputs_).subspan(number * inputs, inputs),
          statuses_[number],
          std::span(results_).subspan(number * outputs, outputs),
          {},
          routes_[number]};
}

std::string SweepRun::csv() const {
  std::string text = sweep::csv_header(columns_);
  for (size_t k = 0; k < statuses_.size(); ++k) sweep::append_csv_row(columns_, row(k), text);
  return text;
}

// Solving again takes the row's own path. Where a search found its root, its outputs are the start.
Report SweepRun::load(size_t number, Session& session, const plugin::Controls& controls) const {
  for (const NamedValue& input : columns_.inputs) {
    if (input.variable < 0)
      throw InputError(
          fmt::format("That row is of another structure. Give {} its value in the tree, and solve.",
                      input.name));
  }
  Model& model = session.model();
  const sweep::Row own = row(number);
  const bool is_solved = own.status == Status::Converged;
  model.restore(base_);
  if (own.route.has_path()) session.run({.steps = "SOLVE", .controls = controls});
  for (size_t k = 0; is_solved && !own.route.has_path() && k < own.results.size(); ++k)
    model.set(columns_.outputs[k].variable, Model::Field::Value, own.results[k]);
  for (size_t k = 0; k < own.inputs.size(); ++k)
    model.set(columns_.inputs[k].variable, Model::Field::Value, own.inputs[k]);
  Report report = session.run({.steps = "SOLVE", .controls = controls});
  const State& state = model.state();
  for (size_t k = 0; is_solved && report.status == Status::Converged && k < own.results.size();
       ++k) {
    const NamedValue& output = columns_.outputs[k];
    const double found = state.value[output.variable];
    if (std::fabs(found - own.results[k]) <=
        1e-5 * std::fabs(found) + 1e-9 * std::fabs(state.nominal[output.variable])) {
      continue;
    }
    report.notes.push_back(fmt::format("This is another root than the sweep's: {} is {}, not {}.",
                                       output.name, output.unit.spell(found, 7),
                                       output.unit.spell(own.results[k], 7)));
    break;
  }
  return report;
}

}  // namespace qrcuda::gui
