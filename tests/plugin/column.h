/* The column of models/column.a4c, built through the C interface with a form for each row. */
#ifndef QRCUDA_TEST_COLUMN_H
#define QRCUDA_TEST_COLUMN_H

#include "tests/plugin/rows.h"

enum { MOST_COMPONENTS = 3, MOST_STAGES = 40 };

typedef struct Component {
  double boiling, slope, shift, latent, cp_liquid, cp_vapour, volume, volatility;
  double wilson[MOST_COMPONENTS];
} Component;

typedef struct Mixture {
  int count;
  Component of[MOST_COMPONENTS];
} Mixture;

extern const Mixture methanol_water, benzene_chloroform_acetone;

/* The numbers of variables. */
typedef struct Stage {
  int temperature, h_liquid, h_vapour, liquid, vapour;
  int x[MOST_COMPONENTS], y[MOST_COMPONENTS], gamma[MOST_COMPONENTS];
} Stage;

typedef struct Column {
  Rows rows;
  const Mixture* mixture;
  int last; /* The reboiler's stage; the condenser's is 0. */
  Stage feed, at[MOST_STAGES];
  int pressure, feed_rate, distillate, reflux_ratio, condenser_duty, reboiler_duty;
} Column;

/* The rows' tags. */
enum { ALWAYS, MASS_BALANCE, ENERGY_BALANCE };

/* Specified, and in mass-balance mode. Free it with free(). */
Column* make_column(const Mixture* mixture, int trays);
void choose_mode(Column* column, int mode);

#endif
