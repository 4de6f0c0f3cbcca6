// The KINSOL plugin: a peer that shares QRCUDA's evaluator and verdict, and nothing else.
#include <fmt/core.h>

#include <algorithm>

#include "kernels/host_stepper.hpp"
#include "plugin/kinsol/kinsol.hpp"
#include "plugin/kit/table.hpp"
#include "solver/blocks/analysis.hpp"
#include "solver/diagnosis/failures.hpp"
#include "solver/diagnosis/structure.hpp"
#include "solver/newton/newton.hpp"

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
    const Status structure = structural_status(incidence, matching);
    report.seconds.analyse = clock.seconds();
    if (structure != Status::Converged) {
      report.status = structure;
      report.diagnosis = diagnosis::explain_structure(
          system_, state, incidence, find_imbalance(incidence, matching), wording_);
      return report;
    }
    const KinsolResult result =
        incidence.rows.empty() ? KinsolResult{Status::Converged} : iterate(incidence, work, report);
    check(state, incidence, result, work, report);
    report.seconds.total = clock.seconds();
    return report;
  }

  cpu::CpuBackend& cpu() override { return cpu_; }

 private:
  KinsolResult iterate(const Incidence& incidence, Workspace& work, Report& report) {
    const Batch batch = BatchPacker(system_).pack(incidence.rows, incidence.unknowns);
    std::vector<double> point = work.point_of(batch);
    const KinsolResult result = run_kinsol(batch, *cpu_.make_kernels(batch), point, work);
    work.store(batch, point);

    report.blocks = report.levels = report.widest_level = 1;
    report.largest_block = incidence.equation_count;
    report.iterations = result.iterations;
    report.factorizations["KLU"] = result.factorizations;
    report.cpu_blocks = {1, incidence.equation_count, result.seconds};
    report.simd = describe_cpu().simd;
    report.seconds.evaluate = result.evaluate_seconds;
    report.seconds.factor = result.seconds - result.evaluate_seconds;
    return result;
  }

  // KINSOL keeps its factors to itself, so the probe needs new ones.
  Verdict judge_point(const Incidence& incidence, Workspace& work) {
    if (incidence.rows.empty()) return {.is_root = true};
    const Batch batch = BatchPacker(system_).pack(incidence.rows, incidence.unknowns);
    const Box box = work.box_of(batch);
    HostStepper stepper(batch, box, cpu_, work.options.stepping());
    stepper.start(work.point_of(batch));
    const Proposal proposal =
        run_newton(stepper, work, {1, 2}, [&] { return &stepper; }).proposals.front();
    work.store(batch, stepper.point());
    return Judge(work, cpu_).decide(incidence.rows, incidence.unknowns, proposal);
  }

  // KINSOL knows no bounds, and calls a short step a success.
  void check(State& state, const Incidence& incidence, const KinsolResult& result, Workspace& work,
             Report& report) {
    const ScopedTimer timer(report.seconds.check);
    std::vector<Index> outside = wording_.variables_in(incidence.unknowns);
    std::erase_if(outside, [&](Index v) {
      return work.values[v] >= state.lower[v] && work.values[v] <= state.upper[v];
    });
    const bool is_claimed = result.status == Status::Converged;
    const Verdict verdict =
        is_claimed && outside.empty() ? judge_point(incidence, work) : Verdict{};
    std::copy_n(work.values.begin(), system_.variable_count, state.value.begin());
    const Verifier verifier(system_, state, state.value);
    const auto [worst, violations] =
        verifier.check(included_equations(system_, state), check_slack * work.options.tolerance);
    report.residual = worst;
    if (verdict.is_root && violations.empty()) {
      report.status = Status::Converged;
    } else if (is_claimed && violations.empty() && !outside.empty()) {
      report.status = Status::Infeasible;
      report.diagnosis = {wording_.finding("root_out_of_bounds",
                                           fmt::format("KINSOL's root is outside the bounds of {}.",
                                                       wording_.variable_list(outside)),
                                           {}, outside)};
    } else {
      if (!is_claimed) report.status = result.status;
      report.diagnosis = {
          {"failed_block", fmt::format("KINSOL found no root: {}.", result.verdict)}};
      for (const auto& more : {diagnosis::explain_refusal(verdict, wording_),
                               diagnosis::explain_violations("worst_residuals", "Worst equations",
                                                             violations, verifier, wording_)}) {
        report.diagnosis.insert(report.diagnosis.end(), more.begin(), more.end());
      }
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
