#include "solver/solver.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/support/stop_scope.hpp"
#include "core/support/text.hpp"
#include "kernels/cpu/machine.hpp"
#include "solver/blocks/redundancy.hpp"
#include "solver/diagnosis/failures.hpp"
#include "solver/diagnosis/numerics.hpp"
#include "solver/diagnosis/picture.hpp"
#include "solver/diagnosis/structure.hpp"
#include "solver/roots/notes.hpp"

namespace qrcuda {
namespace {

// One solve, from the analysis to the final check. Each step returns whether to go on.
class Run {
 public:
  Run(const System& system, const Names& names, const Analysis& analysis, State& state,
      const Options& options, const Monitor& monitor, std::span<const Index> redundant)
      : system_(system),
        names_(names),
        state_(state),
        wording_(system, names),
        analysis_(analysis),
        incidence_(analysis.incidence),
        schedule_(analysis.schedule),
        work_(system, state, incidence_, options, monitor),
        conditions_(redundant.begin(), redundant.end()) {
    for (const Inequality& inequality : system.inequalities) {
      if (state.included[inequality.equation] != 0) conditions_.push_back(inequality.equation);
    }
    analysis.describe(report);
    report.threads = work_.threads;
    report.simd = cpu::instruction_sets().front().name;
  }

  bool check_bounds() {
    std::vector<Index> crossed;
    std::vector<Index> fixed_outside;
    for (Index v = 0; v < system_.variable_count; ++v) {
      const double lower = state_.lower[v];
      const double upper = state_.upper[v];
      if (!(lower <= upper) || lower == infinity || upper == -infinity) {
        (state_.fixed[v] != 0 ? fixed_outside : crossed).push_back(v);
      } else if (state_.fixed[v] != 0 && (state_.value[v] < lower || state_.value[v] > upper)) {
        fixed_outside.push_back(v);
      }
    }
    if (!fixed_outside.empty()) {
      report.notes.push_back(fmt::format("Fixed outside their bounds, and used as they are: {}.",
                                         wording_.variable_list(fixed_outside)));
    }
    if (crossed.empty()) return true;
    return fail(Status::Infeasible,
                {wording_.finding("crossed_bounds",
                                  fmt::format("No value lies within the bounds of {}.",
                                              wording_.variable_list(crossed)),
                                  {}, crossed)});
  }

  bool check_structure() {
    if (analysis_.status == Status::Converged) {
      if (work_.options.diagnose) report.picture = diagnosis::draw_blocks(system_, schedule_, {});
      return true;
    }
    const Imbalance imbalance = find_imbalance(incidence_, analysis_.matching);
    if (work_.options.diagnose) {
      report.picture = diagnosis::draw_imbalance(system_, incidence_, imbalance);
    }
    return fail(analysis_.status,
                diagnosis::explain_structure(system_, state_, incidence_, imbalance, wording_));
  }

  bool check_constant_rows() {
    if (incidence_.constant_rows.empty()) return true;
    const Verifier verifier(system_, state_, work_.values);
    const auto violations = verifier.check(incidence_.constant_rows, limit()).violations;
    return violations.empty() ||
           fail(Status::Infeasible,
                diagnosis::explain_violations("constant_equation",
                                              "Equations without unknowns do not hold", violations,
                                              verifier, wording_));
  }

  bool solve_blocks(LevelPlans& plans, cpu::CpuBackend& cpu, Placement& placement) {
    auto [failures, reviews, roots, runs] = solve_levels(
        work_, schedule_, plans, cpu, placement, [&] { return violated_conditions(); }, report);
    if (work_.options.lists_blocks) report.block_list = analysis_.list_blocks(runs);
    std::copy_n(work_.values.begin(), system_.variable_count, state_.value.begin());
    report_reviews(reviews, schedule_, names_, wording_, report);
    roots_ = std::move(roots);
    if (failures.empty()) return true;
    if (work_.options.diagnose) {
      report.picture = diagnosis::draw_blocks(system_, schedule_, failures);
    }
    // A solve that was cut short has proved nothing about the blocks that failed before.
    const Status status = work_.stop_reason().value_or(failures.front().status);
    if (!work_.options.explains) return fail(status, {});
    failed_block_ = failures.front().block;
    is_explained_ = failures.front().root_out_of_bounds.has_value();
    const Verifier verifier(system_, state_, work_.values);
    Judge judge(work_, cpu);
    return fail(status,
                diagnosis::explain_failures(work_, schedule_, failures, verifier, judge, wording_));
  }

  // Looks closer at the failing block or, to diagnose a model that solves, at every block.
  void examine(cpu::CpuBackend& cpu) {
    const bool is_thorough = work_.options.diagnose;
    if ((!failed_block_ && !is_thorough) || work_.stop_reason()) return;
    if (is_thorough && report.status == Status::Converged) {
      add({diagnosis::describe_counts(incidence_)});
    }
    BatchPacker packer(system_);
    diagnosis::Numerics numerics;
    for (Index number = 0; number < schedule_.block_count(); ++number) {
      if (number != failed_block_.value_or(number)) continue;
      if (failed_block_ && (is_explained_ || schedule_.size_of(number) == 1)) break;
      const Batch batch = packer.pack(schedule_, {&number, 1});
      const Box box = work_.box_of(batch);
      Linearization linear(batch, box, cpu.make_evaluator(batch, box, 1));
      if (linear.move_to(work_.point_of(batch)).defined) numerics.examine(linear);
    }
    if (work_.stop_reason()) return;  // A factorization may have been abandoned.
    add(numerics.findings(wording_));
    add(diagnosis::explain_dimensions(
        is_thorough ? incidence_.rows : schedule_.rows_of(failed_block_.value_or(0)), names_,
        wording_));
  }

  // The verdict has dealt with the equations that were solved, so here they need only be defined.
  bool verify() {
    const ScopedTimer timer(report.seconds.check);
    const Verifier verifier(system_, state_, work_.values, work_.threads);
    auto [worst, violations] = verifier.check(analysis_.checked, limit());
    report.residual = worst;
    std::erase_if(violations, [&](const Violation& v) {
      return std::isfinite(v.value) && verifier.inequality(v.equation) == nullptr;
    });
    if (violations.empty()) return check_conditions(verifier);
    if (verifier.inequality(violations.front().equation) == nullptr) {
      return fail(Status::EvaluationError,
                  diagnosis::explain_violations(
                      "failed_check", "The last step led to where equations are undefined",
                      violations, verifier, wording_));
    }
    return fail(Status::Infeasible, diagnosis::explain_violations(
                                        "violated_inequality",
                                        "The equations are solved, but inequalities are violated",
                                        violations, verifier, wording_));
  }

  std::vector<std::int8_t> take_signs() { return std::move(work_.signs); }

  Report report;

 private:
  double limit() const { return check_slack * work_.options.tolerance; }

  std::vector<Index> violated_conditions() const {
    std::vector<Index> equations;
    if (conditions_.empty()) return equations;
    for (const Violation& violation :
         Verifier(system_, state_, work_.values).check(conditions_, limit()).violations)
      equations.push_back(violation.equation);
    return equations;
  }

  bool check_conditions(const Verifier& verifier) {
    const auto violations = verifier.check(conditions_, limit()).violations;
    if (!violations.empty()) {
      return fail(Status::Infeasible,
                  diagnosis::explain_violations(
                      "disagreeing_equations",
                      "The other equations are solved, but these disagree with them", violations,
                      verifier, wording_));
    }
    report.status = Status::Converged;
    for (std::vector<double>& root : roots_) {
      if (!Verifier(system_, state_, root).check(conditions_, limit()).violations.empty()) continue;
      root.resize(system_.variable_count);
      report.roots.push_back(std::move(root));
    }
    if (!roots_.empty())
      report.notes.push_back(fmt::format("The search found {}. There may be others.",
                                         counted(report.roots.size(), "root")));
    return true;
  }

  bool fail(Status status, std::vector<Finding> findings) {
    report.status = status;
    report.diagnosis = std::move(findings);
    return false;
  }

  void add(const std::vector<Finding>& findings) {
    report.diagnosis.insert(report.diagnosis.end(), findings.begin(), findings.end());
  }

  const System& system_;
  const Names& names_;
  State& state_;
  diagnosis::Wording wording_;
  const Analysis& analysis_;
  const Incidence& incidence_;
  const Schedule& schedule_;
  Workspace work_;
  const StopScope::Test should_stop_ = [this] { return work_.stop_reason().has_value(); };
  const StopScope scope_{&should_stop_};
  std::vector<Index> conditions_;  // Equations that have to hold without being solved.
  std::vector<std::vector<double>> roots_;
  std::optional<Index> failed_block_;
  bool is_explained_ = false;  // Its failure, by a root out of bounds.
};

}  // namespace

Report Solver::solve(State& state, const Options& options, const Monitor& monitor) {
  if (options.underspecified == Spare::Hold) {
    const std::vector<Index> spare = spare_variables(system_, state);
    if (!spare.empty()) return solve_holding(state, spare, options, monitor);
  }
  const std::vector<Index> redundant = options.overspecified == Surplus::Check
                                           ? redundant_equations(system_, state, cpu_, 0.01)
                                           : std::vector<Index>{};
  if (redundant.empty()) return solve_square(state, options, monitor);
  Report report = solve_without(state, redundant, options, monitor);
  if (report.status == Status::Converged || report.status >= Status::IterationLimit) return report;
  // Some equations repeat the others only near a solution.
  State reached = state;
  const std::vector<Index> better = redundant_equations(system_, reached, cpu_, 1e-8);
  if (better == redundant) return report;
  Report second = solve_without(reached, better, options, monitor);
  if (second.status != Status::Converged) return report;
  state.value = std::move(reached.value);
  return second;
}

Report Solver::solve_without(State& state, std::span<const Index> redundant, const Options& options,
                             const Monitor& monitor) {
  State square = state;
  for (const Index equation : redundant) square.included[equation] = 0;
  Report report = solve_square(square, options, monitor, redundant);
  state.value = std::move(square.value);
  report.equations += static_cast<Index>(redundant.size());
  report.notes.push_back(
      fmt::format("The system is over-specified, so these were checked instead of solved: {}.",
                  diagnosis::Wording(system_, names_).equation_list(redundant)));
  return report;
}

Report Solver::solve_holding(State& state, std::span<const Index> spare, const Options& options,
                             const Monitor& monitor) {
  State held = state;
  for (const Index v : spare) {
    held.fixed[v] = 1;
    held.value[v] = std::min(std::max(held.value[v], held.lower[v]), held.upper[v]);
  }
  Report report = solve_square(held, options, monitor);
  state.value = std::move(held.value);
  report.notes.push_back(fmt::format("The system is under-specified, so these were held: {}.",
                                     diagnosis::Wording(system_, names_).variable_list(spare)));
  return report;
}

Report Solver::solve_square(State& state, const Options& options, const Monitor& monitor,
                            std::span<const Index> redundant) {
  const auto search_from = [&](State& start, const Options& given) {
    return search(start, given, monitor, redundant);
  };
  return continuation::solve_again({system_, names_, cpu_, options, monitor, search_from},
                                   solutions_, state);
}

continuation::Found Solver::search(State& state, const Options& options, const Monitor& monitor,
                                   std::span<const Index> redundant) {
  const Stopwatch clock;
  cpu_.set_threads(options.thread_count());
  placement_.begin(options);
  const double waited = clock.seconds();
  const double compiled_before = cpu_.tapes().seconds_compiling();

  const std::pair wanted{options.stepping(), placement_.least_block()};
  const bool is_analysed = analysis_ && analysis_->fits(state);
  if (!is_analysed || planned_for_ != wanted) plans_.clear();
  if (!is_analysed) analysis_ = std::make_shared<const Analysis>(system_, state);
  planned_for_ = wanted;
  Run run(system_, names_, *analysis_, state, options, monitor, redundant);
  const bool is_posed = run.check_structure() && run.check_bounds() && run.check_constant_rows();
  run.report.seconds.analyse = clock.seconds() - waited;
  if (is_posed && run.solve_blocks(plans_, cpu_, placement_)) run.verify();
  run.examine(cpu_);

  placement_.end(run.report);
  run.report.seconds.compile = waited + cpu_.tapes().seconds_compiling() - compiled_before;
  run.report.seconds.total = clock.seconds();
  return {std::move(run.report), analysis_, run.take_signs()};
}

}  // namespace qrcuda
