#include "solver/solver.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "kernels/cpu/machine.hpp"
#include "solver/diagnosis/failures.hpp"
#include "solver/diagnosis/numerics.hpp"
#include "solver/diagnosis/picture.hpp"
#include "solver/diagnosis/structure.hpp"
#include "solver/levels.hpp"

namespace qrcuda {
namespace {

// The final check evaluates in another order, and after the last correction.
constexpr double check_slack = 10;

// One solve, from the analysis to the final check. Each step returns whether to go on.
class Run {
 public:
  Run(const System& system, const Names& names, State& state, const Options& options,
      const Monitor& monitor)
      : system_(system),
        names_(names),
        state_(state),
        wording_(system, names),
        incidence_(find_incidence(system, state)),
        work_(system, state, incidence_, options, monitor) {
    report.equations =
        incidence_.equation_count + static_cast<Index>(incidence_.constant_rows.size());
    report.unknowns = incidence_.free_variable_count;
    report.threads = work_.threads;
    report.simd = cpu::instruction_sets().front().name;
    Flags used(system.forms.size(), 0);
    for (const Index row : incidence_.rows) used[system.rows[row].form] = 1;
    report.forms = static_cast<Index>(std::ranges::count(used, 1));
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

  bool analyse() {
    const std::vector<Index> matching = match(incidence_);
    const Index freedom = incidence_.unknown_count() - incidence_.row_count();
    if (freedom != 0 || std::ranges::count(matching, -1) > 0) {
      const Status status = freedom > 0   ? Status::UnderSpecified
                            : freedom < 0 ? Status::OverSpecified
                                          : Status::StructurallySingular;
      const Imbalance imbalance = find_imbalance(incidence_, matching);
      if (work_.options.diagnose) {
        report.picture = diagnosis::draw_imbalance(system_, incidence_, imbalance);
      }
      return fail(status,
                  diagnosis::explain_structure(system_, state_, incidence_, imbalance, wording_));
    }
    schedule_ = make_schedule(incidence_, matching);
    count_blocks();
    if (work_.options.diagnose) report.picture = diagnosis::draw_blocks(system_, schedule_, {});
    return true;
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

  bool solve_blocks(cpu::CpuBackend& cpu, Placement& placement) {
    const auto [failures, rescues] = solve_levels(work_, schedule_, cpu, placement, report);
    std::copy_n(work_.values.begin(), system_.variable_count, state_.value.begin());
    report.hard_block_count = static_cast<Index>(rescues.size());
    for (const auto& [block, method] :
         std::span(rescues).first(std::min<size_t>(rescues.size(), 100))) {
      const std::vector<Index> equations = wording_.equations_in(schedule_.rows_of(block));
      report.hard_blocks.push_back(
          {names_.equation(equations.front()), static_cast<Index>(equations.size()), method});
    }
    if (failures.empty()) return true;
    if (work_.options.diagnose) {
      report.picture = diagnosis::draw_blocks(system_, schedule_, failures);
    }
    failed_block_ = failures.front().block;
    const Verifier verifier(system_, state_, work_.values);
    // A solve that was cut short has proved nothing about the blocks that failed before.
    const Status status = work_.stop_reason().value_or(failures.front().status);
    return fail(status,
                diagnosis::explain_failures(work_, schedule_, failures, verifier, wording_));
  }

  // Looks closer at the failing block or, to diagnose a model that solves, at every block.
  void examine(cpu::CpuBackend& cpu) {
    const bool is_thorough = work_.options.diagnose;
    if ((!failed_block_ && !is_thorough) || work_.stop_reason()) return;
    if (is_thorough && report.status == Status::Converged) {
      add({diagnosis::describe_counts(incidence_)});
    }
    BatchPacker packer(system_, schedule_);
    diagnosis::Numerics numerics;
    for (Index number = 0; number < schedule_.block_count(); ++number) {
      if (number != failed_block_.value_or(number)) continue;
      if (failed_block_ && schedule_.size_of(number) == 1) break;
      rescue::Block block(packer.pack({&number, 1}), work_, cpu);
      numerics.examine(block);
    }
    add(numerics.findings(wording_));
    add(diagnosis::explain_dimensions(
        is_thorough ? incidence_.rows : schedule_.rows_of(failed_block_.value_or(0)), names_,
        wording_));
  }

  bool verify() {
    const ScopedTimer timer(report.seconds.check);
    const Verifier verifier(system_, state_, work_.values);
    std::vector<Index> equations;  // Form by form, which keeps branches predictable.
    for (const Form& form : system_.forms) {
      std::ranges::copy_if(form.rows, std::back_inserter(equations), [&](Index row) {
        return !system_.is_definition(row) && state_.included[row] != 0;
      });
    }
    const auto [worst, violations] = verifier.check(equations, limit(), work_.threads);
    report.residual = worst;
    if (violations.empty()) return true;
    if (std::ranges::all_of(violations,
                            [&](const Violation& v) { return verifier.inequality(v.equation); })) {
      return fail(Status::Infeasible, diagnosis::explain_violations(
                                          "violated_inequality",
                                          "The equations are solved, but inequalities are violated",
                                          violations, verifier, wording_));
    }
    return fail(std::isinf(worst) ? Status::EvaluationError : Status::Stalled,
                diagnosis::explain_violations("failed_check", "The point failed the final check",
                                              violations, verifier, wording_));
  }

  Report report;

 private:
  double limit() const { return check_slack * work_.options.tolerance; }

  bool fail(Status status, std::vector<Finding> findings) {
    report.status = status;
    report.diagnosis = std::move(findings);
    return false;
  }

  void add(const std::vector<Finding>& findings) {
    report.diagnosis.insert(report.diagnosis.end(), findings.begin(), findings.end());
  }

  // A block that only computes intermediates is no block to the user.
  void count_blocks() {
    for (Index level = 0; level < schedule_.level_count(); ++level) {
      Index width = 0;
      for (Index b = schedule_.level_start[level]; b < schedule_.level_start[level + 1]; ++b) {
        const auto size = static_cast<Index>(std::ranges::count_if(
            schedule_.rows_of(b), [&](Index row) { return !system_.is_definition(row); }));
        report.largest_block = std::max(report.largest_block, size);
        if (size > 0) ++width;
      }
      report.blocks += width;
      report.widest_level = std::max(report.widest_level, width);
      if (width > 0) ++report.levels;
    }
  }

  const System& system_;
  const Names& names_;
  State& state_;
  diagnosis::Wording wording_;
  Incidence incidence_;
  Workspace work_;
  Schedule schedule_;
  std::optional<Index> failed_block_;
};

}  // namespace

Report Solver::solve(State& state, const Options& options, const Monitor& monitor) {
  const Stopwatch clock;
  const int threads = options.thread_count();
  cpu_.set_threads(threads);
  placement_.begin(options, threads);
  const double waited = clock.seconds();
  const double compiled_before = cpu_.tapes().seconds_compiling();

  Run run(system_, names_, state, options, monitor);
  const bool is_posed = run.analyse() && run.check_bounds() && run.check_constant_rows();
  run.report.seconds.analyse = clock.seconds() - waited;
  if (is_posed && run.solve_blocks(cpu_, placement_)) run.verify();
  run.examine(cpu_);

  placement_.end(run.report);
  run.report.seconds.compile = waited + cpu_.tapes().seconds_compiling() - compiled_before;
  run.report.seconds.total = clock.seconds();
  return std::move(run.report);
}

}  // namespace qrcuda
