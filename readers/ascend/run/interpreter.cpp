#include "readers/ascend/run/interpreter.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/support/text.hpp"
#include "readers/ascend/compile/arithmetic.hpp"
#include "readers/ascend/compile/body_walk.hpp"
#include "readers/ascend/compile/naming.hpp"
#include "readers/ascend/run/study.hpp"

namespace qrcuda::ascend {
namespace {

void reset_atoms(Instance& parent) {
  for (size_t k = 0; k < parent.size; ++k) {
    Instance* child = parent.child(k);
    if (child == nullptr) continue;
    if (child->kind == Instance::Kind::Array) reset_atoms(*child);
    if (child->kind == Instance::Kind::Atom && child->type->defaults[0].is_defined()) {
      child->values[0].kind = child->type->defaults[0].kind;
      child->values[0].bits = child->type->defaults[0].bits;
    }
  }
}

}  // namespace

Interpreter::Interpreter(Library& library, Instances& instances, Instance& root)
    : library_(library), instances_(instances), root_(root), evaluator_(library) {
  evaluator_.model = &root;
  evaluator_.reads_variables = true;
}

void Interpreter::assign_defaults(std::span<Instance* const> models) {
  try {
    for (Instance* model : models) {
      evaluator_.model = model;
      for_each_statement(evaluator_, Statement::bit(Statement::Kind::Assign),
                         [&](const Statement& statement) { execute(statement); });
    }
  } catch (const Error& error) {
    throw in_instance(error, library_.pool, root_, *evaluator_.model);
  }
}

// It may be called again from within the host's solve().
bool Interpreter::run(const Statements& statements, MethodHost* host) {
  Instance* const outer_model = std::exchange(evaluator_.model, &root_);
  const size_t outer_bindings = evaluator_.bindings.size();
  const size_t outer_first = std::exchange(evaluator_.first_binding, outer_bindings);
  MethodHost* const outer_host = std::exchange(host_, host);
  if (outer_host == nullptr) library_.budget.renew_turns();
  const auto restore = [&] {
    evaluator_.bindings.resize(outer_bindings);
    evaluator_.first_binding = outer_first;
    host_ = outer_host;
    return std::exchange(evaluator_.model, outer_model);
  };
  try {
    const Flow flow = execute_all(statements);
    restore();
    return flow != Flow::Halt;
  } catch (const Failure& failure) {
    const Error placed = in_instance(failure, library_.pool, root_, *restore());
    throw Failure(placed.position(), placed.reason());
  } catch (const Error& error) {
    throw in_instance(error, library_.pool, root_, *restore());
  }
}

Interpreter::Flow Interpreter::execute_all(const Statements& statements) {
  for (const Statement& statement : statements) {
    const Deeper level(levels_, most_levels, "calls and statements are nested", statement.position);
    if (const Flow flow = execute(statement); flow != Flow::Next) return flow;
  }
  return Flow::Next;
}

Interpreter::Flow Interpreter::execute(const Statement& statement) {
  switch (statement.kind) {
    case Statement::Kind::Assign:
      assign(statement.names[0], evaluator_.value(statement.expressions[0]), statement);
      break;
    case Statement::Kind::Fix:
    case Statement::Kind::Free: set_fixed(statement); break;
    case Statement::Kind::Assert: check(statement); break;
    case Statement::Kind::Ignored: library_.ignore(statement); break;
    case Statement::Kind::Study:
      library_.warn(statement.position, note_on_study(evaluator_, root_, statement));
      break;
    case Statement::Kind::Run: return run_statement(statement);
    case Statement::Kind::For: return loop(statement);
    case Statement::Kind::While: return repeat(statement);
    case Statement::Kind::Switch: return choose(statement);
    case Statement::Kind::If:
      return execute_all(evaluator_.truth(statement.expressions[0]) ? statement.body
                                                                    : statement.otherwise);
    case Statement::Kind::External: return external(statement);
    case Statement::Kind::Solver:
    case Statement::Kind::Option:
    case Statement::Kind::Solve: return ask_host(statement);
    case Statement::Kind::Break: return Flow::Break;
    case Statement::Kind::Continue: return Flow::Continue;
    case Statement::Kind::Return: return Flow::Return;
    case Statement::Kind::Stop:
      throw Failure(statement.position, fmt::format("STOP {}", trimmed(*statement.word)));
    default: break;
  }
  return Flow::Next;
}

Interpreter::Flow Interpreter::loop(const Statement& statement) {
  const Value set = evaluator_.try_set(statement.expressions[0]);
  if (!set.is_defined()) evaluator_.fail_blocked();
  Flow flow = Flow::Next;
  evaluator_.each_member(statement.word, set.set(), statement.decreasing, statement.position, [&] {
    flow = execute_all(statement.body);
    return flow == Flow::Next || flow == Flow::Continue;
  });
  return flow >= Flow::Return ? flow : Flow::Next;
}

Interpreter::Flow Interpreter::repeat(const Statement& statement) {
  const std::int64_t solves_before = solves_;
  for (long count = 0; evaluator_.truth(statement.expressions[0]); ++count) {
    library_.budget.allow_repeat(double(count), double(solves_ - solves_before),
                                 statement.position);
    library_.budget.take_turns(1, statement.position);
    const Flow flow = execute_all(statement.body);
    if (flow == Flow::Break) break;
    if (flow >= Flow::Return) return flow;
  }
  return Flow::Next;
}

// Every case that matches runs, and each sees the selectors as the last one left them.
Interpreter::Flow Interpreter::choose(const Statement& statement) {
  bool has_matched = false;
  for (const Case& branch : statement.cases) {
    std::vector<Value> selectors;
    for (const Expr& selector : statement.expressions) {
      selectors.push_back(evaluator_.value(selector));
    }
    if (branch.values.empty() ? has_matched : !Evaluator::matches(branch, selectors)) continue;
    has_matched = true;
    const Flow flow = execute_all(branch.body);
    if (flow != Flow::Next) return flow == Flow::Break ? Flow::Next : flow;
  }
  if (!has_matched) library_.warn(statement.position, "no case of this SWITCH matches");
  return Flow::Next;
}

Interpreter::Flow Interpreter::run_statement(const Statement& statement) {
  const Type* version = statement.type_name == nullptr
                            ? nullptr
                            : &library_.require(statement.type_name, statement.position);
  if (statement.names.empty()) {
    return call(*evaluator_.model, version, statement.word, statement.position);
  }
  Flow flow = Flow::Next;
  for_each_target(statement.names[0], [&](Ref ref) {
    if (flow == Flow::Next) flow = call(*ref.instance, version, statement.word, statement.position);
  });
  return flow;
}

Interpreter::Flow Interpreter::call(Instance& target, const Type* version, Symbol method,
                                    Position position) {
  if (target.type == nullptr) throw Error(position, "an array has no methods; give it a subscript");
  const Type& owner = version == nullptr ? *target.type : *version;
  const Statements& body = library_.require_method(owner, method, position);
  const Deeper level(calls_, most_nesting, "methods call each other", position);
  library_.budget.take_turns(1, position);
  Instance* const caller = std::exchange(evaluator_.model, &target);
  const size_t outer_first = std::exchange(evaluator_.first_binding, evaluator_.bindings.size());
  const Flow flow = execute_all(body);
  evaluator_.model = caller;
  evaluator_.first_binding = outer_first;
  return flow == Flow::Halt ? flow : Flow::Next;
}

Interpreter::Flow Interpreter::external(const Statement& statement) {
  const std::string& name = *statement.word;
  if (name == "solve" || name == "do_solve") return ask_host(statement);
  const bool frees = name == "asc_free_all_variables";
  if (!frees && name != "defaultself_visit_childatoms" && name != "defaultself_visit_submodels") {
    throw Error(statement.position,
                fmt::format("the external method {} is not available in qrcuda", name));
  }
  if (statement.expressions.size() != 1 || statement.expressions[0].kind != Expr::Kind::Reference) {
    throw Error(statement.position, name + " takes one model, such as SELF");
  }
  Flow flow = Flow::Next;
  for_each_target(statement.expressions[0].name, [&](Ref ref) {
    if (frees) {
      instances_.for_each(*ref.instance, [](Instance& atom) {
        if (atom.kind == Instance::Kind::Atom && atom.type->solver_slots) {
          atom.values[atom.type->solver_slots->fixed] = Value::of_boolean(false);
        }
      });
    } else if (ref.instance->has_children() && name.ends_with("atoms")) {
      reset_atoms(*ref.instance);
    } else if (ref.instance->has_children()) {
      flow = default_parts(*ref.instance, statement.position);
    }
  });
  return flow;
}

// In alphabetical order, which decides what a shared variable ends up with.
Interpreter::Flow Interpreter::default_parts(Instance& parent, Position position) {
  std::vector<std::pair<Value, Instance*>> parts;
  for (size_t k = 0; k < parent.size; ++k) {
    Instance* child = parent.child(k);
    if (child == nullptr || !child->has_children()) continue;
    parts.emplace_back(parent.kind == Instance::Kind::Array
                           ? parent.key(k)
                           : Value::of_symbol(parent.type->slot_names[k]),
                       child);
  }
  std::ranges::sort(parts, comes_before, &std::pair<Value, Instance*>::first);
  const Symbol method = library_.pool.symbol("default_self");
  for (const auto& [key, part] : parts) {
    const Flow flow = part->kind == Instance::Kind::Array ? default_parts(*part, position)
                                                          : call(*part, nullptr, method, position);
    if (flow == Flow::Halt) return flow;
  }
  return Flow::Next;
}

Interpreter::Flow Interpreter::ask_host(const Statement& statement) {
  if (host_ == nullptr) throw Error(statement.position, "no solver is at hand here");
  if (statement.kind != Statement::Kind::Solver && statement.kind != Statement::Kind::Option) {
    ++solves_;
    return host_->solve() ? Flow::Next : Flow::Halt;
  }
  const Value value = statement.kind == Statement::Kind::Option
                          ? evaluator_.value(statement.expressions[0])
                          : Value{};
  const double real = real_of(value, statement.position);
  try {
    if (statement.kind == Statement::Kind::Solver) host_->choose_solver(*statement.word);
    if (statement.kind == Statement::Kind::Option) {
      host_->set_option(*statement.word, value.kind == Value::Kind::Symbol ? *value.symbol()
                                         : value.is_number()               ? fmt::format("{}", real)
                                                             : library_.pool.spell(value));
    }
  } catch (const InputError& error) {
    throw Error(statement.position, error.what());
  }
  return Flow::Next;
}

void Interpreter::assign(const Name& name, Value value, const Statement& statement) {
  const Position position = statement.position;
  // A value that is copied from another variable does not bring an offset scale along.
  if (library_.pool.units[value.unit].scale != nullptr &&
      statement.expressions[0].kind != Expr::Kind::Literal) {
    value.unit = 0;
  }
  const OffsetScale* scale = library_.pool.units[value.unit].scale;
  for_each_target(name, [&](Ref ref) {
    const Instance& target = *ref.instance;
    if (target.kind != Instance::Kind::Atom && ref.slot == 0) {
      throw Error(position,
                  spell(name) + (target.kind == Instance::Kind::Constant
                                     ? " is a constant, which only :== in its model can set"
                                 : target.kind == Instance::Kind::Array ? " needs a subscript"
                                                                        : " is not a variable"));
    }
    const Value result =
        converted(library_.pool, value, target.type->slot_kinds[ref.slot], ref.value(), position);
    if (scale != nullptr) {
      std::string own = spell(name);
      if (ref.slot != 0) own.resize(std::min(own.rfind('.'), own.size()));
      if (may_be_difference(*target.type, own))
        throw Error(position, refusal_of_difference(own, *scale));
    }
    instances_.own_values(*ref.instance);
    ref.value() = result;
  });
}

void Interpreter::set_fixed(const Statement& statement) {
  const Value value =
      statement.expressions.empty() ? Value{} : evaluator_.value(statement.expressions[0]);
  for (const Name& name : statement.names) {
    for_each_target(name, [&](Ref ref) {
      const Type* type = ref.instance->type;
      if (type != nullptr && type->solver_slots && ref.slot == 0) {
        ref.instance->values[type->solver_slots->fixed] =
            Value::of_boolean(statement.kind == Statement::Kind::Fix);
      } else {
        library_.warn(
            name[0].position,
            fmt::format("{} {}, so FIX and FREE leave it alone", spell(name),
                        ref.instance->kind == Instance::Kind::Array ? "has no subscript"
                                                                    : "is not a solver_var"));
      }
    });
    if (value.is_defined()) assign(name, value, statement);
  }
}

void Interpreter::check(const Statement& statement) {
  const Expr& claim = statement.expressions[0];
  if (evaluator_.truth(claim)) return;
  std::string reason = "this assertion is false";
  if (claim.kind == Expr::Kind::Chain && claim.operands.size() == 2) {
    reason += fmt::format(": its sides are {} and {}",
                          library_.pool.spell(evaluator_.value(claim.operands[0])),
                          library_.pool.spell(evaluator_.value(claim.operands[1])));
  }
  throw Failure(statement.position, reason);
}

// All are found first, so a missing one leaves the others untouched.
void Interpreter::for_each_target(const Name& name, FunctionRef<void(Ref)> action) {
  const size_t first = targets_.size();
  if (!evaluator_.collect(name, targets_)) evaluator_.fail_blocked();
  library_.budget.take_turns(std::int64_t(targets_.size() - first), name[0].position);
  for (size_t k = first, last = targets_.size(); k < last; ++k) {
    if (targets_[k].instance->kind != Instance::Kind::Dummy) action(targets_[k]);
  }
  targets_.resize(first);
}

}  // namespace qrcuda::ascend
