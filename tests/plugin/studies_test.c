/* The suite studies, on y + y^3 = z + z^3 with z = a x. */
#include <math.h>
#include <stdlib.h>

#include "tests/plugin/suites.h"

enum { SLOPE, INPUT, OUTPUT, PRODUCT };

static void open_line(Fixture* fixture) {
  Column* holder = calloc(1, sizeof *holder);
  Rows* rows = &holder->rows;
  for (int v = SLOPE; v <= PRODUCT; ++v) add_variable(rows, 1, -100, 100);
  rows->fixed[SLOPE] = rows->fixed[INPUT] = 1;
  push(rows, "vv*v-", SLOPE, INPUT, PRODUCT);
  end_row(rows, 0);
  push(rows, "vv*v*v+vv*v*v+-", OUTPUT, OUTPUT, OUTPUT, OUTPUT, PRODUCT, PRODUCT, PRODUCT, PRODUCT);
  end_row(rows, 0);
  push(rows, "vv*v-", OUTPUT, OUTPUT, INPUT); /* An objective. */
  end_row(rows, 0);
  rows->included[2] = 0;
  open_fixture(fixture, holder);
}

static void a_fit_leaves_out_what_is_missing(void) {
  Fixture fixture;
  open_line(&fixture);
  const int32_t parameter = SLOPE, input = INPUT, output = OUTPUT;
  const double inputs[] = {1, 2, 3}, measurements[] = {2, NAN, 7};
  qrcuda_fit_request request = {
      sizeof request, &fixture.request, 1,   1, 1, 3, &parameter, &input, &output,
      inputs,         measurements,     NULL};
  const qrcuda_fit* fit = NULL;
  CU_ASSERT_EQUAL_FATAL(fixture.plugin->fit(fixture.solver, &request, &fit, NULL), QRCUDA_OK);
  CU_ASSERT_EQUAL(fit->report->status, QRCUDA_CONVERGED);
  CU_ASSERT_DOUBLE_EQUAL(fit->estimates[0], 2.3, 1e-8);
  CU_ASSERT_DOUBLE_EQUAL(fit->standard_errors[0], 0.1, 1e-8);
  CU_ASSERT_DOUBLE_EQUAL(fit->computed[1], 4.6, 1e-8);
  CU_ASSERT_EQUAL(fixture.values[SLOPE], 1);
  request.parameters = &output;
  CU_ASSERT_NOT_EQUAL(fixture.plugin->fit(fixture.solver, &request, &fit, NULL), QRCUDA_OK);
  close_fixture(&fixture);
}

static void an_optimum_has_the_price_of_its_bound(void) {
  Fixture fixture;
  open_line(&fixture);
  fixture.column->rows.lower[OUTPUT] = 0.75;
  const int32_t decision = INPUT;
  qrcuda_optimize_request request = {sizeof request, &fixture.request, -1, 2, 0, 1, &decision};
  const qrcuda_optimum* optimum = NULL;
  CU_ASSERT_EQUAL_FATAL(fixture.plugin->optimize(fixture.solver, &request, &optimum, NULL),
                        QRCUDA_OK);
  CU_ASSERT_EQUAL(optimum->report->status, QRCUDA_CONVERGED);
  CU_ASSERT_DOUBLE_EQUAL(fixture.values[INPUT], 0.75, 1e-9);
  CU_ASSERT_EQUAL_FATAL(optimum->binding_count, 1);
  CU_ASSERT_EQUAL(optimum->bindings[0].variable, OUTPUT);
  CU_ASSERT_DOUBLE_EQUAL(optimum->bindings[0].price, 0.5, 1e-7);
  request.objective_equation = 0;
  CU_ASSERT_NOT_EQUAL(fixture.plugin->optimize(fixture.solver, &request, &optimum, NULL),
                      QRCUDA_OK);
  close_fixture(&fixture);
}

static void samples_are_drawn_in_any_chunks_and_summarised(void) {
  enum { COUNT = 1024 };
  const double ends[] = {0, 10};
  const qrcuda_distribution uniform = {"uniform", 2, ends};
  const qrcuda_sampling sampling = {sizeof sampling, 1, 1, &uniform, NULL, 7};
  double inputs[COUNT], later = 0;
  CU_ASSERT_EQUAL(qrcuda_draw(&sampling, 0, COUNT, inputs, NULL), QRCUDA_OK);
  CU_ASSERT_EQUAL(qrcuda_draw(&sampling, 700, 1, &later, NULL), QRCUDA_OK);
  CU_ASSERT_EQUAL(later, inputs[700]);

  const qrcuda_summary_request request = {sizeof request, 1, 1, COUNT, COUNT, inputs};
  qrcuda_summary* summary = NULL;
  CU_ASSERT_EQUAL_FATAL(qrcuda_begin_summary(&request, &summary, NULL), QRCUDA_OK);
  int32_t statuses[COUNT];
  for (int k = 0; k < COUNT; ++k) statuses[k] = inputs[k] < 5 ? QRCUDA_CONVERGED : QRCUDA_STALLED;
  const qrcuda_scenarios solved = {.size = sizeof solved,
                                   .count = COUNT,
                                   .inputs = inputs,
                                   .statuses = statuses,
                                   .outputs = inputs};
  CU_ASSERT_EQUAL(qrcuda_add_scenarios(summary, &solved, NULL), QRCUDA_OK);
  const qrcuda_statistics* found = NULL;
  CU_ASSERT_EQUAL_FATAL(qrcuda_statistics_of(summary, 0, &found, NULL), QRCUDA_OK);
  CU_ASSERT_EQUAL(found->failed, COUNT / 2);
  CU_ASSERT_DOUBLE_EQUAL(found->mean, 2.5, 0.01);
  CU_ASSERT_DOUBLE_EQUAL(found->percentiles[90], 4.5, 0.02);
  CU_ASSERT(found->influences[0] > 0.99);
  CU_ASSERT_NOT_EQUAL(qrcuda_statistics_of(summary, 1, &found, NULL), QRCUDA_OK);
  qrcuda_end_summary(summary);
}

CU_TestInfo studies_tests[] = {
    {"a fit leaves out what is missing", a_fit_leaves_out_what_is_missing},
    {"an optimum has the price of its bound", an_optimum_has_the_price_of_its_bound},
    {"samples are drawn in any chunks and summarised",
     samples_are_drawn_in_any_chunks_and_summarised},
    CU_TEST_INFO_NULL};
