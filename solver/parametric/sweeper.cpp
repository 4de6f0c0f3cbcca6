#include "solver/parametric/sweeper.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "solver/diagnosis/wording.hpp"
#include "solver/verification.hpp"

namespace qrcuda::parametric {

Sweeper::Sweeper(const System& system, const Names& names, Solver& solver, Request request)
    : names_(names),
      solver_(solver),
      study_(system, std::move(request)),
      cpu_(system, 1),
      linear_(study_.downstream.batch, study_.box,
              cpu_.make_evaluator(study_.downstream.batch, study_.box, 1), linear::Method::Lu),
      pool_(study_, cpu_, notes_),
      budget_(study_.request.options.effort),
      may_use_tiles_(study_.downstream.batch.size() > 0) {
  std::vector<double> inputs;
  for (const Index input : study_.request.inputs)
    inputs.push_back(study_.request.state.value[input]);
  std::vector<double> start;
  if (solve_from_nearest(inputs, budget_.whole(), start).status == Status::Converged)
    choose_pivots();
}

void Sweeper::solve(const Scenarios& scenarios) {
  int first = 0;
  for (; first < scenarios.count() && !(may_use_tiles_ && pool_.is_ready()); ++first) {
    solve_alone(scenarios.part(first, 1));
    // Ever more seldom, as a Jacobian that is singular here may be so everywhere.
    const bool is_due = solved_alone_ < 16 || solved_alone_ % 64 == 0;
    if (scenarios.statuses[first] == Status::Converged && is_due) choose_pivots();
  }
  if (first < scenarios.count()) solve_together(scenarios.part(first, scenarios.count() - first));
  retry_given_up();
  note_kink();
}

void Sweeper::solve_together(const Scenarios& scenarios) {
  const Start before = study_.starts.latest();
  std::vector<Ending> endings = pool_.solve(scenarios);
  if (study_.starts.latest() != before) retry_hard_ones(scenarios, endings);
  // Each has had its verdict. The reference evaluator audits one, for a fault in the kernels.
  const Start sample = study_.starts.latest();
  if (sample != before && !study_.holds(study_.downstream.solved, *sample)) {
    notes_.emplace_back(
        "A scenario failed the final check, so from there on each is solved alone.");
    may_use_tiles_ = false;
    std::ranges::fill(endings, Ending::Hard);
  }
  bool has_new_point = false;
  for (int k = 0; k < scenarios.count(); ++k) {
    if (endings[k] == Ending::Solved) {
      scenarios.statuses[k] = Status::Converged;
      continue;
    }
    solve_alone(scenarios.part(k, 1));
    has_new_point = has_new_point || scenarios.statuses[k] == Status::Converged;
  }
  if (has_new_point && std::ranges::count(endings, Ending::PoorPivots) > scenarios.count() / 8) {
    choose_pivots();
  }
}

// Their neighbours have just given them nearer starts.
void Sweeper::retry_hard_ones(const Scenarios& scenarios, std::vector<Ending>& endings) {
  std::vector<int> hard;
  std::vector<double> inputs;
  for (int k = 0; k < scenarios.count(); ++k) {
    if (endings[k] != Ending::Hard) continue;
    hard.push_back(k);
    std::ranges::copy(scenarios.part(k, 1).inputs, std::back_inserter(inputs));
  }
  if (hard.empty()) return;
  const Scenarios shape = scenarios.part(0, hard.size());
  std::vector<Status> statuses(hard.size());
  std::vector<double> outputs(shape.outputs.size());
  std::vector<double> sensitivities(shape.sensitivities.size());
  const Scenarios again{inputs, statuses, outputs, sensitivities};
  const std::vector<Ending> new_endings = pool_.solve(again);
  for (size_t k = 0; k < hard.size(); ++k) {
    const Scenarios own = scenarios.part(hard[k], 1);
    endings[hard[k]] = new_endings[k];
    std::ranges::copy(again.part(k, 1).outputs, own.outputs.begin());
    std::ranges::copy(again.part(k, 1).sensitivities, own.sensitivities.begin());
  }
}

void Sweeper::solve_alone(const Scenarios& scenario) {
  std::ranges::fill(scenario.outputs, not_a_number);
  std::ranges::fill(scenario.sensitivities, not_a_number);
  scenario.statuses[0] = Status::Interrupted;
  if (study_.should_stop()) return;
  ++solved_alone_;
  const Report report = search(scenario);
  if (report.status != Status::Converged) note_failure(scenario.inputs, report);
}

Report Sweeper::search(const Scenarios& scenario) {
  std::vector<double> start;
  double effort = budget_.first_try();
  const auto attempt = [&] {
    Report report = solve_from_nearest(scenario.inputs, effort, start);
    if (depends_on_values(report.status)) budget_.note_failure(effort, report.effort_spent);
    return report;
  };
  Report report = attempt();
  // A failure that was not for want of effort, such as a root beyond a bound, spends next to none.
  const auto was_cut_short = [&] {
    return depends_on_values(report.status) && effort < budget_.whole() &&
           report.effort_spent > effort / 4;
  };
  const bool gets_whole = was_cut_short() && budget_.is_due_for_whole();
  if (gets_whole) {
    effort = budget_.whole();
    report = attempt();
  }
  scenario.statuses[0] = report.status;
  if (report.status == Status::Converged) {
    budget_.note_success(report.effort_spent, gets_whole);
    study_.report(start, scenario);
  } else if (was_cut_short()) {
    given_up_.push_back({scenario, nearest_start(scenario.inputs), effort});
  }
  return report;
}

// Last to first, as a root that was found later may lead back to these, one after another.
void Sweeper::retry_given_up() {
  std::vector<GivenUp> earlier = std::exchange(given_up_, {});
  bool has_any = false;
  for (; !earlier.empty() && !study_.should_stop(); earlier.pop_back()) {
    const auto& [scenario, start, effort] = earlier.back();
    if (nearest_start(scenario.inputs) != start || budget_.first_try() > effort) search(scenario);
    has_any = has_any || scenario.statuses[0] != Status::Converged;
  }
  given_up_.clear();
  if (!has_any || std::exchange(has_noted_shortening_, true)) return;
  notes_.emplace_back(
      "After a whole search had been in vain, further scenarios were given up after a shorter one. "
      "A higher effort lengthens it.");
}

Start Sweeper::nearest_start(std::span<const double> inputs) const {
  return study_.starts.latest() ? study_.starts.nearest(inputs) : nullptr;
}

Report Sweeper::solve_from_nearest(std::span<const double> inputs, double effort,
                                   std::vector<double>& start) {
  Request& request = study_.request;
  State state = request.state;
  if (const Start nearest = nearest_start(inputs)) state.value = study_.values_at(*nearest);
  for (size_t k = 0; k < inputs.size(); ++k) state.value[request.inputs[k]] = inputs[k];
  Options options = request.options;
  options.roots = 1;
  options.effort = effort;
  options.backend = BackendChoice::Cpu;  // One scenario does not repay a second set of kernels.
  const Report report = solver_.solve(state, options, {request.monitor.should_stop});
  work_alone_ += work_of(report);
  if (report.status != Status::Converged) return report;
  const reference::SystemPoint all(study_.system, state.value);
  const Batch& batch = study_.downstream.batch;
  for (const Index v : batch.variables) start.push_back(all[v]);
  is_linearized_ = batch.size() > 0 && linear_.move_to(start).defined;
  if (is_linearized_) std::ranges::copy(linear_.tangents(), std::back_inserter(start));
  start.resize(scenarios::bend_place(batch), not_a_number);
  if (!std::exchange(has_solution_, true)) request.state.value = std::move(state.value);
  study_.starts.add(start);
  return report;
}

void Sweeper::choose_pivots() {
  if (!may_use_tiles_ || !is_linearized_) return;
  auto [matrix, slots] = linear_.equilibrated();
  for (int& slot : slots) slot += pool_.slots().jacobian;
  try {
    using enum scenarios::Ordering;
    if (auto elimination = scenarios::plan_elimination(matrix, slots, pool_.slots(),
                                                       is_on_gpu() ? LeastDepth : LeastWork))
      pool_.use(std::move(*elimination));
  } catch (const std::length_error& error) {
    notes_.push_back(fmt::format("Each scenario is solved alone, as {}.", error.what()));
    may_use_tiles_ = false;
  }
}

void Sweeper::add_start(std::span<const double> start) {
  const Batch& batch = study_.downstream.batch;
  const Start own = study_.starts.latest();
  if (own && start.size() != own->size()) {
    throw InputError("this start is from another sweep");
  }
  if (!own) return;  // The blocks that no input reaches have to be solved here first.
  std::vector<double> copy(start.begin(), start.end());
  std::copy(own->begin() + batch.size() + batch.input_count, own->begin() + batch.point_size(),
            copy.begin() + batch.size() + batch.input_count);
  study_.starts.add(std::move(copy));
}

void Sweeper::note_kink() {
  const std::optional<Index> row =
      study_.kinks && !has_noted_kink_ ? study_.kinks->first_row() : std::nullopt;
  if (!row) return;
  has_noted_kink_ = true;
  notes_.push_back(
      fmt::format("Some sensitivities are left empty, as {} has a kink or an infinite slope there.",
                  diagnosis::Wording(study_.system, names_).equation(*row)));
}

void Sweeper::note_failure(std::span<const double> inputs, const Report& report) {
  constexpr int most_explained = 3;
  if (report.status == Status::Interrupted || ++failures_ > most_explained) return;
  std::vector<std::string> phrases;
  for (size_t k = 0; k < inputs.size(); ++k) {
    const Index v = study_.request.inputs[k];
    phrases.push_back(
        fmt::format("{} = {}", names_.variable(v), names_.unit(v).spell(inputs[k], 10)));
  }
  std::string note = fmt::format("With {}:", fmt::join(phrases, ", "));
  for (const Finding& finding :
       std::span(report.diagnosis).first(std::min<size_t>(report.diagnosis.size(), 2))) {
    note += ' ' + finding.message;
  }
  notes_.push_back(note);
}

}  // namespace qrcuda::parametric
