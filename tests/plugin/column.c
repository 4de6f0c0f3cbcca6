#include "tests/plugin/column.h"

#include <math.h>
#include <stdlib.h>

const Mixture methanol_water = {2,
                                {{337.7, 3627, -34, 35.3e3, 90, 48, 41, 3.5, {0, 54}},
                                 {373.15, 3816, -46, 40.7e3, 75, 34, 18, 1, {236, 0}}}};

const Mixture benzene_chloroform_acetone = {
    3,
    {{353.2, 2789, -52, 30.7e3, 140, 98, 89, 1, {0, 25, -85}},
     {334.3, 2697, -46, 29.2e3, 116, 69, 81, 1.4, {-81, 0, -255}},
     {329.4, 2940, -36, 29.1e3, 130, 80, 74, 2.2, {249, 58, 0}}}};

static const double atmosphere = 101325, ambient = 298.15;

static void add_activities(Rows* rows, const Mixture* data, Stage* stage) {
  int lambda[MOST_COMPONENTS][MOST_COMPONENTS];
  int local[MOST_COMPONENTS];
  for (int i = 0; i < data->count; ++i) {
    for (int j = 0; j < data->count; ++j) {
      lambda[i][j] = add_variable(rows, 1, 0, INFINITY);
      push(rows, "vnnv/e*-", lambda[i][j], data->of[j].volume / data->of[i].volume,
           -data->of[i].wilson[j], stage->temperature);
      end_row(rows, ALWAYS);
    }
    local[i] = add_variable(rows, 1, 0, INFINITY);
    push(rows, "v", local[i]);
    for (int j = 0; j < data->count; ++j) push(rows, "vv*-", lambda[i][j], stage->x[j]);
    end_row(rows, ALWAYS);
  }
  for (int i = 0; i < data->count; ++i) {
    stage->gamma[i] = add_variable(rows, 1, 0, INFINITY);
    push(rows, "vv*n", stage->gamma[i], local[i], 1.0);
    for (int k = 0; k < data->count; ++k) push(rows, "vv*v/-", stage->x[k], lambda[k][i], local[k]);
    push(rows, "e-");
    end_row(rows, ALWAYS);
  }
}

static void add_equilibrium(Rows* rows, const Mixture* data, const Stage* stage, int pressure) {
  int saturation[MOST_COMPONENTS];
  for (int i = 0; i < data->count; ++i) {
    const Component* c = &data->of[i];
    saturation[i] = add_variable(rows, atmosphere, 0, INFINITY);
    push(rows, "vnnnnvn+/-*e*-", saturation[i], atmosphere, c->slope, 1 / (c->boiling + c->shift),
         1.0, stage->temperature, c->shift);
    end_row(rows, ALWAYS);
    push(rows, "vv*vv*v*-", stage->y[i], pressure, stage->gamma[i], stage->x[i], saturation[i]);
    end_row(rows, ENERGY_BALANCE);
    push(rows, "vn", stage->y[i], 0.0);
    for (int k = 0; k < data->count; ++k) push(rows, "nv*+", data->of[k].volatility, stage->x[k]);
    push(rows, "*nv*-", c->volatility, stage->x[i]);
    end_row(rows, MASS_BALANCE);
  }
  push(rows, "v", pressure);
  for (int i = 0; i < data->count; ++i) {
    push(rows, "vv*v*-", stage->gamma[i], stage->x[i], saturation[i]);
  }
  end_row(rows, ALWAYS);
}

static void add_enthalpies(Rows* rows, const Mixture* data, const Stage* stage) {
  push(rows, "v", stage->h_liquid);
  for (int i = 0; i < data->count; ++i) {
    push(rows, "vn*vn-*-", stage->x[i], data->of[i].cp_liquid, stage->temperature, ambient);
  }
  end_row(rows, ALWAYS);
  push(rows, "v", stage->h_vapour);
  for (int i = 0; i < data->count; ++i) {
    const Component* c = &data->of[i];
    push(rows, "vnnvn-*+*-", stage->y[i], c->cp_liquid * (c->boiling - ambient) + c->latent,
         c->cp_vapour, stage->temperature, c->boiling);
  }
  end_row(rows, ALWAYS);
}

static Stage add_stage(Column* column) {
  Rows* rows = &column->rows;
  Stage stage = {0};
  stage.temperature = add_variable(rows, 345, 0, 1000);
  stage.h_liquid = add_variable(rows, 1e4, -INFINITY, INFINITY);
  stage.h_vapour = add_variable(rows, 1e4, -INFINITY, INFINITY);
  stage.liquid = add_variable(rows, 10, 0, INFINITY);
  stage.vapour = add_variable(rows, 10, 0, INFINITY);
  for (int i = 0; i < column->mixture->count; ++i) {
    stage.x[i] = add_variable(rows, 1.0 / column->mixture->count, 0, 1);
    stage.y[i] = add_variable(rows, 1.0 / column->mixture->count, 0, 1);
  }
  add_activities(rows, column->mixture, &stage);
  add_equilibrium(rows, column->mixture, &stage, column->pressure);
  add_enthalpies(rows, column->mixture, &stage);
  return stage;
}

static void add_tray(Column* column, int n, double fed) {
  Rows* rows = &column->rows;
  const Stage *above = &column->at[n - 1], *here = &column->at[n], *below = &column->at[n + 1];
  const char* balance = "vv*vv*+nv*v*+vv*-vv*-";
  push(rows, "vv+nv*+v-v-", above->liquid, below->vapour, fed, column->feed_rate, here->liquid,
       here->vapour);
  end_row(rows, ALWAYS);
  for (int i = 0; i < column->mixture->count; ++i) {
    push(rows, balance, above->liquid, above->x[i], below->vapour, below->y[i], fed,
         column->feed_rate, column->feed.x[i], here->liquid, here->x[i], here->vapour, here->y[i]);
    end_row(rows, ALWAYS);
  }
  push(rows, balance, above->liquid, above->h_liquid, below->vapour, below->h_vapour, fed,
       column->feed_rate, column->feed.h_liquid, here->liquid, here->h_liquid, here->vapour,
       here->h_vapour);
  end_row(rows, ENERGY_BALANCE);
  push(rows, "vv-", below->vapour, here->vapour);
  end_row(rows, MASS_BALANCE);
}

static void add_ends(Column* column) {
  Rows* rows = &column->rows;
  const Stage *top = &column->at[0], *first = &column->at[1];
  const Stage *lowest = &column->at[column->last - 1], *boiler = &column->at[column->last];
  push(rows, "vvv*-", top->liquid, column->reflux_ratio, column->distillate);
  end_row(rows, ALWAYS);
  push(rows, "vv-v-", first->vapour, top->liquid, column->distillate);
  end_row(rows, ALWAYS);
  push(rows, "vvvv-*-", column->condenser_duty, first->vapour, first->h_vapour, top->h_liquid);
  end_row(rows, ALWAYS);
  push(rows, "vv-v-", lowest->liquid, boiler->vapour, boiler->liquid);
  end_row(rows, ALWAYS);
  push(rows, "vvv*-vv*-vv*+", column->reboiler_duty, boiler->vapour, boiler->h_vapour,
       boiler->liquid, boiler->h_liquid, lowest->liquid, lowest->h_liquid);
  end_row(rows, ALWAYS);
  for (int i = 0; i < column->mixture->count; ++i) {
    push(rows, "vv-", top->x[i], first->y[i]);
    end_row(rows, ALWAYS);
    push(rows, "vv*vv*-vv*-", lowest->liquid, lowest->x[i], boiler->vapour, boiler->y[i],
         boiler->liquid, boiler->x[i]);
    end_row(rows, ALWAYS);
  }
}

static int add_fixed(Rows* rows, double value) {
  const int variable = add_variable(rows, value, 0, INFINITY);
  rows->fixed[variable] = 1;
  return variable;
}

Column* make_column(const Mixture* mixture, int trays) {
  Column* column = calloc(1, sizeof *column);
  if (column == NULL) abort();
  Rows* rows = &column->rows;
  column->mixture = mixture;
  column->last = trays + 1;
  column->pressure = add_fixed(rows, atmosphere);
  column->feed_rate = add_fixed(rows, 100 / 3.6);
  column->distillate = add_fixed(rows, 30 / 3.6);
  column->reflux_ratio = add_fixed(rows, 1.5);
  column->condenser_duty = add_variable(rows, 1e5, -INFINITY, INFINITY);
  column->reboiler_duty = add_variable(rows, 1e5, -INFINITY, INFINITY);
  column->feed = add_stage(column);
  for (int i = 0; i < mixture->count; ++i) rows->fixed[column->feed.x[i]] = 1;
  for (int n = 0; n <= column->last; ++n) column->at[n] = add_stage(column);
  for (int n = 1; n <= trays; ++n) add_tray(column, n, n == (trays + 1) / 2);
  add_ends(column);
  choose_mode(column, MASS_BALANCE);
  return column;
}

void choose_mode(Column* column, int mode) {
  Rows* rows = &column->rows;
  for (int row = 0; row < rows->row_count; ++row) {
    rows->included[row] = rows->tags[row] == ALWAYS || rows->tags[row] == mode;
  }
}
