/* test_plugin BACKEND [SUITE ...] */
#include <CUnit/Basic.h>
#include <stdlib.h>
#include <string.h>

#include "tests/plugin/suites.h"

const char* backend;

void open_fixture(Fixture* fixture, Column* column) {
  *fixture = (Fixture){.column = column, .values = column->rows.values};
  qrcuda_message why;
  if (qrcuda_load("QRCUDA", &fixture->library, &why) != QRCUDA_OK) CU_FAIL_FATAL(why.text);
  fixture->plugin = qrcuda_plugin_of(fixture->library);
  const qrcuda_system system = system_of(&column->rows);
  CU_ASSERT_EQUAL_FATAL(fixture->plugin->open(&system, &fixture->solver, &why), QRCUDA_OK);
  fixture->request = request_of(&column->rows);
  fixture->request.settings = fixture->settings;
  add_setting(fixture, "backend", backend);
}

void close_fixture(Fixture* fixture) {
  fixture->plugin->close(fixture->solver);
  qrcuda_unload(fixture->library);
  free(fixture->column);
}

void add_setting(Fixture* fixture, const char* key, const char* value) {
  fixture->settings[fixture->request.setting_count++] = (qrcuda_setting){key, value};
}

const qrcuda_report* try_solve(Fixture* fixture) {
  const qrcuda_report* report = NULL;
  qrcuda_message why;
  const int32_t result = fixture->plugin->solve(fixture->solver, &fixture->request, &report, &why);
  if (result != QRCUDA_OK) puts(why.text);
  CU_ASSERT_EQUAL_FATAL(result, QRCUDA_OK);
  return report;
}

const qrcuda_report* solve(Fixture* fixture) {
  const qrcuda_report* report = try_solve(fixture);
  if (report->finding_count > 0) puts(report->findings[0].message);
  CU_ASSERT_EQUAL_FATAL(report->status, QRCUDA_CONVERGED);
  for (int k = 0; k < report->note_count; ++k) {
    if (strstr(report->notes[k], "GPU") != NULL) CU_FAIL_FATAL(report->notes[k]); /* A fallback. */
  }
  CU_ASSERT(worst_residual(&fixture->column->rows) < 1e-9);
  return report;
}

void solve_both_modes(Fixture* fixture) {
  solve(fixture);
  choose_mode(fixture->column, ENERGY_BALANCE);
  solve(fixture);
}

int main(int argc, char** argv) {
  CU_SuiteInfo suites[] = {{.pName = "gen", .pTests = gen_tests},
                           {.pName = "satpnt", .pTests = satpnt_tests},
                           {.pName = "multivec", .pTests = multivec_tests},
                           {.pName = "qrcuda", .pTests = qrcuda_tests},
                           {.pName = "mwcol", .pTests = mwcol_tests},
                           {.pName = "bcacol", .pTests = bcacol_tests},
                           {.pName = "unload", .pTests = unload_tests},
                           {.pName = "paths", .pTests = paths_tests},
                           {.pName = "guest", .pTests = guest_tests},
                           {.pName = "studies", .pTests = studies_tests},
                           {0}};
  if (argc < 2 || CU_initialize_registry() != CUE_SUCCESS) return 2;
  backend = argv[1];
  int failed = CU_register_suites(suites) != CUE_SUCCESS;
  if (argc == 2) failed |= CU_basic_run_tests() != CUE_SUCCESS || CU_get_number_of_failures() > 0;
  for (int k = 2; k < argc; ++k) {
    failed |=
        CU_basic_run_suite(CU_get_suite(argv[k])) != CUE_SUCCESS || CU_get_number_of_failures() > 0;
  }
  CU_cleanup_registry();
  return failed;
}
