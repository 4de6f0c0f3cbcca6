#pragma once

// Declares the names that the adapter takes from ASCEND, with only the members that it uses, so
// that it is compiled and linted where ASCEND is absent. That shows that it still fits the rest of
// qrcuda. Only a build with ASCEND_ROOT shows that it fits ASCEND: nothing here has ASCEND's
// layout.

// NOLINTBEGIN(readability-identifier-naming)
struct Func;
struct Instance;
struct rel_relation;
struct relation;
struct relation_term;
struct system_structure;
struct var_variable;

using int32 = int;
using slv_system_t = system_structure*;
using SlvClientToken = void*;

// Messages.
enum error_severity_t { ASC_USER_ERROR, ASC_USER_NOTE };
constexpr int ERROR_REPORTER_MAX_MSG = 1000;
[[gnu::format(printf, 5, 6)]] int error_reporter(error_severity_t, const char*, int, const char*,
                                                 const char*, ...);

// Atoms and variables.
unsigned AtomAssigned(const Instance*);
double RealAtomValue(const Instance*);
char* WriteInstanceNameString(const Instance*, const Instance*);
void* var_instance(const var_variable*);
unsigned var_fixed(var_variable*);
double var_lower_bound(var_variable*);
double var_nominal(var_variable*);
double var_upper_bound(var_variable*);
char* var_make_name(slv_system_t, const var_variable*);
void var_set_value(var_variable*, double);

// A relation's terms.
enum TermKind {
  e_divide,
  e_func,
  e_int,
  e_ipower,
  e_minus,
  e_plus,
  e_power,
  e_real,
  e_times,
  e_uminus,
  e_var,
  e_zero,
  other_term
};
const char* FuncName(const Func*);
const relation* GetInstanceRelationOnly(const Instance*);
unsigned long NumberVariables(const relation*);
unsigned long RelationLength(const relation*, int);
const relation_term* RelationTerm(const relation*, unsigned long, int);
TermKind RelationTermType(const relation_term*);
Instance* RelationVariable(const relation*, unsigned long);
const Func* TermFunc(const relation_term*);
long TermInteger(const relation_term*);
double TermReal(const relation_term*);
unsigned long TermVarNumber(const relation_term*);

// Relations.
enum Comparison { e_rel_not_equal, other_comparison };
struct var_filter_t {
  unsigned bits, values;
};
unsigned rel_active(rel_relation*);
unsigned rel_blackbox(rel_relation*);
unsigned rel_equality(rel_relation*);
unsigned rel_greater(rel_relation*);
unsigned rel_included(rel_relation*);
unsigned rel_less(rel_relation*);
const var_variable** rel_incidence_list(rel_relation*);
void* rel_instance(rel_relation*);
char* rel_make_name(slv_system_t, rel_relation*);
int32 rel_n_incidences(rel_relation*);
Comparison rel_relop(rel_relation*);
void rel_set_residual(rel_relation*, double);
void rel_set_satisfied(rel_relation*, unsigned);
int relman_diff3(rel_relation*, const var_filter_t*, double*, var_variable**, int32*, int);
double relman_eval(rel_relation*, int32*, int);

// The system.
struct mtx_range_t {
  int32 low, high;
};
struct mtx_region_t {
  mtx_range_t col, row;
};
struct mtx_block_t {
  mtx_region_t* block;
  int32 nblocks;
};
void reanalyze_solver_lists(slv_system_t);
int slv_block_partition(slv_system_t);
rel_relation** slv_get_master_rel_list(slv_system_t);
var_variable** slv_get_master_var_list(slv_system_t);
int32 slv_get_num_master_rels(slv_system_t);
int32 slv_get_num_master_vars(slv_system_t);
int32 slv_get_num_solvers_logrels(slv_system_t);
rel_relation* slv_get_obj_relation(slv_system_t);
const mtx_block_t* slv_get_solvers_blocks(slv_system_t);
var_variable** slv_get_solvers_var_list(slv_system_t);

// Parameters.
enum ParameterKind { bool_parm, int_parm, real_parm, other_parameter };
struct slv_parameter {
  const char* name;
  ParameterKind type;
  struct {
    struct {
      int value;
    } b, i;
    struct {
      double value;
    } r;
    struct {
      const char* value;
    } c;
  } info;
};
struct slv_parameters_structure {
  slv_parameter* parms;
  int dynamic_parms, num_parms, whose;
};
using slv_parameters_t = slv_parameters_structure;
struct SlvParameterInitMeta {
  const char *name, *label;
  int page;
  const char* help;
};
struct FlagParameter {
  SlvParameterInitMeta meta;
  int value;
};
struct WordParameter {
  SlvParameterInitMeta meta;
  const char* value;
};
struct WholeParameter {
  SlvParameterInitMeta meta;
  int value, least, most;
};
struct RealParameter {
  SlvParameterInitMeta meta;
  double value, least, most;
};
int slv_param_bool(slv_parameters_t*, int, FlagParameter);
int slv_param_char(slv_parameters_t*, int, WordParameter, char**);
int slv_param_int(slv_parameters_t*, int, WholeParameter);
int slv_param_real(slv_parameters_t*, int, RealParameter);
void slv_destroy_parms(slv_parameters_t*);

// A solver.
struct slv_status_t {
  unsigned calc_ok, converged, diverged, inconsistent, iteration_limit_exceeded, ok, over_defined,
      panic, ready_to_solve, struct_singular, time_limit_exceeded, under_defined;
  int32 iteration;
  double cpu_elapsed;
  struct {
    int32 current_block, current_size, iteration, number_of, previous_total_size;
    double cpu_elapsed, functime, jactime, residual;
  } block;
};
struct SlvFunctionsT {
  using Step = int (*)(slv_system_t, SlvClientToken);
  using Exchange = void (*)(slv_system_t, SlvClientToken, slv_parameters_t*);

  int number;
  const char* name;
  SlvClientToken (*create)(slv_system_t, int*);
  Step destroy;
  int (*is_eligible)(slv_system_t);
  int (*get_defaults)(slv_system_t, SlvClientToken, slv_parameters_t*);
  Exchange get_parameters, set_parameters;
  int (*get_status)(slv_system_t, SlvClientToken, slv_status_t*);
  Step solve, presolve, iterate, resolve;
};
extern int Solv_C_CheckHalt_Flag;
const SlvFunctionsT* solver_engine_named(const char*);
int solver_register(const SlvFunctionsT*);
// NOLINTEND(readability-identifier-naming)
