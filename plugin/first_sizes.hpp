#pragma once

#include <qrcuda.h>

#include <cstddef>

namespace qrcuda::plugin {

// How large a struct of the C interface was when it was first released, which is the least that the
// other side may pass. Whoever reads a later member must ask has_member() first.
template <class T>
struct FirstSize;

#define QRCUDA_FIRST_ENDED_WITH(type, member)                                      \
  template <>                                                                      \
  struct FirstSize<type> {                                                         \
    static constexpr size_t value = offsetof(type, member) + sizeof(type::member); \
  }

// NOLINTBEGIN(bugprone-sizeof-expression)
QRCUDA_FIRST_ENDED_WITH(qrcuda_form, constants);
QRCUDA_FIRST_ENDED_WITH(qrcuda_table, is_cubic);
QRCUDA_FIRST_ENDED_WITH(qrcuda_system, user);
QRCUDA_FIRST_ENDED_WITH(qrcuda_parameter, choices);
QRCUDA_FIRST_ENDED_WITH(qrcuda_request, user);
QRCUDA_FIRST_ENDED_WITH(qrcuda_finding, variables);
QRCUDA_FIRST_ENDED_WITH(qrcuda_block, seconds);
QRCUDA_FIRST_ENDED_WITH(qrcuda_rescue, equation_count);
QRCUDA_FIRST_ENDED_WITH(qrcuda_report, block_variables);
QRCUDA_FIRST_ENDED_WITH(qrcuda_linearization, jacobian);
QRCUDA_FIRST_ENDED_WITH(qrcuda_device, free_bytes);
QRCUDA_FIRST_ENDED_WITH(qrcuda_hardware, devices);
QRCUDA_FIRST_ENDED_WITH(qrcuda_sweep_request, scenario_count);
QRCUDA_FIRST_ENDED_WITH(qrcuda_scenarios, sensitivities);
QRCUDA_FIRST_ENDED_WITH(qrcuda_sweep_state, start);
QRCUDA_FIRST_ENDED_WITH(qrcuda_follow_request, outputs);
QRCUDA_FIRST_ENDED_WITH(qrcuda_curve, outputs);
QRCUDA_FIRST_ENDED_WITH(qrcuda_fit_request, weights);
QRCUDA_FIRST_ENDED_WITH(qrcuda_fit, evaluations);
QRCUDA_FIRST_ENDED_WITH(qrcuda_optimize_request, decisions);
QRCUDA_FIRST_ENDED_WITH(qrcuda_optimum, multipliers);
QRCUDA_FIRST_ENDED_WITH(qrcuda_sampling, seed);
QRCUDA_FIRST_ENDED_WITH(qrcuda_summary_request, pilot);
// NOLINTEND(bugprone-sizeof-expression)

#undef QRCUDA_FIRST_ENDED_WITH

// Whether the other side's struct is large enough to have this member.
template <class T, class Member>
bool has_member(const T& record, Member T::*member) {
  const auto* end = reinterpret_cast<const char*>(&(record.*member) + 1);
  return end - reinterpret_cast<const char*>(&record) <= std::ptrdiff_t(record.size);
}

}  // namespace qrcuda::plugin
