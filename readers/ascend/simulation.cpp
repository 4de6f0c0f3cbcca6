#include "readers/ascend/simulation.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/support/text.hpp"
#include "core/system/row.hpp"
#include "readers/ascend/compile/instantiator.hpp"
#include "readers/ascend/parse/loader.hpp"
#include "readers/ascend/parse/statement_parser.hpp"

namespace qrcuda::ascend {
namespace {
namespace fs = std::filesystem;

const Type& choose_model(Library& library, const fs::path& file, const std::string& wanted) {
  const SourceFile& source = load(library, file);
  const auto is_model = [](const Type* type) {
    return type != nullptr && type->kind == Type::Kind::Model;
  };
  const Type* type =
      library.find(library.pool.symbol(wanted.empty() ? file.stem().string() : wanted));
  std::vector<std::string> names;
  const bool takes_last = wanted.empty() && (!is_model(type) || !type->parameters.empty());
  if (takes_last) type = nullptr;
  for (const Type& candidate : library.types()) {
    if (!is_model(&candidate)) continue;
    names.push_back(*candidate.name);
    if (takes_last && candidate.position.file == &source && candidate.parameters.empty()) {
      type = &candidate;
    }
  }
  if (!is_model(type)) {
    const std::string hint = library.warnings.empty() ? "" : '\n' + library.warnings.back();
    throw InputError({source.name, 1, 1},
                     (wanted.empty() ? "there is no model without parameters to solve"
                                     : fmt::format("there is no model {}{}", wanted,
                                                   suggestion(wanted, names))) +
                         hint);
  }
  if (type->fault) throw Error(*type->fault);
  if (!type->parameters.empty()) {
    throw Error(type->position, "this model has parameters, so it can only be part of another");
  }
  return *type;
}

// A real without a value counts as 0.
double number_of(Value value) { return value.is_number() ? value.number() : 0; }

// As the library writes it.
constexpr double no_bound = 1e20;

double bound_of(Value value, double none) {
  return value.is_number() && !(value.number() / std::copysign(no_bound, none) >= 1)
             ? value.number()
             : none;
}

// Straight from its form: a method may ask before there is a solver.
reference::Sized value_of(const System& system, Index row, FunctionRef<double(Index)> variable) {
  std::vector<reference::Sized> slots;
  for (const Index v : system.variables_of(row)) {
    slots.push_back({!system.is_intermediate(v) ? variable(v)
                     : system.definition_of(v) == row
                         ? 0
                         : -value_of(system, system.definition_of(v), variable).value});
  }
  const Row place = system.rows[row];
  return reference::RowEvaluator().value(system.forms[place.form], place.instance, slots);
}

}  // namespace

Simulation::Simulation(const fs::path& file, const std::string& model_name,
                       const Allowance& allowance)
    : library_(allowance),
      root_(instantiate(library_, instances_, choose_model(library_, file, model_name))),
      equations_(compile_equations(library_, instances_, root_)),
      whens_(library_, instances_, equations_.models),
      logic_(library_, equations_.models,
             [this](const Instance& relation, double tolerance) {
               return is_satisfied(relation, tolerance);
             }),
      interpreter_(library_, instances_, root_),
      included_(library_.pool.symbol("included")) {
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
  for (Index v = 0; v < system().variable_count; ++v) {
    const Instance& atom = *equations_.variables[v];
    state.value[v] = number_of(atom.values[0]);
    const std::optional<Type::SolverSlots>& slots = atom.type->solver_slots;
    state.fixed[v] = is_fixed(v) ? 1 : 0;
    if (!slots) continue;
    state.lower[v] = bound_of(atom.values[slots->lower], -infinity);
    state.upper[v] = bound_of(atom.values[slots->upper], infinity);
    state.nominal[v] = number_of(atom.values[slots->nominal]);
  }
  std::ranges::fill(state.included, 0);
  const auto include = [&](const Instance& relation) {
    if (relation.number >= 0 && is_included(relation) &&
        equations_.sources[relation.number].statement->kind == Statement::Kind::Relation) {
      state.included[relation.number] = 1;
    }
  };
  if (whens_.is_empty()) {
    for (const Equations::Source& source : equations_.sources) include(*source.relation);
  } else {
    for (const Instance* relation : whens_.active_relations()) include(*relation);
  }
  return state;
}

void Simulation::set_values(std::span<const double> values) {
  for (size_t v = 0; v < values.size(); ++v) {
    Instance& atom = *equations_.variables[v];
    if (!atom.type->solver_slots) continue;
    atom.values[0].kind = Value::Kind::Real;
    atom.values[0].bits = Value::of_real(values[v]).bits;
  }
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
  std::vector<Reading> readings;
  if (pattern.find('*') == std::string_view::npos) {
    try {
      return read_name(pattern);
    } catch (const Error& error) {
      throw InputError(fmt::format("{}: {}", pattern, error.reason()));
    }
  }
  for (auto& [name, atom] : find_atoms(library_.pool, root_, pattern)) {
    if (atom->values[0].is_number()) readings.push_back(reading_of(std::move(name), {atom}));
  }
  return readings;
}

std::vector<Reading> Simulation::read_name(std::string_view pattern) {
  std::vector<Reading> readings;
  const SourceFile text{"", std::string(pattern)};
  Tokens tokens(text);
  const Name name = ExpressionParser(tokens, library_.pool).name();
  if (!tokens.at_end()) tokens.fail_expected("the end of the name");
  Evaluator evaluator(library_);
  evaluator.model = &root_;
  std::vector<Ref> refs;
  if (!evaluator.collect(name, refs)) evaluator.fail_blocked();
  for (const Ref ref : refs) {
    const Value::Kind kind = ref.instance->values == nullptr
                                 ? Value::Kind::Undefined
                                 : ref.instance->type->slot_kinds[ref.slot];
    if (kind == Value::Kind::Undefined || kind >= Value::Kind::Symbol) {
      throw Error(name[0].position, "this is not a number; for all that is in a part, add *");
    }
    readings.push_back(
        reading_of(refs.size() == 1 ? std::string(pattern) : naming().of(*ref.instance), ref));
  }
  return readings;
}

Unit Simulation::unit(Index v) const {
  return display_units_.shown(ref_of(v), [&] { return variable(v); });
}

void Simulation::include(Index equation, bool is_wanted) {
  Instance& relation = *equations_.sources[equation].relation;
  const int slot = relation.type->slot_of(included_);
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
  return naming().of(*equations_.variables[variable]);
}

std::string Simulation::equation(Index equation) const {
  return naming().of(*equations_.sources[equation].relation);
}

std::optional<SourcePosition> Simulation::position(Index equation) const {
  return equations_.sources[equation].statement->position.resolved();
}

std::string Simulation::dimension_fault(Index equation) const {
  const std::string* fault = equations_.sources[equation].dimension_fault;
  return fault == nullptr ? "" : *fault;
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
  if (relation.number < 0) {
    throw InputError("SATISFIED of an objective is not supported");
  }
  const double residual = value_of(system(), relation.number, [&](Index v) {
                            return number_of(equations_.variables[v]->values[0]);
                          }).value;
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
