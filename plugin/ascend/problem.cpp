#include "plugin/ascend/problem.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "core/system/point.hpp"

// Last.
#include "plugin/ascend/ascend.hpp"

namespace qrcuda::adapter {
namespace {

const relation* tokens_of(rel_relation* row) {
  return GetInstanceRelationOnly(static_cast<Instance*>(rel_instance(row)));
}

std::string taken(char* text) {
  const std::unique_ptr<char, decltype(&std::free)> owner(text, std::free);
  return text == nullptr ? "" : text;
}

void apply_function(std::string_view name, Expression& expression) {
  // clang-format off
  static const std::map<std::string_view, Op> functions{
      {"log10", Op::Log10}, {"ln", Op::Log}, {"lnm", Op::Lnm}, {"exp", Op::Exp}, {"sqrt", Op::Sqrt},
      {"cbrt", Op::Cbrt}, {"abs", Op::Abs}, {"hold", Op::Hold}, {"erf", Op::Erf}, {"sin", Op::Sin},
      {"cos", Op::Cos}, {"tan", Op::Tan}, {"arcsin", Op::Asin}, {"arccos", Op::Acos},
      {"arctan", Op::Atan}, {"sinh", Op::Sinh}, {"cosh", Op::Cosh}, {"tanh", Op::Tanh},
      {"arcsinh", Op::Asinh}, {"arccosh", Op::Acosh}, {"arctanh", Op::Atanh}};
  // clang-format on
  if (name == "sqr" || name == "cube") {
    expression.constant(name == "sqr" ? 2 : 3);
    return expression.apply(Op::Pow);
  }
  const auto found = functions.find(name);
  if (found == functions.end()) throw InputError(fmt::format("the function {} is not known", name));
  expression.apply(found->second);
}

// ASCEND evaluates it, at values that are first written into the model.
class BlackBox : public Callback {
 public:
  BlackBox(rel_relation* row, std::vector<var_variable*> variables)
      : row_(row), variables_(std::move(variables)) {}

  double evaluate(std::span<const double> slots, std::span<double> slopes,
                  std::string* fault) override {
    for (size_t k = 0; k < variables_.size(); ++k) var_set_value(variables_[k], slots[k]);
    int32 is_defined = 0;
    const double residual = relman_eval(row_, &is_defined, 1);
    if (is_defined == 0) {
      if (fault != nullptr) *fault = "its external function reports an error";
      return not_a_number;
    }
    if (!slopes.empty()) differentiate(slopes);
    return residual;
  }

 private:
  void differentiate(std::span<double> slopes) {
    const var_filter_t all{0, 0};
    std::vector<double> derivatives(rel_n_incidences(row_));
    std::vector<var_variable*> of(derivatives.size());
    int32 count = 0;
    const bool failed = relman_diff3(row_, &all, derivatives.data(), of.data(), &count, 1) != 0;
    std::ranges::fill(slopes, failed ? not_a_number : 0);
    for (int32 k = 0; k < count && !failed; ++k) {
      slopes[std::ranges::find(variables_, of[k]) - variables_.begin()] += derivatives[k];
    }
  }

  rel_relation* row_;
  std::vector<var_variable*> variables_;
};

// The library writes 1e20 for "none".
double bound_or(double bound, double none) {
  return bound / std::copysign(1e20, none) >= 1 ? none : bound;
}

}  // namespace

// The master lists keep their order, whatever ASCEND does to the solver's.
Problem::Problem(slv_system_t host)
    : host_(host),
      relations_(slv_get_master_rel_list(host),
                 slv_get_master_rel_list(host) + slv_get_num_master_rels(host)) {
  find_variables();
  SystemBuilder builder(static_cast<Index>(variables_.size()));
  Expression residual;
  for (rel_relation* row : relations_) {
    if (rel_blackbox(row) != 0) {
      add_black_box(row, builder);
      continue;
    }
    residual.clear();
    add_tokens(tokens_of(row), 1, residual);
    add_tokens(tokens_of(row), 0, residual);
    residual.apply(Op::Sub);
    const Index number = builder.add_equation(residual);
    if (rel_equality(row) == 0) {
      builder.make_inequality(number, rel_less(row) != 0 ? -infinity : 0,
                              rel_greater(row) != 0 ? infinity : 0);
    }
  }
  system_ = std::move(builder).finish();
}

void Problem::find_variables() {
  const auto add = [&](Instance* atom, var_variable* variable) {
    if (numbers_.try_emplace(atom, static_cast<Index>(variables_.size())).second) {
      variables_.push_back({atom, variable});
    }
  };
  for (var_variable* variable :
       std::span(slv_get_master_var_list(host_), slv_get_num_master_vars(host_))) {
    add(static_cast<Instance*>(var_instance(variable)), variable);
  }
  for (rel_relation* row : relations_) {
    const relation* tokens = tokens_of(row);
    for (unsigned long k = 1; k <= NumberVariables(tokens); ++k) {
      add(RelationVariable(tokens, k), nullptr);
    }
  }
}

void Problem::add_tokens(const relation* tokens, int side, Expression& residual) const {
  const unsigned long length = RelationLength(tokens, side);
  if (length == 0) residual.constant(0);
  for (unsigned long k = 1; k <= length; ++k) {
    const relation_term* term = RelationTerm(tokens, k, side);
    switch (RelationTermType(term)) {
      case e_var:
        residual.variable(numbers_.at(RelationVariable(tokens, TermVarNumber(term))));
        break;
      case e_real: residual.constant(TermReal(term)); break;
      case e_int: residual.constant(static_cast<double>(TermInteger(term))); break;
      case e_zero: residual.constant(0); break;
      case e_plus: residual.apply(Op::Add); break;
      case e_minus: residual.apply(Op::Sub); break;
      case e_times: residual.apply(Op::Mul); break;
      case e_divide: residual.apply(Op::Div); break;
      case e_power:
      case e_ipower: residual.apply(Op::Pow); break;
      case e_uminus: residual.apply(Op::Neg); break;
      case e_func: apply_function(FuncName(TermFunc(term)), residual); break;
      default: throw InputError("a relation has a kind of term that is not known");
    }
  }
}

void Problem::add_black_box(rel_relation* row, SystemBuilder& builder) {
  std::vector<var_variable*> variables;
  std::vector<Index> numbers;
  for (const var_variable* incident : std::span(rel_incidence_list(row), rel_n_incidences(row))) {
    const Index number = numbers_.at(static_cast<Instance*>(var_instance(incident)));
    if (std::ranges::count(numbers, number) > 0) continue;
    variables.push_back(const_cast<var_variable*>(incident));
    numbers.push_back(number);
  }
  builder.add_equation(std::make_shared<BlackBox>(row, std::move(variables)), numbers, {});
  has_black_boxes_ = true;
}

State Problem::state() const {
  State state(system_.variable_count, system_.equation_count);
  for (Index v = 0; v < system_.variable_count; ++v) {
    const auto [atom, variable] = variables_[v];
    state.value[v] = AtomAssigned(atom) != 0 ? RealAtomValue(atom) : 0;
    state.fixed[v] = variable == nullptr || var_fixed(variable) != 0 ? 1 : 0;
    if (variable == nullptr) continue;
    state.lower[v] = bound_or(var_lower_bound(variable), -infinity);
    state.upper[v] = bound_or(var_upper_bound(variable), infinity);
    state.nominal[v] = var_nominal(variable);
  }
  std::ranges::transform(relations_, state.included.begin(), [](rel_relation* row) {
    return rel_included(row) != 0 && rel_active(row) != 0 && rel_relop(row) != e_rel_not_equal;
  });
  return state;
}

void Problem::store(const State& state, double tolerance) const {
  const reference::SystemPoint point(system_, state.value);
  reference::RowEvaluator evaluator;
  for (Index equation = 0; equation < system_.equation_count; ++equation) {
    if (state.included[equation] == 0) continue;
    rel_relation* row = relations_[equation];
    const auto [residual, size] = point.row(equation, evaluator);
    const bool holds = std::fabs(residual) <= tolerance * std::max(size, 1.0) ||
                       (rel_less(row) != 0 && residual < 0) ||
                       (rel_greater(row) != 0 && residual > 0);
    rel_set_residual(row, residual);
    rel_set_satisfied(row, holds ? 1 : 0);
  }
  store_values(state.fixed, state.value.data());
}

void Problem::store_values(const Flags& fixed, const double* values) const {
  for (Index v = 0; v < system_.variable_count; ++v) {
    if (fixed[v] == 0) var_set_value(variables_[v].solver_variable, values[v]);
  }
}

std::string Problem::variable(Index variable) const {
  const auto [atom, solver_variable] = variables_[variable];
  return taken(solver_variable != nullptr ? var_make_name(host_, solver_variable)
                                          : WriteInstanceNameString(atom, nullptr));
}

std::string Problem::equation(Index equation) const {
  return taken(rel_make_name(host_, relations_[equation]));
}

}  // namespace qrcuda::adapter
