#include "solver/parametric/sweeper.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <utility>

namespace qrcuda::parametric {
namespace {

// A tile may have written them before its row was refused.
void blank_unsolved(const Scenarios& scenarios) {
  for (int row = 0; row < scenarios.count(); ++row) {
    if (scenarios.statuses[row] == Status::Converged) continue;
    const Scenarios own = scenarios.part(row, 1);
    std::ranges::fill(own.outputs, not_a_number);
    std::ranges::fill(own.sensitivities, not_a_number);
    own.routes[0] = {};
  }
}

}  // namespace

Sweeper::Sweeper(const System& system, const Names& names, Solver& solver, Request request)
    : names_(names),
      study_(system, std::move(request)),
      batch_(study_.downstream.batch),
      steps_(study_, solver, notes_) {
  State base = study_.request.state;
  Options options = study_.request.options;
  options.roots = 1;
  options.backend = BackendChoice::Cpu;  // One solve does not repay a second set of kernels.
  const Report report = solver.solve(base, options, {study_.request.monitor.should_stop});
  const bool is_solved = report.status == Status::Converged;
  const std::vector<double>& own_start =
      is_solved ? *solver.last_solution().own_start : study_.request.state.value;
  steps_.set_own_start(own_start);
  if (!is_solved) return;
  if (report.route.is_trivial) own_start_ = own_start;
  study_.request.state.value = base.value;
  // Identical phases are a family of roots, along which a path would only drift.
  if (report.route.is_singular && report.route.is_trivial) return;
  const bool may_solve_again = !study_.request.wants_sensitivities && !report.route.is_trivial &&
                               !report.route.is_singular && batch_.free_size() > 0;
  // An anchor needs factors, which may cost a mesh a thousand times its multigrid.
  if (may_solve_again && report.factorizations.contains("multigrid")) {
    steps_.choose_pivots(Anchor{continuation::point_of(batch_, base.value)});
    solves_again_ = !steps_.may_use_tiles();
    if (solves_again_) return;
  }
  if (take_as_base(base.value, report.route) && report.route.is_singular)
    notes_.emplace_back(
        "The Jacobian is singular in the base case, so the solutions may not be unique.");
  solves_again_ = may_solve_again && !steps_.may_use_tiles();
}

// Without tiles, solving again is cheapest while Newton's method contracts, as it keeps its
// factors. Once a row has needed its path, the rest share anchors. Returns how many rows are done.
int Sweeper::solve_again(const Scenarios& scenarios) {
  int row = 0;
  for (; row < scenarios.count() && solves_again_ && !study_.should_stop(); ++row) {
    const Report report = steps_.solve_again(scenarios.part(row, 1));
    if (!report.has_followed_path) continue;
    const std::vector<double> base = study_.request.state.value;
    solves_again_ = !chunks_ && !take_as_base(base, {});
  }
  return row;
}

bool Sweeper::take_as_base(std::span<const double> values, const Route& route) {
  const std::shared_ptr<Anchor> base =
      batch_.free_size() > 0 ? steps_.make_anchor(values, batch_.input_count <= few_inputs)
                             : nullptr;
  if (!base) return false;
  study_.request.state.value.assign(values.begin(), values.end());
  base->route = {0, route.is_trivial};
  steps_.choose_pivots(*base);
  chunks_.emplace(study_, steps_, base);
  return true;
}

void Sweeper::solve(const Scenarios& scenarios) {
  if (scenarios.count() == 0) return;
  scenarios.clear();
  const int done = solves_again_ ? solve_again(scenarios) : 0;
  const Scenarios rest = scenarios.part(done, scenarios.count() - done);
  if (!chunks_) solve_without_base(rest);
  if (chunks_ && rest.count() > 0) solve_by_paths(rest);
  if (std::ranges::count(scenarios.statuses, Status::Converged) < scenarios.count()) {
    blank_unsolved(scenarios);
    explain_failures(scenarios);
  }
  note_kink();
}

// Ever fewer get the whole effort, as where one has no root its neighbours seldom have one.
Report Sweeper::search(std::span<const double> inputs, std::vector<double>& values, bool explains) {
  const bool gets_whole = !explains && std::has_single_bit(searches_in_vain_ + 1);
  Options options = gets_whole ? steps_.whole_search() : steps_.short_search();
  if (!own_start_.empty()) {
    values = study_.request.state.value;
    for (Index j = 0, size = batch_.free_size(); j < size; ++j)
      values[batch_.variables[j]] = own_start_[batch_.variables[j]];
    Report report = steps_.search(values, inputs, options);
    if (report.status == Status::Converged) return report;
  }
  values = study_.request.state.value;
  options.explains = explains;
  return steps_.search(values, inputs, options);
}

void Sweeper::solve_without_base(const Scenarios& scenarios) {
  for (int row = 0; row < scenarios.count() && !study_.should_stop(); ++row) {
    const Scenarios own = scenarios.part(row, 1);
    std::vector<double> values;
    Report report = search(own.inputs, values, false);
    if (report.status != Status::Converged || report.route.is_trivial) ++searches_in_vain_;
    if (report.status == Status::Converged && !report.route.is_singular &&
        take_as_base(values, report.route)) {
      notes_.push_back(fmt::format("The base case has no regular root, so the paths begin at {}.",
                                   spell(own.inputs)));
      return scenarios.clear();
    }
    if (batch_.free_size() == 0) report.route.folds = 0;  // No input moves an unknown.
    steps_.fill(own, values, report);
  }
}

void Sweeper::solve_by_paths(const Scenarios& scenarios) {
  AnchorPointer last = chunks_->solve(scenarios);
  // Each has had its verdict. The reference evaluator audits one, for a fault in the kernels.
  const std::vector<double> sample =
      steps_.has_tiles() ? steps_.pool.take_sample() : std::vector<double>{};
  if (!sample.empty() && !study_.holds(study_.downstream.solved, sample)) {
    steps_.leave_tiles("A scenario failed the final check, so from there on each is solved alone.");
    scenarios.clear();
    chunks_->forget_regions();
    last = chunks_->solve(scenarios);
  }
  if (last) chunks_->paths.remember(latest_ = last);
}

// The base case's inputs come first, as an anchor holds only for paths that begin there.
std::vector<double> Sweeper::latest_start() const {
  if (!latest_) return {};
  const std::span<const double> origin = chunks_->paths.base().inputs(batch_);
  std::vector<double> start(origin.begin(), origin.end());
  start.insert(start.end(), {double(latest_->route.folds), double(latest_->route.is_trivial),
                             double(latest_->sign)});
  start.insert(start.end(), latest_->point.begin(), latest_->point.end());
  start.insert(start.end(), latest_->tangents.begin(), latest_->tangents.end());
  return start;
}

void Sweeper::add_start(std::span<const double> start) {
  constexpr size_t facts = 3;
  const size_t inputs = batch_.input_count, moving = batch_.size() + inputs;
  if (start.size() != inputs + facts + batch_.point_size() + scenarios::tangents_size(batch_))
    throw InputError("this start is from another sweep");
  if (!chunks_ || !std::ranges::equal(start.first(inputs), chunks_->paths.base().inputs(batch_)))
    return;
  const std::span<const double> fact = start.subspan(inputs), point = fact.subspan(facts),
                                tangents = point.subspan(batch_.point_size());
  // The values that no input moves stay this process's own.
  Anchor anchor{chunks_->paths.base().point,
                {tangents.begin(), tangents.end()},
                {int(fact[0]), fact[1] != 0},
                int(fact[2]),
                0};
  std::copy_n(point.begin(), moving, anchor.point.begin());
  chunks_->paths.remember(std::make_shared<const Anchor>(std::move(anchor)));
}

std::string Sweeper::spell(std::span<const double> inputs) const {
  std::vector<std::string> phrases;
  for (size_t k = 0; k < inputs.size(); ++k) {
    const Index v = study_.request.inputs[k];
    phrases.push_back(
        fmt::format("{} = {}", names_.variable(v), names_.unit(v).spell(inputs[k], 10)));
  }
  return fmt::to_string(fmt::join(phrases, ", "));
}

// A diagnosis costs more than a search, so these few are searched again.
void Sweeper::explain_failures(const Scenarios& scenarios) {
  constexpr int most_explained = 3;
  for (int row = 0; row < scenarios.count() && explained_ < most_explained; ++row) {
    if (!depends_on_values(scenarios.statuses[row]) || study_.should_stop()) continue;
    ++explained_;
    const std::span<const double> inputs = scenarios.part(row, 1).inputs;
    std::vector<double> values;
    const std::string reason = chunks_ ? chunks_->paths.explain(inputs, {study_.system, names_})
                                       : gist_of(search(inputs, values, true));
    notes_.push_back(fmt::format("With {}: {}", spell(inputs), reason));
  }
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

}  // namespace qrcuda::parametric
