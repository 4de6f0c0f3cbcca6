/* The C interface between hosts and solver plugins. docs/plugins.md is its manual.
 *
 * - A struct that begins with `size` may gain members at its end. Whoever fills it sets `size` to
 *   its sizeof, and zeroes what it does not use. In an array, the first one's size is the stride.
 * - What is passed to a call is borrowed for that call, unless a comment says otherwise.
 * - A handle may be used from any thread, by one at a time. Handles share nothing.
 * - A callback may come from any thread, and must return normally. Text is UTF-8.
 */
#ifndef QRCUDA_H
#define QRCUDA_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif
/* NOLINTBEGIN(readability-identifier-naming) */

#define QRCUDA_API_VERSION 1
#define QRCUDA_EXPORT __attribute__((visibility("default")))

/* How a call went. A system that is not solved is no failure of the call: see the report. */
enum { QRCUDA_OK, QRCUDA_BAD_INPUT, QRCUDA_NO_DEVICE, QRCUDA_OUT_OF_MEMORY, QRCUDA_FAILED };

/* Says why a call did not return QRCUDA_OK. The pointer to it may be null. */
typedef struct qrcuda_message {
  char text[1024];
} qrcuda_message;

/* ---- The system ---------------------------------------------------------------------------- */

/* clang-format off */
enum {
  /* Leaves. The argument is a variable slot, a constant slot, a place in `shared`, or the value. */
  QRCUDA_VARIABLE, QRCUDA_CONSTANT, QRCUDA_SHARED, QRCUDA_INTEGER,
  /* One operand. HOLD has slope 0, LNM is LOG continued by its tangent below 1e-8, and the
   * argument of POW_INT is its exponent, from -32 to 32. */
  QRCUDA_NEG, QRCUDA_ABS, QRCUDA_SQRT, QRCUDA_CBRT, QRCUDA_EXP, QRCUDA_LOG, QRCUDA_LOG10,
  QRCUDA_LNM, QRCUDA_SIN, QRCUDA_COS, QRCUDA_TAN, QRCUDA_ASIN, QRCUDA_ACOS, QRCUDA_ATAN,
  QRCUDA_SINH, QRCUDA_COSH, QRCUDA_TANH, QRCUDA_ASINH, QRCUDA_ACOSH, QRCUDA_ATANH, QRCUDA_ERF,
  QRCUDA_FLOOR, QRCUDA_CEIL, QRCUDA_HOLD, QRCUDA_NOT, QRCUDA_POW_INT,
  /* Two operands. A condition is 1 or 0. */
  QRCUDA_ADD, QRCUDA_SUB, QRCUDA_MUL, QRCUDA_DIV, QRCUDA_POW, QRCUDA_ATAN2, QRCUDA_MIN, QRCUDA_MAX,
  QRCUDA_LESS, QRCUDA_LESS_EQUAL, QRCUDA_GREATER, QRCUDA_GREATER_EQUAL, QRCUDA_EQUAL,
  QRCUDA_NOT_EQUAL, QRCUDA_AND, QRCUDA_OR,
  /* Three operands: the condition, then, else. */
  QRCUDA_IF,
  /* The argument is the number of operands. */
  QRCUDA_SUM,
  /* Three operands: a constant with the place of one of the system's `tables`, and its two inputs. */
  QRCUDA_TABLE
};
/* clang-format on */

typedef struct qrcuda_node {
  int32_t op, argument;
} qrcuda_node;

/* Evaluates a row from `slots`: its variables, then its constants. `slopes` is null, or gets the
 * derivative for each variable. Returns 0, or nonzero where the row is undefined. The callback
 * rows of one solver are called one at a time. */
typedef int32_t (*qrcuda_row_callback)(void* user, const double* slots, double* residual,
                                       double* slopes, qrcuda_message* why);

/* The same for `count` rows, whose slots and slopes lie row after row. A row that is undefined gets
 * NaN. */
typedef void (*qrcuda_tile_callback)(void* user, int32_t count, const double* slots,
                                     double* residuals, double* slopes);

/* Rows that have the same residual, but for their variables and constants. A host that does not
 * know of any repetition gives each row a form of its own, and the plugin finds it. */
typedef struct qrcuda_form {
  size_t size;
  /* The residual, in postfix order... */
  int32_t node_count, shared_count;
  const qrcuda_node* nodes;
  const double* shared;
  /* ...or a callback, which is kept until the solver is closed. A row's variables must differ. */
  qrcuda_row_callback callback;
  void* user;
  /* Row `rows[i]` has `variables[i * variable_slots + k]` in slot k; likewise its constants. */
  int32_t row_count, variable_slots, constant_slots;
  const int32_t* rows;
  const int32_t* variables;
  const double* constants;

  /* The first release ends here, so check `size` for the members below. */

  qrcuda_tile_callback tile_callback; /* Optional, beside `callback`. */
} qrcuda_form;

/* A function on a grid: linear along each input, or a monotone cubic. Beyond its knots, which must
 * rise, it goes on by its tangent; add an inequality if a root there should not count. */
typedef struct qrcuda_table {
  size_t size;
  int32_t first_count, second_count; /* With one input, give the second a single knot. */
  const double *first_knots, *second_knots;
  const double* values; /* The second input changes fastest. */
  int32_t is_cubic;
} qrcuda_table;

/* Replaces `residual = 0` by `lower <= residual <= upper`, which is checked but not solved for. */
typedef struct qrcuda_inequality {
  int32_t equation;
  double lower, upper;
} qrcuda_inequality;

/* What `describe` is asked for: names, "file:line:column", or why an equation's units disagree. */
enum { QRCUDA_VARIABLE_NAME, QRCUDA_EQUATION_NAME, QRCUDA_EQUATION_PLACE, QRCUDA_EQUATION_UNITS };

/* Messages show a variable's value as `value / factor - offset`, followed by the text. */
typedef struct qrcuda_units {
  const char* text;
  double factor, offset;
} qrcuda_units;

/* Each row is in exactly one form. The equations are the first rows. Row `equation_count + k`
 * defines the intermediate `variable_count + k`, a shared subexpression: it has that variable in
 * slot 0 alone, reads `slot 0 - value`, and uses only earlier intermediates. */
typedef struct qrcuda_system {
  size_t size;
  int32_t variable_count, equation_count, intermediate_count, form_count, inequality_count;
  const qrcuda_form* forms;
  const qrcuda_inequality* inequalities;
  /* Optional, and kept until the solver is closed. Its text, or null, lasts until its next call. */
  const char* (*describe)(void* user, int32_t what, int32_t index);
  void* user;

  /* The first release ends here, so check `size` for the members below. */

  /* Optional, and kept and called like `describe`. */
  qrcuda_units (*units_of)(void* user, int32_t variable);
  int32_t table_count;
  const qrcuda_table* tables;
} qrcuda_system;

/* ---- Parameters ---------------------------------------------------------------------------- */

enum { QRCUDA_REAL, QRCUDA_WHOLE, QRCUDA_CHOICE };

typedef struct qrcuda_parameter {
  size_t size;
  int32_t type;
  const char *key, *help;
  const char* default_value;
  const char* allowed;        /* The range or the choices, in words. */
  double least, most;         /* Of a number. */
  const char* const* choices; /* Ended by null. */
} qrcuda_parameter;

/* Numbers are written as in C, whatever the locale. */
typedef struct qrcuda_setting {
  const char *key, *value;
} qrcuda_setting;

/* ---- Solving ------------------------------------------------------------------------------- */

typedef struct qrcuda_progress {
  size_t size;
  int32_t rows_solved, rows;
  int32_t iteration; /* Of the blocks at hand; 0 between blocks. */
  int32_t on_gpu;
  double residual; /* Their worst, relative to the equation's terms. */

  /* The first release ends here, so check `size` for the members below. */

  const double* values; /* With QRCUDA_SHOW_VALUES: the point so far, by variable. May be null. */
} qrcuda_progress;

/* Flags: also examine what was solved, and draw the structure; list every block in the report;
 * give the values with the progress. */
enum { QRCUDA_DIAGNOSE = 1, QRCUDA_LIST_BLOCKS = 2, QRCUDA_SHOW_VALUES = 4 };

/* All but `values` is optional, and nothing is taken over from an earlier request. But if the free
 * variables stand at one of the solver's last solutions, the root is the one on the path from
 * there. */
typedef struct qrcuda_request {
  size_t size;
  /* By variable. `values` has the start, and gets the solution, or else the last point. */
  double* values;
  const double *lower, *upper, *nominal;
  const uint8_t* fixed;
  /* By equation. */
  const uint8_t* included;
  const double* equation_nominal;

  int32_t flags, setting_count;
  const qrcuda_setting* settings;
  /* Called one at a time. */
  void (*on_progress)(void* user, const qrcuda_progress* progress);
  /* Called often, and from several threads at once. Nonzero ends the solve as interrupted. */
  int32_t (*should_stop)(void* user);
  void* user;
} qrcuda_request;

/* Statuses. Later versions may add others; only the first means a solution. */
enum {
  QRCUDA_CONVERGED,
  QRCUDA_UNSUPPORTED,
  QRCUDA_UNDER_SPECIFIED,
  QRCUDA_OVER_SPECIFIED,
  QRCUDA_STRUCTURALLY_SINGULAR,
  QRCUDA_STALLED,
  QRCUDA_SINGULAR_JACOBIAN,
  QRCUDA_EVALUATION_ERROR,
  QRCUDA_INFEASIBLE,
  QRCUDA_ITERATION_LIMIT,
  QRCUDA_TIME_LIMIT,
  QRCUDA_INTERRUPTED
};

typedef struct qrcuda_finding {
  size_t size;
  const char *kind, *message;
  int32_t equation_count, variable_count;
  const int32_t *equations, *variables;
} qrcuda_finding;

/* Where a block ran, and how it ended. */
enum { QRCUDA_NOT_REACHED, QRCUDA_SINGLE_ON_CPU, QRCUDA_ON_CPU, QRCUDA_ON_GPU };

typedef struct qrcuda_block {
  size_t size;
  int32_t level; /* The blocks of one level do not depend on each other. */
  int32_t place, status, iterations;
  /* Its stretches of the report's `block_equations` and `block_variables`. */
  int32_t first_equation, equation_count, first_variable, variable_count;
  double seconds; /* Its share, by size, of the batch that it was solved in. */
} qrcuda_block;

/* A block that Newton's method alone did not solve. */
typedef struct qrcuda_rescue {
  size_t size;
  const char *equation, *method;
  int32_t equation_count;
} qrcuda_rescue;

typedef struct qrcuda_tally {
  const char* name;
  int64_t count;
} qrcuda_tally;

typedef struct qrcuda_share {
  int32_t blocks, equations;
  double seconds;
} qrcuda_share;

/* How a root was reached, and whether it deserves a second look. See docs/roots.md. */
typedef struct qrcuda_route {
  int32_t folds; /* That its path went round; -1 if it was found by a search instead. */
  uint8_t is_trivial, is_singular;
} qrcuda_route;

/* The members are those of the JSON report in docs/cli.md. */
typedef struct qrcuda_report {
  size_t size;
  int32_t status;
  int32_t finding_count, note_count;
  const qrcuda_finding* findings; /* The gist first; there is one unless it converged. */
  const char* const* notes;

  int32_t equations, unknowns, forms, blocks, largest_block, levels;
  int64_t iterations;
  double residual;
  int32_t factorization_count, rescue_count, rescues_in_all;
  const qrcuda_tally* factorizations;
  const qrcuda_rescue* rescues;

  qrcuda_share single_equations, cpu, gpu;
  int32_t solved_directly, cpu_equations_in_gpu_blocks, uses_cuda;
  int32_t kernels_compiled, kernels_from_cache, threads, widest_level, widest_group;
  const char *device, *simd;
  double analyse_seconds, compile_seconds, evaluate_seconds, factor_seconds, rescue_seconds,
      check_seconds, total_seconds;

  const char* picture; /* SVG, with QRCUDA_DIAGNOSE. */
  int32_t block_count; /* With QRCUDA_LIST_BLOCKS, in the order of solving. */
  const qrcuda_block* block_list;
  const int32_t *block_equations, *block_variables;

  /* The first release ends here, so check `size` for the members below. */

  int32_t root_count; /* With the option roots above 1: those found. The first is the solution. */
  const double* const* roots; /* Each by variable. */
  qrcuda_route route;
} qrcuda_report;

/* The included equations at a point, in compressed rows. A column is a variable's number, whether
 * it is fixed or not, and a row's columns ascend. Intermediates are eliminated. Where an equation
 * is undefined, its numbers are not finite. */
typedef struct qrcuda_linearization {
  size_t size;
  int32_t row_count;
  const int32_t* equations; /* By row, ascending. */
  const double* residuals;  /* For an inequality, the value that is to lie in its range. */
  const double* sizes;      /* A residual's rounding error is a few times 1e-16 of this. */
  const int32_t *row_start, *columns;
  const double* jacobian;
} qrcuda_linearization;

/* ---- Hardware ------------------------------------------------------------------------------ */

typedef struct qrcuda_device {
  size_t size;
  const char* name;
  const char* fault; /* Why it failed the self-test; empty if it passed. */
  int32_t number;
  int32_t capability; /* 90 for 9.0. */
  int32_t multiprocessors;
  int32_t cores;                           /* 0 if the architecture is not known. */
  int32_t driver_version, runtime_version; /* 13000 for 13.0. */
  double clock_hertz, bytes_per_second;
  uint64_t memory_bytes, free_bytes;
} qrcuda_device;

typedef struct qrcuda_hardware {
  size_t size;
  const char* no_gpu_reason; /* Empty if some device passed its self-test. */
  const char *cpu_name, *simd;
  int32_t threads, device_count;
  const qrcuda_device* devices;
} qrcuda_hardware;

/* ---- Sweeps -------------------------------------------------------------------------------- */

typedef struct qrcuda_sweep_request {
  size_t size;
  /* Its values are the start, and are not changed. Its callbacks are kept until the sweep ends. */
  const qrcuda_request* base;
  int32_t input_count, output_count;
  const int32_t* inputs;  /* Fixed variables, all different. */
  const int32_t* outputs; /* Any variables. */
  int32_t wants_sensitivities;
  int32_t local_rank;     /* Among the sweep's processes on this machine; it chooses the GPU. */
  int64_t scenario_count; /* In all, if known: a short sweep is not worth starting a GPU for. */

  /* The first release ends here, so check `size` for the members below. */

  int32_t local_ranks; /* How many such processes there are. Those on one GPU share its memory. */
} qrcuda_sweep_request;

/* The arrays go scenario by scenario. One that is not solved has NaN for results. */
typedef struct qrcuda_scenarios {
  size_t size;
  int32_t count;
  const double* inputs;
  int32_t* statuses;
  double* outputs;
  double*
      sensitivities; /* d(output)/d(input), output by output; NaN if the Jacobian is singular. */

  /* The first release ends here, so check `size` for the members below. */

  qrcuda_route* routes; /* May be null. */
} qrcuda_scenarios;

typedef struct qrcuda_phase {
  const char* name;
  double seconds;
} qrcuda_phase;

/* A sweep so far. */
typedef struct qrcuda_sweep_state {
  size_t size;
  int32_t chunk; /* How many scenarios to hand over at a time. */
  int32_t on_gpu, note_count;
  const char* const* notes;
  int64_t solved_alone; /* Scenarios that left their batch for the single solver. */
  double startup_seconds;
  /* A point that the last call solved, for add_start in a sweep of the same request. */
  size_t start_count;
  const double* start;

  /* The first release ends here, so check `size` for the members below. */

  /* Those of `work` in docs/sweeps.md. */
  int64_t factorizations, residual_passes, device_bytes;
  int32_t phase_count;
  const qrcuda_phase* phases;
  /* The base case has no regular root, so the first scenario that has one will take its place. The
   * processes of one sweep should then all begin with the same scenarios. */
  int32_t lacks_base;
} qrcuda_sweep_state;

/* ---- Curves -------------------------------------------------------------------------------- */

typedef struct qrcuda_follow_request {
  size_t size;
  const qrcuda_request* base; /* Its values are not changed. */
  int32_t input;              /* A fixed variable. */
  int32_t least_points;       /* That a straight curve gets; 0 for a number that suits a plot. */
  double from, to;
  int32_t output_count;
  const int32_t* outputs;
} qrcuda_follow_request;

/* The roots from `from` on, in the order met, until the input leaves the range or the curve ends.
 */
typedef struct qrcuda_curve {
  size_t size;
  /* Of the solve at `from`, unless the tracing was cut short. Its notes say how the curve ended. */
  const qrcuda_report* report;
  int32_t point_count;
  /* By point. A root that violates an inequality is infeasible, and has NaN for outputs. */
  const double* inputs;
  const int32_t* statuses;
  const uint8_t* is_fold;
  const double* outputs;
} qrcuda_curve;

/* ---- Fitting ------------------------------------------------------------------------------- */

/* Each row is an experiment, and is solved as a scenario of a sweep. The arrays go row by row. */
typedef struct qrcuda_fit_request {
  size_t size;
  /* Its values are the start, and are not changed. The estimates stay within its bounds. */
  const qrcuda_request* base;
  int32_t parameter_count, input_count, output_count, row_count;
  const int32_t *parameters, *inputs; /* Fixed variables, all different. */
  const int32_t* outputs;
  const double* input_values;
  const double* measurements; /* NaN where there is none. */
  const double* weights;      /* Of each measurement's squared error. Null for all 1. */
} qrcuda_fit_request;

typedef struct qrcuda_fit {
  size_t size;
  /* It has converged only if the estimates were checked to be a local minimum. */
  const qrcuda_report* report;
  /* By parameter. The error is infinite if the data leave it open. */
  const double *estimates, *standard_errors;
  const double* correlations; /* By two parameters. */
  const double* computed;     /* By row and output. */
  double sum_of_squares;
  int32_t degrees_of_freedom, evaluations;
} qrcuda_fit;

/* ---- Optimising ---------------------------------------------------------------------------- */

/* The constraints are the included equations and inequalities, and the bounds. */
typedef struct qrcuda_optimize_request {
  size_t size;
  const qrcuda_request* base; /* Its values are the start, and get the best point that was found. */
  /* A variable or intermediate; or the residual of an equation that is not included. The other is
   * -1. */
  int32_t objective_variable, objective_equation;
  int32_t is_maximized;
  /* These may move, even if they are fixed, and the rest follows them without passing a fold. The
   * solver adds decisions of its own, for as many as the free variables outnumber the equations. */
  int32_t decision_count;
  const int32_t* decisions;
} qrcuda_optimize_request;

/* A bound or an inequality that holds the objective back. */
typedef struct qrcuda_binding {
  int32_t variable, equation; /* The other is -1. */
  int32_t is_upper;
  double limit, price; /* The objective's derivative for the limit. */
} qrcuda_binding;

typedef struct qrcuda_optimum {
  size_t size;
  /* It has converged only if the point was checked to be a local optimum. */
  const qrcuda_report* report;
  double objective; /* NaN if no point solved the equations. */
  int32_t decision_count, binding_count, evaluations;
  const int32_t* decisions;
  const qrcuda_binding* bindings;
  /* By equation, at an optimum: the objective's derivative for its right side. */
  const double* multipliers;
} qrcuda_optimum;

/* ---- The plugin ---------------------------------------------------------------------------- */

typedef struct qrcuda_solver qrcuda_solver;
typedef struct qrcuda_sweep qrcuda_sweep;

/* What a call returns through a pointer lasts until the next call on the same handle. */
typedef struct qrcuda_plugin {
  size_t size;
  int32_t api_version;
  const char *name, *version, *description;
  int32_t parameter_count;
  const qrcuda_parameter* parameters;

  int32_t (*check_setting)(qrcuda_setting setting, qrcuda_message* why);
  /* Tests the GPUs, which takes a moment, and shows the result to `receive`. A host calls it on
   * loading the plugin, unless it only wants to solve. */
  int32_t (*test_hardware)(void (*receive)(void* user, const qrcuda_hardware* hardware), void* user,
                           qrcuda_message* why);
  /* Copies the system. Its kernels are compiled at most once, however often it is solved. */
  int32_t (*open)(const qrcuda_system* system, qrcuda_solver** solver, qrcuda_message* why);
  int32_t (*solve)(qrcuda_solver* solver, const qrcuda_request* request,
                   const qrcuda_report** report, qrcuda_message* why);
  void (*close)(qrcuda_solver* solver);

  /* The rest may be null. `benchmark` is "saturation" or "evaluate", and the result is the JSON
   * object of `qrcuda bench`. */
  int32_t (*measure)(qrcuda_solver* solver, const qrcuda_request* request, const char* benchmark,
                     const char** json, qrcuda_message* why);

  /* Until the sweep is ended, its solver is used through it alone. */
  int32_t (*begin_sweep)(qrcuda_solver* solver, const qrcuda_sweep_request* request,
                         qrcuda_sweep** sweep, qrcuda_message* why);
  int32_t (*solve_scenarios)(qrcuda_sweep* sweep, const qrcuda_scenarios* scenarios,
                             qrcuda_message* why);
  const qrcuda_sweep_state* (*sweep_state)(qrcuda_sweep* sweep);
  int32_t (*add_start)(qrcuda_sweep* sweep, const double* start, size_t count, qrcuda_message* why);
  void (*end_sweep)(qrcuda_sweep* sweep);

  /* The first release ends here, so check the table's `size` for the members below. */

  /* At the request's values, which are not changed. The system need not be square. */
  int32_t (*linearize)(qrcuda_solver* solver, const qrcuda_request* request,
                       const qrcuda_linearization** result, qrcuda_message* why);
  int32_t (*follow)(qrcuda_solver* solver, const qrcuda_follow_request* request,
                    const qrcuda_curve** curve, qrcuda_message* why);
  int32_t (*fit)(qrcuda_solver* solver, const qrcuda_fit_request* request, const qrcuda_fit** fit,
                 qrcuda_message* why);
  int32_t (*optimize)(qrcuda_solver* solver, const qrcuda_optimize_request* request,
                      const qrcuda_optimum** optimum, qrcuda_message* why);
} qrcuda_plugin;

/* Every plugin exports this. Its table lasts until it is unloaded. */
QRCUDA_EXPORT const qrcuda_plugin* qrcuda_plugin_entry(void);

/* ---- Finding plugins: libqrcuda ------------------------------------------------------------ */

typedef struct qrcuda_library qrcuda_library;

/* `name` is a plugin's name in any case, or the path of its file. */
QRCUDA_EXPORT int32_t qrcuda_load(const char* name, qrcuda_library** library, qrcuda_message* why);
QRCUDA_EXPORT const qrcuda_plugin* qrcuda_plugin_of(const qrcuda_library* library);
/* Close its solvers first. */
QRCUDA_EXPORT void qrcuda_unload(qrcuda_library* library);

/* ---- Samples and summaries, for the sweeps of any plugin: libqrcuda ------------------------ */

/* Such as "normal" with a mean and a standard deviation; docs/studies.md lists them. */
typedef struct qrcuda_distribution {
  const char* name;
  int32_t parameter_count;
  const double* parameters;
} qrcuda_distribution;

typedef struct qrcuda_sampling {
  size_t size;
  int32_t input_count, is_sobol;
  const qrcuda_distribution* distributions;
  const double* correlations; /* Of the normal scores, by two inputs. Null for none. */
  uint64_t seed;
} qrcuda_sampling;

/* The inputs of `count` scenarios from `first` on. They depend on nothing but their numbers. */
QRCUDA_EXPORT int32_t qrcuda_draw(const qrcuda_sampling* sampling, int64_t first, int32_t count,
                                  double* inputs, qrcuda_message* why);

typedef struct qrcuda_summary qrcuda_summary;

typedef struct qrcuda_summary_request {
  size_t size;
  int32_t input_count, output_count;
  int64_t scenario_count; /* In all, roughly. */
  /* The inputs of some typical scenarios. A few thousand will do. */
  int32_t pilot_count;
  const double* pilot;
} qrcuda_summary_request;

/* Of one output, over the scenarios that were solved. */
typedef struct qrcuda_statistics {
  size_t size;
  int64_t scenarios, failed, folded;
  double mean, mean_error, sd, skewness, kurtosis, least, most;
  const double *percentiles, *percentile_errors; /* From 0 to 100. */
  /* By input: the share of the variance that it explains alone, and its correlation. */
  const double *influences, *correlations;
} qrcuda_statistics;

/* A summary's memory does not grow with the scenarios. */
QRCUDA_EXPORT int32_t qrcuda_begin_summary(const qrcuda_summary_request* request,
                                           qrcuda_summary** summary, qrcuda_message* why);
QRCUDA_EXPORT int32_t qrcuda_add_scenarios(qrcuda_summary* summary, const qrcuda_scenarios* solved,
                                           qrcuda_message* why);
QRCUDA_EXPORT int32_t qrcuda_statistics_of(qrcuda_summary* summary, int32_t output,
                                           const qrcuda_statistics** statistics,
                                           qrcuda_message* why);
QRCUDA_EXPORT void qrcuda_end_summary(qrcuda_summary* summary);

/* NOLINTEND(readability-identifier-naming) */
#ifdef __cplusplus
}
#endif

#endif
