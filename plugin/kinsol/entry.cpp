// The KINSOL plugin: a peer that shares QRCUDA's evaluator and final check, and nothing else.
#include <fmt/core.h>

#include <algorithm>

#include "plugin/kinsol/kinsol.hpp"
#include "plugin/kit/table.hpp"
#include "solver/analysis.hpp"
#include "solver/diagnosis/failures.hpp"
#include "solver/diagnosis/structure.hpp"

namespace qrcuda::plugin {
namespace {

class KinsolEngine : public Engine {
 public:
  KinsolEngine(const System& system, const Names& names)
      : system_(system), wording_(system, names), cpu_(system, 1) {}

  Report solve(State& state, const Options& options, const Monitor& monitor) override {
    const Stopwatch clock;
    const Incidence incidence = find_incidence(system_, state);
    Workspace work(system_, state, incidence, options, monitor);
    Report report{
        .equations = incidence.equation_count + static_cast<Index>(incidence.constant_rows.size()),
        .unknowns = incidence.free_variable_count,
        .forms = static_cast<Index>(system_.forms.size())};
    const Matching matching = match(incidence);
    report.status = structural_status(incidence, matching);
    report.seconds.analyse = clock.seconds();
    if (report.status != Status::Converged) {
      report.diagnosis = diagnosis::explain_structure(
          system_, state, incidence, find_imbalance(incidence, matching), wording_);
      return report;
    }
    const std::string verdict = incidence.rows.empty() ? "" : iterate(incidence, work, report);
    std::copy_n(work.values.begin(), system_.variable_count, state.value.begin());
    check(state, incidence, options, verdict, report);
    report.seconds.total = clock.seconds();
    return report;
  }

 private:
  std::string iterate(const Incidence& incidence, Workspace& work, Report& report) {
    const Batch batch = pack_whole(system_, incidence.rows, incidence.unknowns);
    std::vector<double> point = work.point_of(batch);
    const KinsolResult result = run_kinsol(batch, *cpu_.make_kernels(batch), point, work);
    work.store(batch, point);
    report.status = result.status;
    report.blocks = report.levels = report.widest_level = 1;
    report.largest_block = incidence.equation_count;
    report.iterations = result.iterations;
    report.factorizations["KLU"] = result.factorizations;
    report.cpu_blocks = {1, incidence.equation_count, result.seconds};
    report.simd = describe_cpu().simd;
    report.seconds.evaluate = result.evaluate_seconds;
    report.seconds.factor = result.seconds - result.evaluate_seconds;
    return result.verdict;
  }

  // KINSOL knows no bounds, and calls a short step a success.
  void check(const State& state, const Incidence& incidence, const Options& options,
             const std::string& verdict, Report& report) const {
    const ScopedTimer timer(report.seconds.check);
    const Verifier verifier(system_, state, state.value);
    const auto [worst, violations] =
        verifier.check(included_equations(system_, state), check_slack * options.tolerance);
    report.residual = worst;
    std::vector<Index> outside;
    for (const Index v : wording_.variables_in(incidence.unknowns)) {
      if (!(state.value[v] >= state.lower[v] && state.value[v] <= state.upper[v])) {
        outside.push_back(v);
      }
    }
    if (report.status != Status::Converged || !violations.empty()) {
      if (report.status == Status::Converged) report.status = Status::Stalled;
      report.diagnosis = diagnosis::explain_violations("worst_residuals", "Worst equations",
                                                       violations, verifier, wording_);
      report.diagnosis.insert(report.diagnosis.begin(),
                              {"failed_block", fmt::format("KINSOL found no root: {}.", verdict)});
    } else if (!outside.empty()) {
      report.status = Status::Infeasible;
      report.diagnosis = {wording_.finding("root_out_of_bounds",
                                           fmt::format("KINSOL's root is outside the bounds of {}.",
                                                       wording_.variable_list(outside)),
                                           {}, outside)};
    }
  }

  const System& system_;
  diagnosis::Wording wording_;
  cpu::CpuBackend cpu_;
};

std::vector<OptionSpec> kinsol_options() {
  std::vector<OptionSpec> options;
  for (const OptionSpec& spec : option_table()) {
    if (spec.key == "tolerance" || spec.key == "time_limit") options.push_back(spec);
  }
  options.push_back({"max_iterations",
                     OptionSpec::Number<int>{&Options::max_iterations, 1, 1'000'000},
                     "Newton iterations."});
  return options;
}

}  // namespace

const Definition& definition() {
  static const Definition kinsol{
      "KINSOL", "SUNDIALS' Newton method with a line search and KLU, on the whole system at once",
      kinsol_options(),
      [] {
        Hardware hardware = describe_cpu();
        hardware.no_gpu_reason = "this solver runs on the CPU alone";
        hardware.threads = 1;
        return hardware;
      },
      [](const System& system, const Names& names) -> std::unique_ptr<Engine> {
        return std::make_unique<KinsolEngine>(system, names);
      }};
  return kinsol;
}

}  // namespace qrcuda::plugin

const qrcuda_plugin* qrcuda_plugin_entry() {
  static const qrcuda_plugin table = qrcuda::plugin::make_table();
  return &table;
}
