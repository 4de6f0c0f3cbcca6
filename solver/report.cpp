#include "solver/report.hpp"

namespace qrcuda {

std::string_view name_of(Status status) {
  switch (status) {
    case Status::Converged: return "converged";
    case Status::Unsupported: return "unsupported";
    case Status::UnderSpecified: return "under_specified";
    case Status::OverSpecified: return "over_specified";
    case Status::StructurallySingular: return "structurally_singular";
    case Status::Stalled: return "stalled";
    case Status::SingularJacobian: return "singular_jacobian";
    case Status::EvaluationError: return "evaluation_error";
    case Status::Infeasible: return "infeasible";
    case Status::IterationLimit: return "iteration_limit";
    case Status::TimeLimit: return "time_limit";
    case Status::Interrupted: return "interrupted";
    case Status::MethodFailed: return "method_failed";
    case Status::NoSolve: return "no_solve";
  }
  return "unknown";
}

Report::Seconds& Report::Seconds::operator+=(const Seconds& other) {
  analyse += other.analyse;
  compile += other.compile;
  evaluate += other.evaluate;
  factor += other.factor;
  rescue += other.rescue;
  check += other.check;
  total += other.total;
  return *this;
}

scenarios::Work work_of(const Report& report) {
  scenarios::Work work{.residual_passes = report.iterations};
  for (const auto& [method, count] : report.factorizations) work.factorizations += count;
  return work;
}

}  // namespace qrcuda
