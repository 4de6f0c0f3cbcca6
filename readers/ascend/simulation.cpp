#include "readers/ascend/simulation.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "readers/ascend/compile/instantiator.hpp"
#include "readers/ascend/compile/model_choice.hpp"
#include "readers/ascend/equations/formula.hpp"
#include "readers/ascend/parse/expression_parser.hpp"
#include "readers/ascend/parse/statement_parser.hpp"

namespace qrcuda::ascend {
namespace {
namespace fs = std::filesystem;

// As the library writes it.
constexpr double no_bound = 1e20;

double bound_of(Value value, double none) {
  return value.is_number() && !(value.number() / std::copysign(no_bound, none) >= 1)
             ? value.number()
             : none;
}

// Instances lie all over memory, so a later one and its values are fetched while one is visited.
template <class Visit>
void visit_each(std::span<Instance* const> instances, const Visit& visit) {
  constexpr size_t ahead = 8;
  for (size_t k = 0; k < instances.size(); ++k) {
    if (k + 2 * ahead < instances.size()) {
      __builtin_prefetch(&instances[k + 2 * ahead]->type);
      __builtin_prefetch(&instances[k + 2 * ahead]->values);
      __builtin_prefetch(instances[k + ahead]->values);
      __builtin_prefetch(instances[k + ahead]->values + 4);
    }
    visit(static_cast<Index>(k), *instances[k]);
  }
}

}  // namespace

Simulation::Simulation(const fs::path& file, const std::string& model_name,
                       const Allowance& allowance, const Surroundings& surroundings)
    : library_(allowance, surroundings.contents),
      functions_(surroundings.functions),
      root_(instantiate(library_, instances_,
                        choose_model(library_, file, model_name, surroundings.structure),
                        surroundings.structure)),
      equations_(compile_equations(library_, instances_, root_, functions_, surroundings.outputs)),
      whens_(library_, instances_, equations_.models),
      logic_(library_, equations_.models,
             [this](const Instance& relation, double tolerance) {
               return is_satisfied(relation, tolerance);
             }),
      interpreter_(library_, instances_, root_),
      included_{.id = library_.pool.symbol("included")} {
  interpreter_.evaluator().is_satisfied = [this](const Instance& relation, double tolerance) {
    return logic_.is_satisfied(relation, tolerance);
  };
  interpreter_.assign_defaults(equations_.models);
}

bool Simulation::is_fixed(Index variable) const {
  const Instance& atom = *equations_.variables[variable];
  return !atom.type->solver_slots || atom.values[atom.type->solver_slots->fixed].is_true();
}

State Simulation::state() const {
  State state(system().variable_count, system().equation_count);
  visit_each(equations_.variables, [&](Index v, const Instance& atom) {
    state.value[v] = number_of(atom.values[0]);
    const std::optional<Type::SolverSlots>& slots = atom.type->solver_slots;
    state.fixed[v] = is_fixed(v) ? 1 : 0;
    if (!slots) return;
    state.lower[v] = bound_of(atom.values[slots->lower], -infinity);
    state.upper[v] = bound_of(atom.values[slots->upper], infinity);
    state.nominal[v] = number_of(atom.values[slots->nominal]);
  });
  std::ranges::fill(state.included, 0);
  if (whens_.is_empty()) {
    for (Index e = 0; e < system().equation_count; ++e) {
      const Instance& relation = *equations_.sources[e].relation;
      if (relation.number == e) include_rows(relation, state);
    }
  } else {
    visit_each(whens_.active_relations(),
               [&](Index /*place*/, const Instance& relation) { include_rows(relation, state); });
    for (const Equations::Output& output : equations_.outputs)
      include_rows(*output.relation, state);
  }
  // Or a table of tiny inputs could be left within the tolerance.
  for (const Inequality& range : system().inequalities) {
    if (equations_.sources[range.equation].is_range)
      state.equation_nominal[range.equation] = std::min(1.0, range.upper - range.lower);
  }
  return state;
}

// A condition is only asked about, but its tables have their ranges all the same.
void Simulation::include_rows(const Instance& relation, State& state) const {
  if (relation.number < 0 || !is_included(relation)) return;
  const std::vector<Equations::Source>& sources = equations_.sources;
  for (size_t e = relation.number; e < sources.size() && sources[e].relation == &relation; ++e) {
    if (sources[e].is_range || sources[e].statement->kind != Statement::Kind::Condition)
      state.included[e] = 1;
  }
}

std::vector<std::pair<std::string, std::string>> Simulation::constants() const {
  std::vector<std::pair<std::string, std::string>> all;
  for (auto& [name, constant] : find_atoms(library_.pool, root_, "*", Instance::Kind::Constant)) {
    const Value value = constant->values[0];
    if (value.is_defined() && value.kind != Value::Kind::Set)
      all.emplace_back(std::move(name), library_.pool.spell(value, 15));
  }
  return all;
}

void Simulation::set_values(std::span<const double> values) {
  visit_each(std::span(equations_.variables).first(values.size()), [&](Index v, Instance& atom) {
    if (!atom.type->solver_slots) return;
    atom.values[0].kind = Value::Kind::Real;
    atom.values[0].bits = Value::of_real(values[v]).bits;
  });
}

std::vector<const Equations::Objective*> Simulation::objectives() const {
  std::vector<const Equations::Objective*> found;
  for (const Equations::Objective& objective : equations_.objectives) {
    const bool is_active =
        whens_.is_empty() || std::ranges::count(whens_.active_relations(), objective.label) > 0;
    if (is_active && is_included(*objective.label)) found.push_back(&objective);
  }
  return found;
}

bool Simulation::has_derivatives() {
  const Symbol ode_type = library_.pool.symbol("ode_type");
  return library_.has_links_to_derivatives ||
         std::ranges::any_of(equations_.variables, [&](const Instance* atom) {
           const int slot = atom->type->slot_of(ode_type);
           return slot >= 0 && number_of(atom->values[slot]) >= 2;
         });
}

std::vector<const Logic::Relation*> Simulation::logical_relations() const {
  std::vector<const Logic::Relation*> relations;
  if (logic_.is_empty()) return relations;
  for (const Instance* label : whens_.active_relations()) {
    const Logic::Relation* relation = logic_.find(*label);
    if (relation != nullptr && !relation->statement->is_condition && is_included(*label))
      relations.push_back(relation);
  }
  return relations;
}

bool Simulation::has_method(std::string_view name) {
  return library_.method(*root_.type, library_.pool.symbol(name)) != nullptr;
}

// The library keeps every text for good, and a host may give the same steps a million times.
std::shared_ptr<const Statements> Simulation::parsed(const std::string& source,
                                                     std::string_view steps) {
  auto& [last_text, last_statements] = last_steps_[source];
  if (last_statements && last_text == steps) return last_statements;
  const SourceFile& text = library_.add_source(source, std::string(steps));
  Tokens tokens(text);
  Statements statements =
      StatementParser(tokens, library_, root_.type->name).statements(Context::Steps);
  if (!tokens.at_end()) tokens.fail_expected("a step");
  last_text = steps;
  return last_statements = std::make_shared<const Statements>(std::move(statements));
}

std::optional<std::string> Simulation::run(const std::string& source, std::string_view steps,
                                           MethodHost* host) {
  const auto statements = parsed(source, steps);
  try {
    interpreter_.run(*statements, host);
    return std::nullopt;
  } catch (const Failure& failure) {
    return failure.what();
  } catch (const Error& error) {
    // Also what the host made of the user's own text, while a method had it solve.
    if (error.position().file->name.starts_with("--")) throw;
    return error.what();
  }
}

std::vector<Reading> Simulation::read(std::string_view pattern) {
  for (const Equations::Output& output : equations_.outputs) {
    if (output.text == pattern) return {reading_of(output.text, {output.variable})};
  }
  const bool has_star = pattern.find('*') != std::string_view::npos;
  std::vector<Reading> readings;
  if (has_star) {
    for (auto& [name, atom] : find_atoms(library_.pool, root_, pattern)) {
      if (atom->values[0].is_number()) readings.push_back(reading_of(std::move(name), {atom}));
    }
    if (!readings.empty()) return readings;
  }
  const SourceFile text{"", std::string(pattern)};
  std::optional<Expr> formula;
  try {
    formula = parse_formula(library_.pool, text);
    if (formula->kind == Expr::Kind::Reference) return read_name(pattern, formula->name);
    if (formula->kind == Expr::Kind::Literal) throw Error(formula->position, "expected a name");
    return {read_formula(pattern, *formula)};
  } catch (const Error& error) {
    if (has_star && !formula) return {};
    throw InputError(
        fmt::format("{}{}: {}", has_star ? "no variable matches " : "", pattern, error.reason()));
  }
}

Reading Simulation::read_formula(std::string_view text, const Expr& formula) {
  Value value = value_of_formula(library_, root_, equations_.variables, functions_, formula);
  Instance real{.kind = Instance::Kind::Atom,
                .type = library_.find(library_.pool.symbol("real")),
                .values = &value};
  return reading_of(std::string(text), {&real});
}

std::vector<Reading> Simulation::read_name(std::string_view text, const Name& name) {
  std::vector<Reading> readings;
  Evaluator evaluator(library_);
  evaluator.model = &root_;
  std::vector<Ref> refs;
  if (!evaluator.collect(name, refs)) evaluator.fail_blocked();
  for (const Ref ref : refs) {
    const Value::Kind kind = !ref.instance->has_values() ? Value::Kind::Undefined
                                                         : ref.instance->type->slot_kinds[ref.slot];
    if (kind == Value::Kind::Undefined || kind >= Value::Kind::Symbol) {
      throw Error(name[0].position, "this is not a number; for all that is in a part, add *");
    }
    readings.push_back(
        reading_of(refs.size() == 1 ? std::string(text) : naming().of(*ref.instance), ref));
  }
  return readings;
}

Unit Simulation::unit(Index v) const {
  return display_units_.shown(ref_of(v), [&] { return variable(v); });
}

void Simulation::include(Index equation, bool is_wanted) {
  Instance& relation = *equations_.sources[equation].relation;
  const int slot = relation.type->slot_of(included_);
  instances_.own_values(relation);
  if (slot >= 0) relation.values[slot] = Value::of_boolean(is_wanted);
}

Assignables& Simulation::assignables() {
  if (!assignables_) assignables_.emplace(library_.pool, instances_, root_);
  return *assignables_;
}

void Simulation::set(Index variable, int Type::SolverSlots::*attribute, double number) {
  Instance& atom = *equations_.variables[variable];
  if (attribute != nullptr && !atom.type->solver_slots) {
    throw InputError(this->variable(variable) + " is no solver variable, so it is always fixed");
  }
  Value& value = atom.values[attribute == nullptr ? 0 : *atom.type->solver_slots.*attribute];
  if (attribute == &Type::SolverSlots::fixed) {
    value = Value::of_boolean(number != 0);
  } else {
    if (attribute != nullptr && std::isinf(number)) number = std::copysign(no_bound, number);
    value.kind = Value::Kind::Real;
    value.bits = Value::of_real(number).bits;
  }
}

std::vector<std::string> Simulation::models_in_file() const {
  std::vector<std::string> names;
  for (const Type& type : library_.types()) {
    if (type.kind == Type::Kind::Model && type.parameters.empty() &&
        type.position.file != nullptr && type.position.file->name == files().front()) {
      names.push_back(*type.name);
    }
  }
  return names;
}

std::string Simulation::variable(Index variable) const {
  const auto output = variable - (system().variable_count - std::ssize(equations_.outputs));
  return output >= 0 ? equations_.outputs[output].text
                     : naming().of(*equations_.variables[variable]);
}

std::string Simulation::equation(Index equation) const {
  const Equations::Source& source = equations_.sources[equation];
  const auto output =
      std::ranges::find(equations_.outputs, source.relation, &Equations::Output::relation);
  return (source.prefix != nullptr ? *source.prefix : "") +
         (output != equations_.outputs.end() ? output->text : naming().of(*source.relation));
}

std::optional<SourcePosition> Simulation::position(Index equation) const {
  return equations_.sources[equation].statement->position.resolved();
}

std::string Simulation::dimension_fault(Index equation) const {
  const std::vector<Index>& faulty = equations_.inconsistent;
  const auto found = std::ranges::lower_bound(faulty, equation);
  if (found == faulty.end() || *found != equation) return "";
  return *equations_.dimension_faults[found - faulty.begin()];
}

const Naming& Simulation::naming() const {
  if (!naming_) naming_ = std::make_unique<Naming>(library_.pool, root_);
  return *naming_;
}

bool Simulation::is_included(const Instance& relation) const {
  const int slot = relation.type->slot_of(included_);
  return slot < 0 || relation.values[slot].is_true();
}

bool Simulation::is_satisfied(const Instance& relation, double tolerance) const {
  if (relation.number < 0 ||
      equations_.sources[relation.number].statement->kind > Statement::Kind::Condition) {
    throw InputError("SATISFIED of an objective or a black box is not supported");
  }
  const double residual = value_of_row(system(), relation.number, equations_.variables);
  switch (equations_.sources[relation.number].statement->expressions[0].operands[1].joiner) {
    case Operator::Less: return residual < -tolerance;
    case Operator::LessEqual: return residual <= tolerance;
    case Operator::Greater: return residual > tolerance;
    case Operator::GreaterEqual: return residual >= -tolerance;
    default: return std::fabs(residual) <= tolerance;
  }
}

Reading Simulation::reading_of(std::string name, Ref ref) const {
  const Value value = ref.value();
  const bool is_variable = ref.instance->kind == Instance::Kind::Atom && ref.slot == 0;
  return {std::move(name), value.is_defined() ? value.number() : not_a_number,
          display_units_.shown(ref, [&] { return naming().of(*ref.instance); }),
          is_variable ? ref.instance->number : -1};
}

}  // namespace qrcuda::ascend
