/* The suite guest: what a host may do around a solve. */
#define _GNU_SOURCE /* NOLINT(bugprone-reserved-identifier) */
#include <fenv.h>
#include <math.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tests/plugin/suites.h"

/* So many rows exp(x) + x = 1e6 that threads share them. A full step from x = 1 overflows. */
static int solves_exponentials(void) {
  enum { COUNT = 20000 };
  static int32_t numbers[COUNT];
  static double values[COUNT];
  for (int k = 0; k < COUNT; ++k) {
    numbers[k] = k;
    values[k] = 1;
  }
  const qrcuda_node nodes[] = {{QRCUDA_VARIABLE, 0},      {QRCUDA_EXP, 0},
                               {QRCUDA_VARIABLE, 0},      {QRCUDA_ADD, 0},
                               {QRCUDA_INTEGER, 1000000}, {QRCUDA_SUB, 0}};
  const qrcuda_form form = {.size = sizeof form,
                            .node_count = 6,
                            .nodes = nodes,
                            .variable_slots = 1,
                            .row_count = COUNT,
                            .rows = numbers,
                            .variables = numbers};
  const qrcuda_system system = {.size = sizeof system,
                                .variable_count = COUNT,
                                .equation_count = COUNT,
                                .form_count = 1,
                                .forms = &form};
  const qrcuda_setting settings[] = {{"threads", "3"}, {"backend", "cpu"}};
  const qrcuda_request request = {
      .size = sizeof request, .values = values, .settings = settings, .setting_count = 2};
  qrcuda_library* library = NULL;
  qrcuda_solver* solver = NULL;
  const qrcuda_report* report = NULL;
  if (qrcuda_load("QRCUDA", &library, NULL) != QRCUDA_OK) return 0;
  const qrcuda_plugin* plugin = qrcuda_plugin_of(library);
  const int is_solved = plugin->open(&system, &solver, NULL) == QRCUDA_OK &&
                        plugin->solve(solver, &request, &report, NULL) == QRCUDA_OK &&
                        report->status == QRCUDA_CONVERGED;
  plugin->close(solver);
  qrcuda_unload(library);
  return is_solved && fabs(exp(values[COUNT - 1]) + values[COUNT - 1] - 1e6) < 1e-4;
}

static void a_forked_child_solves_and_so_does_its_parent(void) {
  CU_ASSERT_FATAL(solves_exponentials());
  const pid_t child = fork();
  if (child == 0) {
    alarm(60);
    _exit(solves_exponentials() ? 0 : 1);
  }
  int status = -1;
  waitpid(child, &status, 0);
  CU_ASSERT_EQUAL(status, 0);
  CU_ASSERT(solves_exponentials());
}

static void the_host_keeps_its_traps_and_rounding(void) {
  const int traps = FE_OVERFLOW | FE_INVALID | FE_DIVBYZERO;
  feclearexcept(FE_ALL_EXCEPT);
  fesetround(FE_UPWARD);
  feenableexcept(traps);
  const int enabled = fegetexcept(); /* Not every processor can trap. */
  CU_ASSERT(solves_exponentials());
  CU_ASSERT_EQUAL(fegetexcept(), enabled);
  CU_ASSERT_EQUAL(fegetround(), FE_UPWARD);
  CU_ASSERT_EQUAL(fetestexcept(traps), 0);
  fesetenv(FE_DFL_ENV);
}

CU_TestInfo guest_tests[] = {{"fork", a_forked_child_solves_and_so_does_its_parent},
                             {"traps", the_host_keeps_its_traps_and_rounding},
                             {0}};
