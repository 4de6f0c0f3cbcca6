#pragma once

#include "solver/solver.hpp"
#include "tests/catch.hpp"
#include "tests/problems.hpp"

namespace qrcuda::test {

inline Report solve(Problem& problem, const Options& options = {}, const Monitor& monitor = {}) {
  return Solver(problem.system, problem).solve(problem.state, options, monitor);
}

// The diagnosis and the notes as one text.
inline std::string said(const Report& report) {
  std::string text;
  for (const Finding& finding : report.diagnosis) text += finding.message + '\n';
  for (const std::string& note : report.notes) text += note + '\n';
  return text;
}

inline void require_root(const Report& report, const Problem& problem,
                         const std::vector<double>& root, double relative = 1e-10) {
  INFO(said(report));
  REQUIRE(report.status == Status::Converged);
  for (size_t k = 0; k < root.size(); ++k) {
    const double margin = root[k] == 0 ? relative : 0;
    REQUIRE(problem.state.value[k] == Approx(root[k]).epsilon(relative).margin(margin));
  }
}

}  // namespace qrcuda::test
