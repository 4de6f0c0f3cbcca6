/* The suite paths, on x^3 - 3 x = p. It has folds at p = 2 and -2, and three roots between them. */
#include <math.h>
#include <stdlib.h>

#include "tests/plugin/suites.h"

enum { X, P };

/* Solved on its lower branch, at p = 0. */
static void open_cubic(Fixture* fixture) {
  Column* holder = calloc(1, sizeof *holder);
  Rows* rows = &holder->rows;
  add_variable(rows, -2, -10, 10);
  add_variable(rows, 1, -100, 100);
  rows->values[P] = 0;
  rows->nominal[X] = 1;
  rows->fixed[P] = 1;
  push(rows, "vv*v*nv*-v-", X, X, X, 3.0, X, P);
  end_row(rows, 0);
  open_fixture(fixture, holder);
  solve(fixture);
  CU_ASSERT_DOUBLE_EQUAL(fixture->values[X], -sqrt(3), 1e-9);
}

static void solving_again_stays_on_its_branch_while_there_is_one(void) {
  Fixture fixture;
  open_cubic(&fixture);
  fixture.values[P] = 18;
  CU_ASSERT_EQUAL(solve(&fixture)->route.folds, 2);
  fixture.values[P] = 0;
  CU_ASSERT_EQUAL(solve(&fixture)->route.folds, 0);
  CU_ASSERT_DOUBLE_EQUAL(fixture.values[X], sqrt(3), 1e-9);
  close_fixture(&fixture);
}

/* A host of the first release has no `routes` within its size. */
static void a_sweep_counts_folds_for_hosts_that_ask(void) {
  Fixture fixture;
  open_cubic(&fixture);
  const int32_t input = P, output = X;
  const qrcuda_sweep_request request = {.size = sizeof request,
                                        .base = &fixture.request,
                                        .input_count = 1,
                                        .output_count = 1,
                                        .inputs = &input,
                                        .outputs = &output};
  qrcuda_sweep* sweep = NULL;
  CU_ASSERT_EQUAL_FATAL(fixture.plugin->begin_sweep(fixture.solver, &request, &sweep, NULL),
                        QRCUDA_OK);
  for (int asks = 0; asks < 2; ++asks) {
    const double inputs[] = {18, 0};
    int32_t statuses[2];
    double outputs[2];
    qrcuda_route routes[2] = {{.folds = 9}, {.folds = 9}};
    const qrcuda_scenarios scenarios = {
        .size = asks ? sizeof scenarios : offsetof(qrcuda_scenarios, routes),
        .count = 2,
        .inputs = inputs,
        .statuses = statuses,
        .outputs = outputs,
        .routes = routes};
    CU_ASSERT_EQUAL(fixture.plugin->solve_scenarios(sweep, &scenarios, NULL), QRCUDA_OK);
    CU_ASSERT_DOUBLE_EQUAL(outputs[0], 3, 1e-9);
    CU_ASSERT_DOUBLE_EQUAL(outputs[1], -sqrt(3), 1e-9);
    CU_ASSERT_EQUAL(routes[0].folds, asks ? 2 : 9);
    CU_ASSERT_EQUAL(routes[1].folds, asks ? 0 : 9);
  }
  fixture.plugin->end_sweep(sweep);
  close_fixture(&fixture);
}

static void a_curve_has_its_folds_located(void) {
  Fixture fixture;
  open_cubic(&fixture);
  const int32_t output = X;
  qrcuda_follow_request request = {.size = sizeof request,
                                   .base = &fixture.request,
                                   .input = P,
                                   .from = -18,
                                   .to = 18,
                                   .output_count = 1,
                                   .outputs = &output};
  const qrcuda_curve* curve = NULL;
  CU_ASSERT_EQUAL_FATAL(fixture.plugin->follow(fixture.solver, &request, &curve, NULL), QRCUDA_OK);
  int folds = 0;
  for (int k = 0; k < curve->point_count; ++k) {
    if (!curve->is_fold[k]) continue;
    CU_ASSERT_DOUBLE_EQUAL(curve->inputs[k], folds == 0 ? 2 : -2, 1e-8);
    ++folds;
  }
  CU_ASSERT_EQUAL(folds, 2);
  CU_ASSERT_DOUBLE_EQUAL(curve->outputs[curve->point_count - 1], 3, 1e-9);
  CU_ASSERT_EQUAL(fixture.values[P], 0);

  request.input = X;
  CU_ASSERT_EQUAL(fixture.plugin->follow(fixture.solver, &request, &curve, NULL), QRCUDA_BAD_INPUT);
  close_fixture(&fixture);
}

CU_TestInfo paths_tests[] = {{"again", solving_again_stays_on_its_branch_while_there_is_one},
                             {"sweep", a_sweep_counts_folds_for_hosts_that_ask},
                             {"follow", a_curve_has_its_folds_located},
                             {0}};
