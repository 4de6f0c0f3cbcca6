#include <fmt/core.h>
#include <unistd.h>

#include <future>
#include <nlohmann/json.hpp>
#include <utility>

#include "core/support/file.hpp"
#include "core/support/parallel.hpp"
#include "core/support/text.hpp"
#include "hosts/cli/run.hpp"
#include "hosts/session/summary.hpp"
#include "hosts/studies/uncertainty.hpp"
#include "hosts/sweep/output_file.hpp"
#include "hosts/sweep/plot.hpp"
#include "hosts/sweep/rounds.hpp"
#include "hosts/sweep/setup.hpp"
#include "hosts/sweep/structures.hpp"

namespace qrcuda::cli {
namespace {

using namespace sweep;

std::string digest_of(Run& run, const Arguments& arguments) {
  const Model& model = run.session.model();
  std::vector<std::string> steps{model.name(), arguments.steps};
  steps.insert(steps.end(), arguments.assignments.begin(), arguments.assignments.end());
  if (run.saved) steps.push_back(run.case_text);
  return digest_of_model(model, steps);
}

// Ranks on different machines may find different files under one name.
bool ranks_agree(const std::string& model, const std::string& cases, Communicator& ranks) {
  for (const auto& [digest, what] : {std::pair(model, "another model, or other steps"),
                                     std::pair(cases, "other cases or columns")}) {
    const std::vector<std::string> all = ranks.allgather(digest);
    const auto odd =
        std::ranges::find_if(all, [&](const std::string& one) { return one != all[0]; });
    if (odd == all.end()) continue;
    if (ranks.rank() == 0)
      print_message(
          fmt::format("qrcuda: rank {} has read {} than rank 0", odd - all.begin(), what));
    return false;
  }
  return true;
}

// Where the rows go, and the progress bar.
class Destination : public Sink {
 public:
  Destination(const Arguments& arguments, Run& run, const Cases& cases, const Columns& columns,
              Summary& summary)
      : arguments_(arguments), terminal_(run.terminal), columns_(columns), summary_(summary) {
    const bool has_histograms = cases.has_samples() || arguments.summarises;
    if (arguments.summarises || (has_histograms && !arguments.plot.empty()))
      uncertainty_.emplace(cases, columns);
    if (!has_histograms && !arguments.plot.empty()) plot_.emplace(cases, columns);
    if (arguments.output.ends_with(".csv")) {
      open_csv(run, cases);
    } else if (!arguments.output.empty()) {
      json_file_.emplace(arguments.output);
    }
    opening_ = json_opening(columns);
    if (!csv_file_ && (is_json() || has_rows()))
      waiting_ = is_json() ? opening_ : csv_header(columns);
  }

  void add(const sweep::Row& row) override {
    observe(row);
    if (csv_file_) return csv_file_->add(row);
    if (!has_rows()) return;
    is_json() ? append_json_row(columns_, row, std::exchange(is_first_, false), waiting_)
              : append_csv_row(columns_, row, waiting_);
  }

  void flush() override {
    if (csv_file_) {
      csv_file_->flush();
    } else if (json_file_) {
      json_file_->append(waiting_);
    } else {
      if (isatty(STDOUT_FILENO) != 0) terminal_.clear_line();
      print(waiting_);
    }
    waiting_.clear();
    terminal_.show_bar(summary_.finished - summary_.resumed, summary_.scenarios - summary_.resumed);
  }

  void close() {
    const auto say = [&](const std::string& note) { summary_.notes.push_back(note); };
    if (csv_file_) csv_file_->finish(summary_, say);
    if (json_file_ && !summary_.is_worth_keeping()) keep_previous(arguments_.output, say);
    nlohmann::ordered_json members = members_of(summary_);
    if (arguments_.summarises) members.update(uncertainty_->json());
    if (!csv_file_ && is_json()) waiting_ += json_closing(members);
    flush();
    terminal_.clear_line();
    if (json_file_) json_file_->commit();
    if (arguments_.json && !arguments_.output.empty()) print(opening_ + json_closing(members));
    if (arguments_.summarises && !arguments_.json) print(uncertainty_->text());
    if (!arguments_.plot.empty() && summary_.finished > 0)
      write_file(arguments_.plot, chart::to_svg(plot_ ? plot_->figure() : uncertainty_->figure()));
  }

 private:
  bool is_json() const { return json_file_ || arguments_.json; }
  bool has_rows() const { return !arguments_.summarises || !arguments_.output.empty(); }

  void observe(const sweep::Row& row) {
    if (plot_) plot_->add(row);
    if (uncertainty_) uncertainty_->add(row);
  }

  void open_csv(Run& run, const Cases& cases) {
    const auto say = [](const std::string& note) { print_message("Note: " + note); };
    csv_file_.emplace(arguments_.output, digest_of(run, arguments_), cases, columns_,
                      Method{run.session.plugin().name(), run.request.controls.settings,
                             arguments_.one_at_a_time});
    if (!arguments_.resumes) return csv_file_->begin(say);
    csv_file_->resume(
        [&](const sweep::Row& row) {
          summary_.resumed = ++summary_.finished;
          summary_.converged += row.status == Status::Converged ? 1 : 0;
          observe(row);
        },
        [&](const std::string& note) { summary_.notes.push_back(note); });
  }

  const Arguments& arguments_;
  Terminal& terminal_;
  const Columns& columns_;
  Summary& summary_;
  std::optional<Plot> plot_;
  std::optional<studies::Uncertainty> uncertainty_;
  std::optional<OutputFile> csv_file_;
  std::optional<Draft> json_file_;
  std::string opening_, waiting_;
  bool is_first_ = true;
};

struct Nowhere : Sink {
  void add(const sweep::Row& /*row*/) override {}
};

void check_arguments(const Arguments& arguments) {
  check_target(arguments.output, {".csv", ".json"});
  check_target(arguments.plot, {".svg"});
  if (arguments.ranges.empty() && arguments.cases.empty() && arguments.samples.phrases.empty()) {
    throw InputError("a sweep needs --vary NAME=FROM:TO:COUNT or --cases FILE.csv, or --sample");
  }
  if (arguments.resumes && !arguments.output.ends_with(".csv"))
    throw InputError("--resume needs --output FILE.csv");
  refuse_to_replace_cases(arguments);
}

void print_summary(const Summary& summary) {
  const std::int64_t solved_now = summary.finished - summary.resumed;
  std::string text =
      fmt::format("{} of {} converged", summary.converged, counted(summary.scenarios, "scenario"));
  if (summary.finished < summary.scenarios)
    text += fmt::format("; interrupted after {}", summary.finished);
  if (summary.resumed > 0) text += fmt::format("; {} were there already", summary.resumed);
  print_message(fmt::format("{}: {} on the {} of {}, {:.0f} per second, after {} to start.", text,
                            duration(summary.sweep_seconds), summary.is_on_gpu ? "GPU" : "CPU",
                            counted(summary.ranks, "rank"),
                            double(solved_now) / summary.sweep_seconds,
                            duration(summary.startup_seconds)));
  if (summary.solved_alone > 0) {
    print_message(fmt::format("Note: {} went to the single solver.",
                              counted(summary.solved_alone, "scenario")));
  }
  for (const std::string& note : summary.notes) print_message("Note: " + note);
}

int run_sweep(const Arguments& arguments, Run& run, Communicator& ranks) {
  Model& model = run.session.model();
  Cases cases;
  if (!arguments.cases.empty()) cases.add_table(model, arguments.cases, read_file(arguments.cases));
  if (!arguments.samples.phrases.empty()) cases.add_samples(model, arguments.samples);
  for (const std::string& range : arguments.ranges) cases.add_side(model, range);
  const Columns columns = make_columns(model, cases,
                                       {arguments.prints, arguments.sensitivities,
                                        arguments.units == "model", arguments.counts_folds});
  if (columns.outputs.empty() &&
      (!arguments.plot.empty() || arguments.sensitivities || arguments.summarises)) {
    throw InputError("name the results that you want with --print");
  }
  if (ranks.size() > 1 &&
      !ranks_agree(digest_of(run, arguments), digest_of_cases(cases, columns), ranks))
    return exit_bad_input;
  plugin::SweepControls controls =
      make_controls(run.session.completed(run.request.controls), cases, columns);
  controls.is_chained = arguments.one_at_a_time;
  controls.local_rank = ranks.local_rank();
  controls.local_ranks = ranks.local_size();
  controls.scenario_count = (cases.count() - 1) / ranks.size() + 1;
  Rounds rounds{cases, controls.result_count(), arguments.staleness,
                controls.base.monitor.should_stop};
  const plugin::Settings::value_type one_thread{"threads", "1"};
  const bool has_threads = std::ranges::count(controls.base.settings, one_thread) == 0;
  const auto solver = begin_sweep(run.session, columns, std::move(controls), &run.request);
  rounds.overlaps =
      ranks.rank() == 0 && (has_threads || ranks.size() > 1 || solver->status().is_on_gpu);

  Summary summary;
  summary.notes = run.warnings();
  std::ranges::copy(run.session.review(run.request.controls, cases.ranges()),
                    std::back_inserter(summary.notes));
  summary.notes.insert(summary.notes.end(), cases.notes().begin(), cases.notes().end());
  std::optional<Destination> destination;
  if (ranks.rank() == 0) destination.emplace(arguments, run, cases, columns, summary);
  ranks.broadcast({reinterpret_cast<char*>(&summary.finished), sizeof summary.finished}, 0);
  summary.startup_seconds = run.clock.seconds();
  Nowhere nowhere;
  run_rounds(rounds, *solver, ranks, destination ? static_cast<Sink&>(*destination) : nowhere,
             summary);
  if (!destination) return exit_solved;
  destination->close();
  print_summary(summary);
  return summary.converged == summary.scenarios ? exit_solved : exit_not_solved;
}

}  // namespace

int sweep_model(const Arguments& arguments) {
  check_arguments(arguments);
  // MPI takes as long to start as a large model takes to read.
  auto opening = std::async(launched_ranks() > 1 ? std::launch::async : std::launch::deferred,
                            [&] { return std::make_unique<Run>(arguments, arguments.prints); });
  std::unique_ptr<Communicator> ranks = join_launched_ranks();
  const std::unique_ptr<Run> run = opening.get();
  refuse_several_roots(run->request.controls.settings);
  share_processors(ranks->local_size());
  run->run_steps(ranks->rank() == 0);
  int status = exit_not_solved;
  if (ranks->allreduce_max(run->has_base_case() ? 0 : 1) == 0) {
    status = run_sweep(arguments, *run, *ranks);
  } else if (ranks->rank() == 0) {
    run->refuse("There is no sweep, as the base case is ", arguments.json);
  }
  ranks.reset();
  exit_now(status);
}

}  // namespace qrcuda::cli
