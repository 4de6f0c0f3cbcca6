#include "solver/diagnosis/failures.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <tuple>

#include "core/support/text.hpp"
#include "kernels/errors.hpp"
#include "solver/diagnosis/slopes.hpp"
#include "solver/diagnosis/structure.hpp"

namespace qrcuda::diagnosis {
namespace {

constexpr size_t kinds_shown = 3;

std::string describe(const reference::Fault& fault) {
  if (!fault.words.empty()) return fault.words;
  const std::string_view name = name_of(fault.op);
  switch (fault.op) {
    case Op::Div:
      if (fault.second == 0)
        return fmt::format("division of {:.6g} by zero{}", fault.first,
                           fault.first == 0 ? " (multiply the equation through by the divisor, or "
                                              "give the limit in a branch of its own)"
                                            : "");
      [[fallthrough]];
    case Op::Add:
    case Op::Sub:
    case Op::Mul: return fmt::format("{:.6g} {} {:.6g} overflows", fault.first, name, fault.second);
    case Op::Pow:
    case Op::PowInt:
      return fmt::format("({:.6g})^{:.6g} is undefined or overflows", fault.first, fault.second);
    case Op::Log:
    case Op::Log10:
      return fmt::format("{}({:.6g}) is undefined{}", name, fault.first,
                         fault.first == 0 ? " (if its factor vanishes too, write the two as one "
                                            "product, x*log(x), or add a trace to its argument)"
                                          : "");
    case Op::Table: return fmt::format("a table overflows at {:.6g}", fault.second);
    case Op::Exp:
    case Op::Sinh:
    case Op::Cosh: return fmt::format("{}({:.6g}) overflows", name, fault.first);
    default:
      return operand_count(fault.op) == 1
                 ? fmt::format("{}({:.6g}) is undefined", name, fault.first)
                 : "a constant or a sum is infinite";
  }
}

std::string describe(const Violation& violation, const Verifier& verifier, const Wording& wording) {
  const std::string name = wording.equation(violation.equation);
  if (std::isinf(violation.error) && !std::isfinite(violation.value)) {
    const std::optional<reference::Fault> fault = verifier.point().fault(violation.equation);
    return fmt::format("{}, where {}", name, fault ? describe(*fault) : "a variable has no value");
  }
  if (const Inequality* range = verifier.inequality(violation.equation)) {
    const bool is_low = violation.value < range->lower;
    return fmt::format("{} is {:.6g}, {} {:.6g}", name, violation.value, is_low ? "below" : "above",
                       is_low ? range->lower : range->upper);
  }
  return fmt::format("{} is off by {:.3g}", name, violation.value);
}

std::string_view describe(Status status) {
  switch (status) {
    case Status::SingularJacobian:
      return "its Jacobian is singular, and no step lowers the residuals";
    case Status::EvaluationError: return "it, or its derivative, cannot be evaluated";
    case Status::IterationLimit: return "the iteration limit was reached";
    case Status::TimeLimit: return "the time limit was reached";
    case Status::Interrupted: return "the solve was interrupted";
    default: return "no step lowers the residuals";
  }
}

class FailureWriter {
 public:
  FailureWriter(const Workspace& work, const Schedule& schedule, const Verifier& verifier,
                Judge& judge, const Wording& wording)
      : work_(work), schedule_(schedule), verifier_(verifier), judge_(judge), wording_(wording) {}

  void write(const Failure& failure, size_t alike, bool in_detail,
             std::vector<Finding>& findings) const {
    const std::span<const Index> rows = schedule_.rows_of(failure.block);
    const std::span<const Index> variables = schedule_.variables_of(failure.block);
    std::string message = failure.root_out_of_bounds ? forced_out(failure) : not_solved(failure);
    if (alike > 1) message += fmt::format(" The same goes for {} more.", alike - 1);
    findings.push_back(failure.root_out_of_bounds
                           ? wording_.finding("root_out_of_bounds", message, rows,
                                              variables.subspan(failure.place_out_of_bounds, 1))
                           : wording_.finding("failed_block", message, rows, variables));
    if (!in_detail) return;
    if (failure.root_out_of_bounds) return add_inputs(rows, variables, findings);
    const auto add = [&](const std::vector<Finding>& more) {
      findings.insert(findings.end(), more.begin(), more.end());
    };
    add(explain_wrong_slopes(work_.system, rows, verifier_.point(), wording_));
    if (failure.status != Status::EvaluationError)
      add(explain_refusal(judge_.find_faults(rows, variables), wording_));
    const std::vector<Violation> worst =
        verifier_.check(wording_.equations_in(rows), work_.options.tolerance).violations;
    add(explain_violations("worst_residuals", "Worst equations", worst, verifier_, wording_));
    add_bounds(variables, findings);
    add_inputs(rows, variables, findings);
  }

 private:
  std::string forced_out(const Failure& failure) const {
    const Index v = schedule_.variables_of(failure.block)[failure.place_out_of_bounds];
    const double root = failure.root_out_of_bounds.value_or(0);
    const bool is_low = root < work_.box.lower[v];
    const std::vector<Index> equations = wording_.equations_in(schedule_.rows_of(failure.block));
    const std::string cause = equations.size() > 1
                                  ? "a block of " + counted(equations.size(), "equation")
                                  : wording_.equation(schedule_.rows_of(failure.block).front());
    return fmt::format("{} is forced to {}, {} bound of {}, by {}.", wording_.variable(v),
                       wording_.quantity(v, root), is_low ? "below its lower" : "above its upper",
                       wording_.quantity(v, is_low ? work_.box.lower[v] : work_.box.upper[v]),
                       cause);
  }

  std::string not_solved(const Failure& failure) const {
    const std::vector<Index> equations = wording_.equations_in(schedule_.rows_of(failure.block));
    const std::string variables = wording_.variable_list(schedule_.variables_of(failure.block));
    if (equations.size() == 1) {
      return fmt::format(
          "{} was not solved for {}: {}.", wording_.equation(equations.front()), variables,
          failure.status == Status::Stalled ? "no root was found" : describe(failure.status));
    }
    return fmt::format("A block of {} was not solved for {}: {}.",
                       counted(equations.size(), "equation"), variables, describe(failure.status));
  }

  // The cause of a small block's failure is often a value that it was handed.
  void add_inputs(std::span<const Index> rows, std::span<const Index> own,
                  std::vector<Finding>& findings) const {
    constexpr size_t largest_block = 10;
    if (rows.size() > largest_block) return;
    std::vector<Index> inputs = part_behind(work_.system, {rows.begin(), rows.end()}).variables;
    std::erase_if(inputs, [&](Index v) { return std::ranges::count(own, v) > 0; });
    if (inputs.empty()) return;
    std::vector<std::string> phrases;
    for (const Index v : std::span(inputs).first(std::min(inputs.size(), names_shown))) {
      phrases.push_back(
          fmt::format("{} = {}", wording_.variable(v), wording_.quantity(v, work_.values[v])));
    }
    findings.push_back(wording_.finding(
        "inputs", fmt::format("It was given {}.", listed(phrases, inputs.size())), {}, inputs));
  }

  void add_bounds(std::span<const Index> variables, std::vector<Finding>& findings) const {
    std::vector<Index> held;
    std::vector<std::string> phrases;
    for (const Index v : variables) {
      const auto is_at = [&](double bound) {
        return std::fabs(work_.values[v] - bound) <=
               1e-8 * variable_scale(work_.values[v], work_.box.nominal[v]);
      };
      const bool is_low = is_at(work_.box.lower[v]);
      if (!is_low && !is_at(work_.box.upper[v])) continue;
      held.push_back(v);
      if (phrases.size() == names_shown) continue;
      phrases.push_back(
          fmt::format("{} ({} {})", wording_.variable(v), is_low ? "lower" : "upper",
                      wording_.quantity(v, is_low ? work_.box.lower[v] : work_.box.upper[v])));
    }
    if (held.empty()) return;
    findings.push_back(wording_.finding(
        "held_at_bounds", fmt::format("Held at bounds: {}.", listed(phrases, held.size())), {},
        held));
  }

  const Workspace& work_;
  const Schedule& schedule_;
  const Verifier& verifier_;
  Judge& judge_;
  const Wording& wording_;
};

}  // namespace

std::vector<Finding> explain_failures(const Workspace& work, const Schedule& schedule,
                                      std::span<const Failure> failures, const Verifier& verifier,
                                      Judge& judge, const Wording& wording) {
  struct Kind {
    const Failure* example;
    size_t count;
  };
  std::map<std::tuple<Status, Index, Index>, size_t> numbers;
  std::vector<Kind> kinds;
  for (const Failure& failure : failures) {
    const Index size = schedule.size_of(failure.block);
    const Index form = size == 1 ? work.system.rows[schedule.rows_of(failure.block)[0]].form : 0;
    const auto [entry, is_new] = numbers.try_emplace({failure.status, size, form}, kinds.size());
    if (is_new) kinds.push_back({&failure, 0});
    ++kinds[entry->second].count;
  }
  std::vector<Finding> findings;
  const FailureWriter writer(work, schedule, verifier, judge, wording);
  size_t left = failures.size();
  for (const Kind& kind : std::span(kinds).first(std::min(kinds.size(), kinds_shown))) {
    writer.write(*kind.example, kind.count, findings.empty(), findings);
    left -= kind.count;
  }
  if (left > 0) {
    findings.push_back(
        {"more_failures", fmt::format("{} failed too.", counted(left, "other block"))});
  }
  return findings;
}

std::vector<Finding> explain_refusal(const Verdict& verdict, const Wording& wording) {
  std::vector<Finding> findings;
  if (const std::vector<Index>& rows = verdict.rows_near_zero_over_zero; !rows.empty()) {
    findings.push_back(wording.finding(
        "zero_over_zero",
        fmt::format("These have a quotient that nears 0/0, as a log-mean does at equal ends: {}. "
                    "Give the limit a branch of its own, or write the log-mean of a and b as "
                    "((a^(1/3) + b^(1/3))/2)^3.",
                    wording.equation_list(rows)),
        rows));
  }
  if (!verdict.fading_rows.empty()) {
    findings.push_back(
        wording.finding("fading_equations",
                        fmt::format("These only near their targets, and never reach them: {}.",
                                    wording.equation_list(verdict.fading_rows)),
                        verdict.fading_rows));
  }
  // The rounding errors of such a quotient pass for terms that have grown.
  if (!verdict.runaways.empty() && verdict.rows_near_zero_over_zero.empty()) {
    findings.push_back(
        wording.finding("runaway_variables",
                        fmt::format("These run off, until the residuals are lost in rounding: {}.",
                                    wording.variable_list(verdict.runaways)),
                        {}, verdict.runaways));
  }
  return findings;
}

std::vector<Finding> explain_violations(std::string kind, std::string_view lead,
                                        std::span<const Violation> violations,
                                        const Verifier& verifier, const Wording& wording) {
  if (violations.empty()) return {};
  std::vector<Index> equations;
  std::vector<std::string> phrases;
  for (const Violation& violation : violations) {
    if (phrases.size() < names_shown) phrases.push_back(describe(violation, verifier, wording));
    equations.push_back(violation.equation);
  }
  return {wording.finding(
      std::move(kind), fmt::format("{}: {}.", lead, listed(phrases, equations.size())), equations)};
}

}  // namespace qrcuda::diagnosis
