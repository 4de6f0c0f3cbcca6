#include "hosts/session/session.hpp"

#include <fmt/core.h>

#include <cstring>
#include <regex>

#include "core/support/text.hpp"
#include "solver/diagnosis/wording.hpp"
#include "solver/verdict/verification.hpp"

namespace qrcuda {

namespace {

constexpr std::string_view optimisation_advice =
    "A solve needs a square system; fix the decision variables, or use `qrcuda optimize`.";

constexpr std::string_view integration_advice =
    "This model has derivatives, and qrcuda does not integrate. For a steady state, fix the "
    "derivatives at 0 and free the states; for the rates at one moment, fix the states.";

// A plugin need not have our options: one without a rescue has none to turn off.
plugin::Controls amended(const plugin::Plugin& plugin, plugin::Controls controls,
                         const plugin::Settings& further) {
  for (const auto& [key, value] : further) {
    try {
      plugin.check_setting(key, value);
    } catch (const InputError&) {
      continue;
    }
    controls.settings.emplace_back(key, value);
  }
  return controls;
}

// Whether the slopes that are not 0 are too few to give each unknown an equation of its own.
bool leaves_unknown_open(const plugin::SparseRows& rows, const Flags& fixed) {
  Flags is_unknown(fixed.size(), 0);
  std::vector<Index> row_start{0}, columns;
  for (size_t row = 0; row < rows.equations.size(); ++row) {
    for (Index k = rows.row_start[row]; k < rows.row_start[row + 1]; ++k) {
      if (fixed[rows.columns[k]] != 0) continue;
      is_unknown[rows.columns[k]] = 1;
      if (rows.slopes[k] != 0) columns.push_back(rows.columns[k]);
    }
    row_start.push_back(Index(columns.size()));
  }
  const Matching matching = match(row_start, columns, Index(fixed.size()));
  return std::ranges::count_if(matching, [](Index column) { return column >= 0; }) <
         std::ranges::count(is_unknown, 1);
}

}  // namespace

void Session::choose_plugin(plugin::Plugin plugin) {
  solver_.reset();
  model_settings_.clear();
  plugin_ = std::move(plugin);
}

plugin::Solver& Session::solver() {
  if (!solver_) {
    solver_ = std::make_unique<plugin::Solver>(plugin_, model_->system(), model_->names());
  }
  return *solver_;
}

plugin::Controls Session::completed(plugin::Controls controls) const {
  controls.settings.insert(controls.settings.begin(), model_settings_.begin(),
                           model_settings_.end());
  if (model_->has_objective()) {  // Or any feasible point would pass for the optimum.
    std::erase_if(controls.settings,
                  [](const auto& setting) { return setting.first == "underspecified"; });
  }
  return controls;
}

Report Session::run(const Request& request) {
  request_ = &request;
  solves_ = 0;
  report_ = {};
  cautions_ = assignment_cautions_ = {};
  for (const auto& [key, value] : request.controls.settings) plugin_.check_setting(key, value);
  if (const std::string reason = model_->unsupported(); !reason.empty()) {
    return {.status = Status::Unsupported, .diagnosis = {{"unsupported", reason}}};
  }
  const std::string steps = request.steps.empty() ? usual_steps() : request.steps;
  awaits_case_ = request.saved != nullptr;
  const std::vector<Finding> failures =
      awaits_case_ ? run_with_case(steps) : model_->run(steps, *this);
  if (!failures.empty()) {
    report_.status = Status::MethodFailed;
    report_.diagnosis.insert(report_.diagnosis.begin(), failures.begin(), failures.end());
  } else if (solves_ == 0) {
    assign();
    report_.status = Status::NoSolve;
    report_.diagnosis = {{"no_solve", "The steps have no SOLVE, so these values are no solution."}};
  }
  if (solves_ > 0) {
    cautions_ = assignment_cautions_;
    if (!request.controls.diagnose) caution_of_dimensions(*model_, cautions_);
    if (solved_) caution_of_bounds(*model_, *solved_, {}, cautions_);
    add_cautions(report_);
  }
  report_.is_stale = is_stale();
  return report_;
}

const std::vector<std::string>& Session::review(const plugin::Controls& controls,
                                                std::span<const InputRange> varied) {
  cautions_ = assignment_cautions_;
  caution_of_dimensions(*model_, cautions_);
  caution_of_bounds(*model_, model_->state(), varied, cautions_);
  caution_of_roots(completed(controls).settings, cautions_);
  return cautions_;
}

void Session::add_cautions(Report& report) const {
  for (const std::string& caution : cautions_) {
    if (std::ranges::count(report.notes, caution) == 0) report.notes.push_back(caution);
  }
}

std::string Session::usual_steps() const {
  // A self-test is of the model as its file has it.
  const bool tests = model_->has_method("self_test") && request_->assignments.empty() &&
                     request_->saved == nullptr && model_->variation().structure.empty();
  return fmt::format("{}SOLVE{}", model_->has_method("on_load") ? "on_load; " : "",
                     tests ? "; self_test" : "");
}

// on_load comes first even if the steps lack it, for the parts of the model that the case lacks.
std::vector<Finding> Session::run_with_case(const std::string& steps) {
  const std::regex on_load(R"((^|;)\s*(RUN\s+)?on_load\s*(;|$))");
  size_t end = 0;
  if (std::smatch found; std::regex_search(steps, found, on_load))
    end = found.position() + found.length();
  if (end > 0 || model_->has_method("on_load")) {
    std::vector<Finding> failures = model_->run(end > 0 ? steps.substr(0, end) : "on_load", *this);
    if (!failures.empty() || report_.status == Status::Interrupted) return failures;
  }
  fit_ = load(*request_->saved);
  awaits_case_ = false;
  solves_ = 0;
  report_ = {.seconds = report_.seconds};
  if (trimmed(steps.substr(end)).empty()) return {};
  // The blanks keep the columns in messages right.
  return model_->run(std::string(end, ' ') + steps.substr(end), *this);
}

SavedCase Session::capture(const plugin::Settings& settings) {
  SavedCase saved = capture_case(*model_);
  saved.solver = plugin_.name();
  saved.options = model_settings_;
  for (const auto& [key, value] : settings) saved.options[key] = value;
  saved.watched = watched_;
  saved.studies = studies_;
  return saved;
}

SavedCase Session::changes(const plugin::Controls& controls) {
  Session fresh(model_->varied({}), plugin_);
  if (model_->has_method("on_load")) fresh.run({.steps = "on_load", .controls = controls});
  return changes_since(capture_case(fresh.model()), capture());
}

CaseFit Session::load(const SavedCase& saved) {
  CaseFit fit = apply_case(*model_, saved);
  for (const auto& [key, value] : usable_options(saved, plugin_, fit)) model_settings_[key] = value;
  watched_ = saved.watched;
  studies_ = saved.studies;
  solved_.reset();
  recall(model_->state().value);
  return fit;
}

bool Session::is_stale() {
  if (!solved_) return false;
  const State& now = model_->state();
  // By their bits, as a value that a solve did not reach may be NaN.
  const auto differ = [](const std::vector<double>& a, const std::vector<double>& b) {
    return a.size() != b.size() ||
           (!a.empty() && std::memcmp(a.data(), b.data(), a.size() * sizeof(double)) != 0);
  };
  return differ(now.value, solved_->value) || differ(now.lower, solved_->lower) ||
         differ(now.upper, solved_->upper) || now.fixed != solved_->fixed ||
         now.included != solved_->included;
}

void Session::restore_start() { set_free_variables(last_start_); }

void Session::take_root(std::span<const double> root) {
  const bool was_solved = !is_stale();
  set_free_variables(root);
  if (was_solved) solved_ = model_->state();
}

void Session::set_free_variables(std::span<const double> values) {
  State& state = model_->state();
  for (size_t v = 0; v < values.size(); ++v) {
    if (state.fixed[v] == 0) state.value[v] = values[v];
  }
  model_->commit();
}

void Session::assign() {
  for (const auto& [name, value] : request_->assignments) {
    // The model has been opened with those.
    if (!model_->is_structural(name)) model_->assign(name, value);
  }
}

// A solve that takes no step confirms a solution, which the solver then remembers.
void Session::show_recalled() {
  if (recalled_.empty()) return;
  State before = model_->state();
  const std::vector<double> now = std::exchange(before.value, std::exchange(recalled_, {}));
  if (before.value == now) return;
  plugin::Controls controls = amended(plugin_, completed({request_->controls.settings}),
                                      {{"max_iterations", "0"}, {"effort", "0"}, {"roots", "1"}});
  controls.monitor.should_stop = request_->controls.monitor.should_stop;
  solver().solve(before, controls);
}

bool Session::solve() {
  if (solves_++ == 0 && !awaits_case_) {
    assign();
    caution_of_free_variables(*model_, request_->assignments, assignment_cautions_);
  }
  if (std::optional<Finding> spare = find_spare_decisions()) {
    report_ = {.status = Status::Unsupported, .diagnosis = {std::move(*spare)}};
    return false;
  }
  show_recalled();
  Report::Seconds seconds = report_.seconds;
  last_start_.clear();
  const auto solve_once = [&](const plugin::Settings& further) {
    State& state = model_->state();
    if (last_start_.empty()) last_start_ = state.value;
    if (solved_) solved_.emplace();  // Its memory is wanted, and no state is like this one.
    Report report = solver().solve(state, amended(plugin_, completed(request_->controls), further));
    seconds += report.seconds;
    model_->commit();
    solved_ = state;
    return report;
  };
  Regions* regions = model_->regions();
  report_ = regions != nullptr ? solve_regions(*model_, *regions, solve_once) : solve_once({});
  report_.seconds = seconds;
  if (regions != nullptr) solved_ = model_->state();
  if (model_->has_objective()) explain_objective();
  if (report_.status == Status::UnderSpecified && model_->has_derivatives()) {
    report_.status = Status::Unsupported;
    report_.diagnosis.insert(report_.diagnosis.begin(),
                             {"derivatives", std::string(integration_advice)});
  }
  if (report_.equations == 0 && regions == nullptr) refuse_if_empty();
  // The case is about to replace these values.
  if (awaits_case_ && depends_on_values(report_.status)) {
    restore_start();
    return true;
  }
  return report_.status == Status::Converged;
}

std::unique_ptr<plugin::Sweep> Session::begin_sweep(plugin::SweepControls controls) {
  if (model_->regions() != nullptr) {
    const auto solve = [this, inputs = controls.inputs](State& state,
                                                        const plugin::Controls& given) {
      return solve_scenario(state, inputs, given);
    };
    return plugin::begin_single_solves(solver(), model_->state(), std::move(controls), solve);
  }
  // Which equations are redundant is decided at each solve.
  const plugin::Settings::value_type checks{"overspecified", "check"};
  const bool has_surplus = std::ranges::count(controls.base.settings, checks) > 0 &&
                           report_.equations > report_.unknowns;
  if (has_surplus)
    return plugin::begin_single_solves(solver(), model_->state(), std::move(controls));
  return plugin::begin_sweep(solver(), model_->state(), std::move(controls));
}

Tracing Session::follow(const plugin::Controls& controls, const plugin::Following& following) {
  if (model_->regions() != nullptr)
    throw InputError(
        "a conditional model has no one curve to follow, as its equations change; sweep it "
        "instead");
  const InputRange range{following.input, std::min(following.from, following.to),
                         std::max(following.from, following.to)};
  review(controls, {&range, 1});
  Tracing tracing = solver().follow(model_->state(), completed(controls), following);
  add_cautions(tracing.report);
  return tracing;
}

Report Session::solve_scenario(State& scenario, std::span<const Index> inputs,
                               const plugin::Controls& controls) {
  Regions& regions = *model_->regions();
  const Flags region = regions.region();
  const std::vector<double> values = model_->state().value;
  const auto move_to = [&](std::span<const double> point) {
    for (const Index v : inputs) model_->set(v, Model::Field::Value, point[v]);
    set_free_variables(point);
  };
  move_to(scenario.value);
  regions.settle();
  Report report = solve_regions(*model_, regions, [&](const plugin::Settings& further) {
    Report one = solver().solve(model_->state(), amended(plugin_, controls, further));
    model_->commit();
    return one;
  });
  scenario = model_->state();
  regions.set_region(region);
  move_to(values);
  return report;
}

void Session::set_option(std::string_view key, std::string_view value) {
  plugin_.check_setting(std::string(key), std::string(value));
  model_settings_[std::string(key)] = value;
}

// The solver sees only the equations, and would take such a model for a square one.
std::optional<Finding> Session::find_spare_decisions() {
  const System& system = model_->system();
  std::vector<Index> spare = model_->objective_variables();
  if (spare.empty()) return std::nullopt;
  const State& state = model_->state();
  std::vector<Index> definitions;
  for (const Index v : spare) {
    if (system.is_intermediate(v)) definitions.push_back(system.definition_of(v));
  }
  std::ranges::copy(part_behind(system, definitions).variables, std::back_inserter(spare));
  Flags is_settled = state.fixed;
  for (const Index v : part_behind(system, included_equations(system, state)).variables)
    is_settled[v] = 1;
  std::erase_if(spare, [&](Index v) {
    return system.is_intermediate(v) || std::exchange(is_settled[v], 1) != 0;
  });
  if (spare.empty()) return std::nullopt;
  const diagnosis::Wording wording(system, model_->names());
  return wording.finding("optimisation",
                         fmt::format("This is an optimisation problem: no equation determines {}, "
                                     "on which its objective depends. {}",
                                     wording.variable_list(spare), optimisation_advice),
                         {}, spare);
}

bool Session::has_free_objective() {
  const Flags& fixed = model_->state().fixed;
  return std::ranges::any_of(model_->objective_variables(), [&](Index v) {
    return model_->system().is_intermediate(v) || fixed[v] == 0;
  });
}

// A solver need not report a single equation that is flat, so the slopes are looked at too.
bool Session::is_root_singular() {
  if (report_.route.is_singular) return true;
  State state = model_->state();
  for (const Inequality& inequality : model_->system().inequalities)
    state.included[inequality.equation] = 0;
  try {
    return leaves_unknown_open(solver().linearize(state), state.fixed);
  } catch (const InputError& error) {
    report_.notes.push_back(
        fmt::format("It is not known whether the root is the only one nearby: {}.", error.what()));
    return false;
  }
}

// A singular root may be one of a family, of which another member is better.
void Session::explain_objective() {
  const bool is_singular =
      report_.status == Status::Converged && has_free_objective() && is_root_singular();
  if (report_.status != Status::UnderSpecified && !is_singular) {
    report_.notes.emplace_back(
        "The objective is ignored: the model has no degrees of freedom to optimise with.");
    return;
  }
  report_.status = Status::Unsupported;
  report_.diagnosis.insert(
      report_.diagnosis.begin(),
      {"optimisation",
       fmt::format("This is an optimisation problem: it has an objective and {}. {}",
                   is_singular ? "equations that may leave it freedom, as one vanishes or repeats "
                                 "the others at the root"
                               : "degrees of freedom",
                   optimisation_advice)});
}

void Session::refuse_if_empty() {
  if (report_.status != Status::Converged || std::ranges::count(model_->state().included, 1) > 0)
    return;
  const plugin::Settings::value_type holds{"underspecified", "hold"};
  if (std::ranges::count(completed(request_->controls).settings, holds) > 0) {
    report_.notes.emplace_back("The model has no equations in use, so all its values were held.");
    return;
  }
  report_.status = Status::UnderSpecified;
  report_.diagnosis = {
      {"no_equations",
       fmt::format("There is nothing to solve: the model {}{}has no equations in use. Choose "
                   "another model, or include its equations.",
                   model_->name(), model_->name().empty() ? "" : " ")}};
}

}  // namespace qrcuda
