/* The suites qrcuda and unload. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "tests/plugin/suites.h"

static void parameters_accept_their_own_defaults(void) {
  Fixture fixture;
  open_fixture(&fixture, make_column(&methanol_water, 2));
  const qrcuda_plugin* plugin = fixture.plugin;
  CU_ASSERT(plugin->parameter_count > 10);
  for (const qrcuda_parameter* p = plugin->parameters;
       p < plugin->parameters + plugin->parameter_count; ++p) {
    qrcuda_message why;
    CU_ASSERT(strlen(p->help) > 0 &&
              (p->type == QRCUDA_CHOICE ? !!p->choices : p->least < p->most));
    CU_ASSERT_EQUAL(plugin->check_setting((qrcuda_setting){p->key, p->default_value}, NULL),
                    QRCUDA_OK);
    CU_ASSERT_EQUAL(plugin->check_setting((qrcuda_setting){p->key, "-7"}, &why), QRCUDA_BAD_INPUT);
    CU_ASSERT_PTR_NOT_NULL(strstr(why.text, p->allowed));
  }
  close_fixture(&fixture);
}

static void receive(void* user, const qrcuda_hardware* hardware) {
  ++*(int*)user;
  CU_ASSERT(hardware->threads > 0);
  CU_ASSERT(hardware->device_count > 0 || strlen(hardware->no_gpu_reason) > 0);
  if (strcmp(backend, "cuda") != 0) return;
  CU_ASSERT_STRING_EQUAL(hardware->no_gpu_reason, "");
  CU_ASSERT(hardware->device_count > 0 && hardware->devices[0].free_bytes > 0);
}

static void hardware_is_described(void) {
  qrcuda_library* library = NULL;
  int calls = 0;
  CU_ASSERT_EQUAL_FATAL(qrcuda_load("qrcuda", &library, NULL), QRCUDA_OK);
  CU_ASSERT_EQUAL(qrcuda_plugin_of(library)->test_hardware(receive, &calls, NULL), QRCUDA_OK);
  CU_ASSERT_EQUAL(calls, 1);
  qrcuda_unload(library);
}

static void changes_are_picked_up(void) {
  Fixture fixture;
  open_fixture(&fixture, make_column(&methanol_water, 12));
  Column* column = fixture.column;
  solve_both_modes(&fixture);
  const double first_duty = fixture.values[column->reboiler_duty];
  fixture.values[column->reflux_ratio] = 2;
  CU_ASSERT(solve(&fixture)->iterations > 0);
  CU_ASSERT(fixture.values[column->reboiler_duty] > 1.1 * first_duty);

  column->rows.fixed[column->reflux_ratio] = 0;
  CU_ASSERT_EQUAL(try_solve(&fixture)->status, QRCUDA_UNDER_SPECIFIED);
  column->rows.fixed[column->reboiler_duty] = 1;
  fixture.values[column->reboiler_duty] = first_duty;
  solve(&fixture);
  CU_ASSERT_DOUBLE_EQUAL(fixture.values[column->reflux_ratio], 1.5, 1e-8);

  column->rows.upper[column->condenser_duty] = 1000;
  const qrcuda_report* report = try_solve(&fixture);
  CU_ASSERT_EQUAL_FATAL(report->status, QRCUDA_INFEASIBLE);
  CU_ASSERT_EQUAL(report->findings[0].variables[0], column->condenser_duty);
  close_fixture(&fixture);
}

static void note_progress(void* user, const qrcuda_progress* progress) {
  *(int*)user = progress->iteration;
}

static int32_t is_at_second_iteration(void* user) { return *(int*)user >= 2; }

static void a_solve_can_be_stopped_and_resumed(void) {
  Fixture fixture;
  open_fixture(&fixture, make_column(&methanol_water, 12));
  int iteration = 0;
  add_setting(&fixture, "threads", "1");
  fixture.request.on_progress = note_progress;
  fixture.request.should_stop = is_at_second_iteration;
  fixture.request.user = &iteration;
  CU_ASSERT_EQUAL(try_solve(&fixture)->status, QRCUDA_INTERRUPTED);
  CU_ASSERT_EQUAL(iteration, 2);
  fixture.request.should_stop = NULL;
  solve(&fixture);
  close_fixture(&fixture);
}

typedef struct Watch {
  int iteration; /* First, for is_at_second_iteration(). */
  size_t bytes;
  double values[MOST_ROWS];
} Watch;

static void note_values(void* user, const qrcuda_progress* progress) {
  Watch* watch = user;
  watch->iteration = progress->iteration;
  memcpy(watch->values, progress->values, watch->bytes);
}

static void progress_shows_the_values_that_a_stop_would_leave(void) {
  Fixture fixture;
  open_fixture(&fixture, make_column(&methanol_water, 12));
  Watch watch = {.bytes = sizeof(double) * (size_t)fixture.column->rows.variable_count};
  add_setting(&fixture, "threads", "1");
  fixture.request.flags = QRCUDA_SHOW_VALUES;
  fixture.request.on_progress = note_values;
  fixture.request.should_stop = is_at_second_iteration;
  fixture.request.user = &watch;
  CU_ASSERT_EQUAL(try_solve(&fixture)->status, QRCUDA_INTERRUPTED);
  for (int v = 0; v < fixture.column->rows.variable_count; ++v)
    CU_ASSERT(watch.values[v] == fixture.values[v]);
  close_fixture(&fixture);
}

static void blocks_are_listed_with_their_places(void) {
  Fixture fixture;
  open_fixture(&fixture, make_column(&benzene_chloroform_acetone, 30));
  fixture.request.flags = QRCUDA_LIST_BLOCKS;
  const qrcuda_report* report = solve(&fixture);
  CU_ASSERT_EQUAL(report->block_count, report->blocks);
  int32_t equations = 0;
  for (const qrcuda_block* block = report->block_list;
       block < report->block_list + report->block_count; ++block) {
    CU_ASSERT(block->first_equation == equations && block->seconds > 0);
    equations += block->equation_count;
    if (block->equation_count != report->largest_block) continue;
    CU_ASSERT_EQUAL(block->place, strcmp(backend, "cuda") == 0 ? QRCUDA_ON_GPU : QRCUDA_ON_CPU);
    CU_ASSERT(block->iterations > 1);
  }
  CU_ASSERT_EQUAL(equations, report->equations);
  close_fixture(&fixture);
}

static void refuse(const Fixture* fixture, const qrcuda_system* system, const char* words) {
  qrcuda_solver* solver = NULL;
  qrcuda_message why = {""};
  CU_ASSERT_EQUAL(fixture->plugin->open(system, &solver, &why), QRCUDA_BAD_INPUT);
  if (strstr(why.text, words) == NULL) CU_FAIL(words);
  CU_ASSERT_PTR_NULL(solver);
}

/* Sets a number, expects a refusal, and puts the number back. */
static void spoil(const Fixture* fixture, int32_t* number, int32_t value, const char* words) {
  const int32_t kept = *number;
  const qrcuda_system system = system_of(&fixture->column->rows);
  *number = value;
  refuse(fixture, &system, words);
  *number = kept;
}

static void faulty_systems_are_refused(void) {
  Fixture fixture;
  open_fixture(&fixture, make_column(&methanol_water, 2));
  Rows* rows = &fixture.column->rows;
  refuse(&fixture, NULL, "is null");
  refuse(&fixture, &(qrcuda_system){.size = 8}, "too small");
  spoil(&fixture, &rows->rows[3].number, 2, "row 2 is given twice");
  spoil(&fixture, &rows->rows[3].number, -1, "there is no row -1");
  spoil(&fixture, &rows->rows[3].variables[0], rows->variable_count, "cannot use variable");
  spoil(&fixture, &rows->rows[3].nodes[0].op, 99, "form 3: node 0 has a bad operator");
  spoil(&fixture, &rows->rows[3].nodes[0].argument, 50, "bad operator or argument");
  spoil(&fixture, &rows->rows[3].nodes[1].op, QRCUDA_ADD, "lacks an operand");
  spoil(&fixture, &rows->forms[3].node_count, 2, "leave 2 values");
  spoil(&fixture, &rows->forms[3].row_count, 0, "the forms have");
  qrcuda_system system = system_of(rows);
  --system.equation_count;
  system.intermediate_count = 1;
  refuse(&fixture, &system, "slot 0 - value");
  close_fixture(&fixture);
}

static qrcuda_units in_tonnes(void* user, int32_t variable) {
  (void)user;
  (void)variable;
  return (qrcuda_units){"tonnes", 1000, 0};
}

static void units_are_asked_for_only_if_the_system_has_room_for_them(void) {
  const size_t sizes[] = {offsetof(qrcuda_system, units_of), sizeof(qrcuda_system)};
  for (int has_units = 0; has_units < 2; ++has_units) {
    Fixture fixture;
    open_fixture(&fixture, make_column(&methanol_water, 2));
    qrcuda_system system = system_of(&fixture.column->rows);
    system.units_of = in_tonnes;
    system.size = sizes[has_units];
    fixture.plugin->close(fixture.solver);
    CU_ASSERT_EQUAL_FATAL(fixture.plugin->open(&system, &fixture.solver, NULL), QRCUDA_OK);
    solve_both_modes(&fixture);
    fixture.column->rows.upper[fixture.column->condenser_duty] = 1000;
    CU_ASSERT_EQUAL(strstr(try_solve(&fixture)->findings[0].message, "1 tonnes") != NULL,
                    has_units);
    close_fixture(&fixture);
  }
}

static const qrcuda_linearization* linearize(Fixture* fixture) {
  const qrcuda_linearization* at = NULL;
  CU_ASSERT_EQUAL_FATAL(fixture->plugin->linearize(fixture->solver, &fixture->request, &at, NULL),
                        QRCUDA_OK);
  return at;
}

static void the_jacobian_predicts_the_residuals_nearby(void) {
  Fixture fixture;
  open_fixture(&fixture, make_column(&methanol_water, 3));
  solve_both_modes(&fixture);
  const qrcuda_linearization* at = linearize(&fixture);
  const int32_t rows = at->row_count;
  double* expected = calloc((size_t)rows, sizeof *expected);
  CU_ASSERT(rows > 10);
  for (int32_t row = 0; row < rows; ++row) {
    CU_ASSERT(fabs(at->residuals[row]) <= 1e-12 * at->sizes[row]);
    for (int32_t k = at->row_start[row]; k < at->row_start[row + 1]; ++k) {
      expected[row] +=
          at->jacobian[k] * fixture.values[at->columns[k]] * 1e-7 * (at->columns[k] % 3);
    }
  }
  for (int32_t v = 0; v < fixture.column->rows.variable_count; ++v)
    fixture.values[v] *= 1 + 1e-7 * (v % 3);
  at = linearize(&fixture);
  for (int32_t row = 0; row < rows; ++row)
    CU_ASSERT(fabs(at->residuals[row] - expected[row]) <= 1e-10 * at->sizes[row]);
  free(expected);
  close_fixture(&fixture);
}

static void loading_solving_and_unloading_100_times(void) {
  for (int k = 0; k < 100; ++k) {
    Fixture fixture;
    open_fixture(&fixture, make_column(&methanol_water, 4));
    solve_both_modes(&fixture);
    close_fixture(&fixture);
  }
}

CU_TestInfo qrcuda_tests[] = {{"parameters", parameters_accept_their_own_defaults},
                              {"hardware", hardware_is_described},
                              {"changes", changes_are_picked_up},
                              {"stop", a_solve_can_be_stopped_and_resumed},
                              {"values", progress_shows_the_values_that_a_stop_would_leave},
                              {"blocks", blocks_are_listed_with_their_places},
                              {"faults", faulty_systems_are_refused},
                              {"units", units_are_asked_for_only_if_the_system_has_room_for_them},
                              {"linearize", the_jacobian_predicts_the_residuals_nearby},
                              {0}};
CU_TestInfo unload_tests[] = {{"100 times", loading_solving_and_unloading_100_times}, {0}};
