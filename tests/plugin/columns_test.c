/* The suites mwcol and bcacol. The expected values are those of models/column.a4c. */
#include <math.h>

#include "tests/plugin/suites.h"

static void check_overall_balances(const Fixture* fixture, int mode) {
  const Column* column = fixture->column;
  const double* v = fixture->values;
  const Stage *top = &column->at[0], *bottom = &column->at[column->last];
  const double feed = v[column->feed_rate], distillate = v[column->distillate];
  for (int i = 0; i < column->mixture->count; ++i) {
    CU_ASSERT_DOUBLE_EQUAL(feed * v[column->feed.x[i]],
                           distillate * v[top->x[i]] + v[bottom->liquid] * v[bottom->x[i]], 1e-8);
  }
  if (mode == MASS_BALANCE) return;
  CU_ASSERT_DOUBLE_EQUAL(feed * v[column->feed.h_liquid] + v[column->reboiler_duty],
                         v[column->condenser_duty] + distillate * v[top->h_liquid] +
                             v[bottom->liquid] * v[bottom->h_liquid],
                         1e-3);
}

static void check_column(const Mixture* mixture, int trays, int mode, double top_kelvin,
                         double bottom_kelvin) {
  Fixture fixture;
  open_fixture(&fixture, make_column(mixture, trays));
  mode == MASS_BALANCE ? (void)solve(&fixture) : solve_both_modes(&fixture);
  check_overall_balances(&fixture, mode);
  const Stage* at = fixture.column->at;
  CU_ASSERT_DOUBLE_EQUAL(fixture.values[at[0].temperature], top_kelvin, 1e-5);
  CU_ASSERT_DOUBLE_EQUAL(fixture.values[at[trays + 1].temperature], bottom_kelvin, 1e-5);
  close_fixture(&fixture);
}

static void mw_mass(void) {
  check_column(&methanol_water, 12, MASS_BALANCE, 337.780809, 352.162749);
}
static void mw_energy(void) {
  check_column(&methanol_water, 12, ENERGY_BALANCE, 337.943852, 352.012431);
}

static void bca_mass(void) {
  check_column(&benzene_chloroform_acetone, 30, MASS_BALANCE, 334.190371, 342.242670);
}

static void bca_energy(void) {
  check_column(&benzene_chloroform_acetone, 30, ENERGY_BALANCE, 335.095560, 341.639473);
}

CU_TestInfo mwcol_tests[] = {{"mass balance", mw_mass}, {"energy balance", mw_energy}, {0}};
CU_TestInfo bcacol_tests[] = {{"mass balance", bca_mass}, {"energy balance", bca_energy}, {0}};
