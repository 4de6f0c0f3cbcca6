/* A small host: it writes equations in postfix, and can evaluate them itself. */
#ifndef QRCUDA_TEST_ROWS_H
#define QRCUDA_TEST_ROWS_H

#include <qrcuda.h>

enum { MOST_ROWS = 2000, MOST_NODES = 40 };

typedef struct Row {
  int32_t number;
  qrcuda_node nodes[MOST_NODES];
  int32_t variables[MOST_NODES];
  double numbers[MOST_NODES];
} Row;

/* Begins as all zeros. */
typedef struct Rows {
  int variable_count, row_count;
  double values[MOST_ROWS], lower[MOST_ROWS], upper[MOST_ROWS], nominal[MOST_ROWS];
  uint8_t fixed[MOST_ROWS], included[MOST_ROWS];
  int tags[MOST_ROWS];
  Row rows[MOST_ROWS];
  qrcuda_form forms[MOST_ROWS];
} Rows;

/* Its start is its nominal too. */
int add_variable(Rows* rows, double start, double lower, double upper);

/* Appends to the row at hand. In `postfix`, v takes an int and is that variable, n takes a double,
 * e is exp, and + - * / are themselves. */
void push(Rows* rows, const char* postfix, ...);
void end_row(Rows* rows, int tag);

/* Makes every row a callback that runs this host's own evaluator. */
void use_callbacks(Rows* rows);

/* The worst residual of the included rows, by this host's own evaluator, over their terms. */
double worst_residual(const Rows* rows);

qrcuda_system system_of(const Rows* rows);
qrcuda_request request_of(Rows* rows);

#endif
