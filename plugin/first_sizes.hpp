#pragma once

#include <qrcuda.h>

#include <cstddef>

namespace qrcuda::plugin {

// How large a struct of the C interface was when it was first released, which is the least that the
// other side may pass. Whoever reads a later member must check `size` first.
template <class T>
struct FirstSize;

#define QRCUDA_FIRST_ENDED_WITH(type, member)                                      \
  template <>                                                                      \
  struct FirstSize<type> {                                                         \
    static constexpr size_t value = offsetof(type, member) + sizeof(type::member); \
  }

// NOLINTBEGIN(bugprone-sizeof-expression)
QRCUDA_FIRST_ENDED_WITH(qrcuda_form, constants);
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
// NOLINTEND(bugprone-sizeof-expression)

#undef QRCUDA_FIRST_ENDED_WITH

}  // namespace qrcuda::plugin
