/* Version 1 of the interface, which released hosts and plugins were built for. These numbers never
 * change: members and enumerators are added after the last. */
#include <qrcuda.h>

#define KEPT(type, last_member, offset) \
  _Static_assert(offsetof(type, last_member) == (offset), #type " has changed before its end")

KEPT(qrcuda_form, constants, 80);
KEPT(qrcuda_system, user, 56);
KEPT(qrcuda_parameter, choices, 64);
KEPT(qrcuda_progress, residual, 24);
KEPT(qrcuda_request, user, 96);
KEPT(qrcuda_finding, variables, 40);
KEPT(qrcuda_block, seconds, 40);
KEPT(qrcuda_rescue, equation_count, 24);
KEPT(qrcuda_report, block_variables, 296);
KEPT(qrcuda_device, free_bytes, 72);
KEPT(qrcuda_hardware, devices, 40);
KEPT(qrcuda_sweep_request, scenario_count, 48);
KEPT(qrcuda_scenarios, sensitivities, 40);
KEPT(qrcuda_sweep_state, start, 56);
KEPT(qrcuda_plugin, end_sweep, 136);
KEPT(qrcuda_plugin, linearize, 144);
KEPT(qrcuda_system, units_of, 64);
KEPT(qrcuda_report, roots, 312);
KEPT(qrcuda_progress, values, 32);
KEPT(qrcuda_linearization, jacobian, 56);
KEPT(qrcuda_sweep_request, local_ranks, 56);
KEPT(qrcuda_sweep_state, lacks_base, 104);
KEPT(qrcuda_scenarios, routes, 48);
KEPT(qrcuda_report, route, 320);
KEPT(qrcuda_follow_request, outputs, 48);
KEPT(qrcuda_curve, outputs, 48);
KEPT(qrcuda_plugin, follow, 152);
KEPT(qrcuda_fit_request, weights, 72);
KEPT(qrcuda_fit, evaluations, 60);
KEPT(qrcuda_optimize_request, decisions, 32);
KEPT(qrcuda_binding, price, 24);
KEPT(qrcuda_optimum, multipliers, 56);
KEPT(qrcuda_plugin, optimize, 168);
KEPT(qrcuda_distribution, parameters, 16);
KEPT(qrcuda_sampling, seed, 32);
KEPT(qrcuda_summary_request, pilot, 32);
KEPT(qrcuda_statistics, correlations, 112);

_Static_assert(QRCUDA_FAILED == 4 && QRCUDA_SUM == 47 && QRCUDA_INTERRUPTED == 11,
               "an enumerator has a new number");
