#include "tests/plugin/rows.h"

#include <math.h>
#include <stdarg.h>
#include <string.h>

int add_variable(Rows* rows, double start, double lower, double upper) {
  const int variable = rows->variable_count++;
  rows->values[variable] = rows->nominal[variable] = start;
  rows->lower[variable] = lower;
  rows->upper[variable] = upper;
  return variable;
}

static int32_t slot_of(Row* row, qrcuda_form* form, int variable) {
  for (int32_t slot = 0; slot < form->variable_slots; ++slot) {
    if (row->variables[slot] == variable) return slot;
  }
  row->variables[form->variable_slots] = variable;
  return form->variable_slots++;
}

void push(Rows* rows, const char* postfix, ...) {
  static const char letters[] = "+-*/e";
  static const int32_t operators[] = {QRCUDA_ADD, QRCUDA_SUB, QRCUDA_MUL, QRCUDA_DIV, QRCUDA_EXP};
  Row* row = &rows->rows[rows->row_count];
  qrcuda_form* form = &rows->forms[rows->row_count];
  va_list arguments;
  va_start(arguments, postfix);
  for (; *postfix != '\0'; ++postfix) {
    qrcuda_node* node = &row->nodes[form->node_count++];
    if (*postfix == 'v') {
      *node = (qrcuda_node){QRCUDA_VARIABLE, slot_of(row, form, va_arg(arguments, int))};
    } else if (*postfix == 'n') {
      row->numbers[form->shared_count] = va_arg(arguments, double);
      *node = (qrcuda_node){QRCUDA_SHARED, form->shared_count++};
    } else {
      node->op = operators[strchr(letters, *postfix) - letters];
    }
  }
  va_end(arguments);
}

void end_row(Rows* rows, int tag) {
  const int number = rows->row_count++;
  Row* row = &rows->rows[number];
  qrcuda_form* form = &rows->forms[number];
  row->number = number;
  row->nodes[form->node_count].op = -1;
  rows->tags[number] = tag;
  rows->included[number] = 1;
  form->size = sizeof *form;
  form->nodes = row->nodes;
  form->shared = row->numbers;
  form->row_count = 1;
  form->rows = &row->number;
  form->variables = row->variables;
}

/* A value, its derivative for one slot, and its size if no terms cancelled. */
typedef struct Dual {
  double value, slope, size;
} Dual;

static Dual combine(int32_t op, Dual a, Dual b) {
  switch (op) {
    case QRCUDA_ADD: return (Dual){a.value + b.value, a.slope + b.slope, a.size + b.size};
    case QRCUDA_SUB: return (Dual){a.value - b.value, a.slope - b.slope, a.size + b.size};
    case QRCUDA_MUL:
      return (Dual){a.value * b.value, a.slope * b.value + a.value * b.slope, a.size * b.size};
    default:
      return (Dual){a.value / b.value, (a.slope - a.value / b.value * b.slope) / b.value,
                    a.size / fabs(b.value)};
  }
}

static Dual evaluate(const Row* row, const double* slots, int32_t moved, int32_t* slot_count) {
  Dual stack[MOST_NODES] = {{0}};
  int depth = 0;
  for (const qrcuda_node* node = row->nodes; node->op >= 0; ++node) {
    if (node->op == QRCUDA_VARIABLE || node->op == QRCUDA_SHARED) {
      const int is_variable = node->op == QRCUDA_VARIABLE;
      const double value = (is_variable ? slots : row->numbers)[node->argument];
      stack[depth++] = (Dual){value, is_variable && node->argument == moved, fabs(value)};
      if (is_variable && node->argument >= *slot_count) *slot_count = node->argument + 1;
    } else if (node->op == QRCUDA_EXP) {
      const double value = exp(stack[depth - 1].value);
      stack[depth - 1] = (Dual){value, value * stack[depth - 1].slope, value};
    } else {
      --depth;
      stack[depth - 1] = combine(node->op, stack[depth - 1], stack[depth]);
    }
  }
  return stack[0];
}

static int32_t call_row(void* user, const double* slots, double* residual, double* slopes,
                        qrcuda_message* why) {
  (void)why;
  int32_t count = 0;
  *residual = evaluate(user, slots, -1, &count).value;
  for (int32_t slot = 0; slopes != NULL && slot < count; ++slot) {
    slopes[slot] = evaluate(user, slots, slot, &count).slope;
  }
  return 0;
}

void use_callbacks(Rows* rows) {
  for (int row = 0; row < rows->row_count; ++row) {
    rows->forms[row].node_count = 0;
    rows->forms[row].callback = call_row;
    rows->forms[row].user = &rows->rows[row];
  }
}

double worst_residual(const Rows* rows) {
  double worst = 0;
  for (int row = 0; row < rows->row_count; ++row) {
    double slots[MOST_NODES];
    int32_t count = rows->forms[row].variable_slots;
    for (int32_t k = 0; k < count; ++k) slots[k] = rows->values[rows->rows[row].variables[k]];
    const Dual result = evaluate(&rows->rows[row], slots, -1, &count);
    const double error = fabs(result.value) / result.size;
    if (rows->included[row] && (isnan(error) || error > worst)) worst = error;
  }
  return worst;
}

qrcuda_system system_of(const Rows* rows) {
  return (qrcuda_system){.size = sizeof(qrcuda_system),
                         .variable_count = rows->variable_count,
                         .equation_count = rows->row_count,
                         .form_count = rows->row_count,
                         .forms = rows->forms};
}

qrcuda_request request_of(Rows* rows) {
  return (qrcuda_request){.size = sizeof(qrcuda_request),
                          .values = rows->values,
                          .lower = rows->lower,
                          .upper = rows->upper,
                          .nominal = rows->nominal,
                          .fixed = rows->fixed,
                          .included = rows->included};
}
