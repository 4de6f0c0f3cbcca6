#include "gui/pages/studies/uncertainty_page.hpp"

#include <fmt/core.h>

#include "core/support/text.hpp"
#include "hosts/studies/uncertainty.hpp"
#include "hosts/sweep/rounds.hpp"
#include "hosts/sweep/setup.hpp"

namespace qrcuda::gui {
namespace {

// There is more room below than beside.
studies::Table transposed(const studies::Table& table) {
  studies::Table columns(table[0].size());
  for (const auto& row : table) {
    for (size_t k = 0; k < row.size(); ++k) columns[k].push_back(row[k]);
  }
  return columns;
}

}  // namespace

// It is made on the worker.
struct UncertaintyPage::Spread {
  Spread(const sweep::SampleChoice& samples, std::span<const std::string> outputs, Session& session,
         const plugin::Controls& controls) {
    if (samples.phrases.empty())
      throw InputError("Name the random inputs, with their distributions.");
    sweep::Cases cases;
    cases.add_samples(session.model(), samples);
    const sweep::Columns columns =
        sweep::make_columns(session.model(), cases, {outputs, false, true});
    if (columns.outputs.empty()) throw InputError("Name the results to plot.");
    studies::Uncertainty uncertainty(cases, columns);
    summary.notes = session.review(controls, cases.ranges());
    const plugin::SweepControls own =
        sweep::make_controls(session.completed(controls), cases, columns);
    sweep::run_rounds({cases, own.result_count(), 0, controls.monitor.should_stop},
                      *session.begin_sweep(own), *sweep::make_single_process(), uncertainty,
                      summary);
    remarks = uncertainty.remarks();
    if (summary.converged == 0) return;
    table = uncertainty.table();
    figure = uncertainty.figure();
  }

  sweep::Summary summary;
  std::vector<std::string> remarks;
  studies::Table table;
  chart::Figure figure;
};

UncertaintyPage::UncertaintyPage(Document& document)
    : StudyPage(document,
                {"uncertainty", "Sample", "Sampling",
                 "Give some fixed variables distributions, and name the results to plot."}) {
  prepend(make_grid(
      {{&make_word("Draw"), &inputs_, &make_word("Plot"), &outputs_},
       {&make_word("Correlations"), &correlations_, &make_word("Samples"),
        &make_row({&count_, &make_word("seed"), &seed_, &is_sobol_, &spacer(), &start_})}}));
}

StudyPage::Work UncertaintyPage::work() {
  const sweep::SampleChoice samples{.phrases = split_phrases(text_in(inputs_)),
                                    .correlations = split_phrases(text_in(correlations_), ";"),
                                    .count = count_.get_value_as_int(),
                                    .seed = std::uint64_t(seed_.get_value_as_int()),
                                    .is_sobol = is_sobol_.get_active(),
                                    .is_bare_si = false};
  return [this, samples, outputs = split_names(text_in(outputs_))](
             Session& session, const plugin::Controls& controls) {
    return [this, spread = Spread(samples, outputs, session, controls)] { show_spread(spread); };
  };
}

void UncertaintyPage::show_spread(const Spread& spread) {
  if (!begin_showing()) return;
  const sweep::Summary& summary = spread.summary;
  std::vector<std::string> lines{
      fmt::format("{} of {} converged in {}{}.", summary.converged,
                  counted(summary.scenarios, "sample"), duration(summary.sweep_seconds),
                  summary.finished < summary.scenarios ? ", before the stop" : "")};
  std::ranges::copy(spread.remarks, std::back_inserter(lines));
  std::ranges::copy(summary.notes, std::back_inserter(lines));
  show_outcome(lines);
  if (spread.table.empty()) return;
  chart_.set_figure(spread.figure);
  list_cells(transposed(spread.table));
  csv_ = [table = spread.table] { return studies::to_csv(table); };
}

}  // namespace qrcuda::gui
