/* The suites gen, satpnt and multivec. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "tests/plugin/suites.h"

static const char* measure(Fixture* fixture, const char* benchmark) {
  const char* json = NULL;
  qrcuda_message why;
  const int32_t result =
      fixture->plugin->measure(fixture->solver, &fixture->request, benchmark, &json, &why);
  if (result != QRCUDA_OK) puts(why.text);
  CU_ASSERT_EQUAL_FATAL(result, QRCUDA_OK);
  return json;
}

/* Moves `json` past the next such key, and returns its number; NaN if there is none. */
static double next_number(const char** json, const char* key) {
  const char* found = strstr(*json, key);
  if (found == NULL) return NAN;
  *json = strchr(found, ':') + 1;
  return strtod(*json, NULL);
}

static double number(const char* json, const char* key) { return next_number(&json, key); }

static void kernels_match_the_reference(void) {
  Fixture fixture;
  open_fixture(&fixture, make_column(&methanol_water, 12));
  const char* json = measure(&fixture, "evaluate");
  CU_ASSERT(number(json, "\"largest_difference\"") < 1e-13);
  CU_ASSERT_PTR_NOT_NULL(strstr(json, strcmp(backend, "cuda") == 0 ? "GPU, fused" : "CPU, 1"));
  close_fixture(&fixture);
}

/* Wrong derivatives would still converge, but along another path. */
static void kernels_take_the_steps_of_the_hosts_evaluator(void) {
  Fixture generated, own;
  Column* by_callbacks = make_column(&benzene_chloroform_acetone, 30);
  use_callbacks(&by_callbacks->rows);
  open_fixture(&own, by_callbacks);
  open_fixture(&generated, make_column(&benzene_chloroform_acetone, 30));
  for (int k = 0; k < 2; ++k) {
    Fixture* fixture = k == 0 ? &generated : &own;
    solve(fixture);
    choose_mode(fixture->column, ENERGY_BALANCE);
    add_setting(fixture, "max_iterations", "2");
    CU_ASSERT_EQUAL(try_solve(fixture)->status, QRCUDA_ITERATION_LIMIT);
  }
  for (int n = 0; n <= own.column->last; ++n) {
    const int temperature = own.column->at[n].temperature;
    CU_ASSERT_DOUBLE_EQUAL(generated.values[temperature], own.values[temperature], 1e-8);
  }
  close_fixture(&generated);
  close_fixture(&own);
}

static void rows_are_gathered_into_few_forms(void) {
  Fixture fixture;
  open_fixture(&fixture, make_column(&benzene_chloroform_acetone, 30));
  const qrcuda_report* report = solve(&fixture);
  CU_ASSERT(report->equations > 800 && report->forms <= 20);
  close_fixture(&fixture);
}

static void saturation_point_follows_from_the_curve(void) {
  Fixture fixture;
  open_fixture(&fixture, make_column(&methanol_water, 12));
  const char* json = measure(&fixture, "saturation");
  const double point = number(json, "\"saturation_point\"");
  const double limit = number(json, "\"seconds\"") * (1 + number(json, "\"tolerance\""));
  CU_ASSERT(number(json, "\"largest_difference\"") < 1e-13);
  double expected = 1, largest_within = 0;
  for (double vectors; !isnan(vectors = next_number(&json, "\"vectors\"")); expected *= 2) {
    CU_ASSERT_EQUAL(vectors, expected);
    if (next_number(&json, "\"seconds\"") <= limit) largest_within = vectors;
  }
  CU_ASSERT(expected > 4);
  CU_ASSERT_EQUAL(point, largest_within);
  close_fixture(&fixture);
}

static void many_vectors_match_the_reference(void) {
  Fixture fixture;
  open_fixture(&fixture, make_column(&methanol_water, 12));
  add_setting(&fixture, "candidates", "31");
  const char* json = measure(&fixture, "evaluate");
  CU_ASSERT_EQUAL(number(json, "\"candidates\":"), 31);
  CU_ASSERT(number(json, "\"largest_difference\"") < 1e-13);
  close_fixture(&fixture);
}

static void candidates_at_once_choose_as_one_by_one(void) {
  const char* counts[] = {"1", "3", "32"};
  int64_t iterations[3];
  double duties[3];
  for (int k = 0; k < 3; ++k) {
    Fixture fixture;
    open_fixture(&fixture, make_column(&benzene_chloroform_acetone, 30));
    add_setting(&fixture, "candidates", counts[k]);
    add_setting(&fixture, "gpu_candidates", "fixed");
    add_setting(&fixture, "line_search", "monotone");
    iterations[k] = solve(&fixture)->iterations;
    duties[k] = fixture.values[fixture.column->reboiler_duty];
    CU_ASSERT(iterations[k] == iterations[0] && duties[k] == duties[0]);
    close_fixture(&fixture);
  }
}

CU_TestInfo gen_tests[] = {{"reference", kernels_match_the_reference},
                           {"host's evaluator", kernels_take_the_steps_of_the_hosts_evaluator},
                           {"forms", rows_are_gathered_into_few_forms},
                           {0}};
CU_TestInfo satpnt_tests[] = {{"curve", saturation_point_follows_from_the_curve}, {0}};
CU_TestInfo multivec_tests[] = {{"reference", many_vectors_match_the_reference},
                                {"line search", candidates_at_once_choose_as_one_by_one},
                                {0}};
