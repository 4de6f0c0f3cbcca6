/* The CUnit suites, and what they share. */
#ifndef QRCUDA_TEST_SUITES_H
#define QRCUDA_TEST_SUITES_H

#include <CUnit/CUnit.h>

#include "tests/plugin/column.h"

extern CU_TestInfo gen_tests[], satpnt_tests[], multivec_tests[], qrcuda_tests[], mwcol_tests[],
    bcacol_tests[], unload_tests[], guest_tests[], paths_tests[], studies_tests[];

/* Every solve runs on this back end, which the command line names. */
extern const char* backend;

/* A column, open in the QRCUDA plugin. */
typedef struct Fixture {
  qrcuda_library* library;
  const qrcuda_plugin* plugin;
  qrcuda_solver* solver;
  Column* column;
  double* values;
  qrcuda_setting settings[4];
  qrcuda_request request;
} Fixture;

/* Takes the column over. */
void open_fixture(Fixture* fixture, Column* column);
void close_fixture(Fixture* fixture);
void add_setting(Fixture* fixture, const char* key, const char* value);

const qrcuda_report* try_solve(Fixture* fixture);
/* Also checks the solution with the host's own evaluator. */
const qrcuda_report* solve(Fixture* fixture);
/* In mass-balance mode, and from there in energy-balance mode. */
void solve_both_modes(Fixture* fixture);

#endif
