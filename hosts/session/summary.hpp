#pragma once

#include <span>
#include <string>

#include "hosts/session/export.hpp"

// The report as text for people.
namespace qrcuda {

// Whether the model's present values solve it.
inline bool is_solution(const Report& report) {
  return report.status == Status::Converged && !report.is_stale;
}

// "converged: 41 equations in 3 iterations, largest residual 2e-16"; for a failure, just its name.
std::string headline(const Report& report);

// The headline with the time, as a line.
std::string brief_summary(const Report& report, OuterSeconds seconds);
// With the structure, and what ran where for how long.
std::string summary(const Report& report, OuterSeconds seconds);

// The diagnosis and the notes, a line each.
std::vector<std::string> messages(const Report& report);

// AMPL's solve_result_num.
int solve_result_of(Status status);

std::string value_table(std::span<const NamedValue> values);

}  // namespace qrcuda
