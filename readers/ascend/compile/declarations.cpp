#include "readers/ascend/compile/declarations.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/support/text.hpp"
#include "readers/ascend/compile/naming.hpp"

namespace qrcuda::ascend {
namespace {

// The names of an ALIASES list, as its subscripts when they are symbols.
Value spelled_name(Evaluator& evaluator, const Evaluator::Path& path) {
  std::string text;
  const Instance* at = evaluator.model;
  for (const std::uint32_t position : path) {
    text += step_to(evaluator.library.pool, *at, position, text.empty());
    at = at->child(position);
  }
  return Value::of_symbol(evaluator.library.pool.symbol(text));
}

}  // namespace

Declarations::Declarations(Evaluator& evaluator, Instances& instances, GivenConstants& given,
                           Build build)
    : evaluator_(evaluator),
      instances_(instances),
      given_(given),
      build_(std::move(build)),
      merger_(evaluator.library.pool, instances, [this](Instance& model, const Type& before) {
        const auto pass_arguments = std::exchange(pass_arguments_, nullptr);
        if (pass_arguments) pass_arguments(model);
        build_(model, &before);
        pass_arguments_ = pass_arguments;
      }) {
  Library& library = evaluator.library;
  relation_types_ = {library.find(library.pool.symbol("relation")),
                     library.find(library.pool.symbol("logic_relation"))};
}

bool Declarations::run(const Statement& statement) {
  switch (statement.kind) {
    case Statement::Kind::IsA: return is_a(statement);
    case Statement::Kind::Aliases: return aliases(statement);
    case Statement::Kind::ArrayAlias: return array_alias(statement);
    case Statement::Kind::SetConstant: return set_constant(statement);
    case Statement::Kind::Table: return table(statement);
    case Statement::Kind::TableSets: return table_sets(statement);
    case Statement::Kind::Merge: return merge(statement);
    case Statement::Kind::Alike: return alike(statement);
    case Statement::Kind::RefinedTo: return refine(statement);
    default: return label(statement);
  }
}

void Declarations::declare_absent(const Statement& statement, Instance::Kind filler) {
  Instance& model = *evaluator_.model->self();
  for_each_declared(statement, [&](const Name& name, Statement::Kind) {
    Instance*& place = model.children[model.type->slot_of(name[0].id)];
    if (place == nullptr) place = instances_.make(filler);
  });
}

bool Declarations::is_a(const Statement& statement) {
  std::vector<Argument> arguments;
  if (!is_declarable(statement.names) || !find_arguments(statement, arguments)) return false;
  const Type& type = *statement.type;
  std::vector<Instance*> models, constants;
  for (const Name& name : statement.names) {
    declare(name, [&] {
      if (type.is_universal && merger_.universal(type) != nullptr) return merger_.universal(type);
      Instance* made = instances_.make(type);
      if (type.is_universal) merger_.universal(type) = made;
      if (type.kind == Type::Kind::Model) models.push_back(made);
      if (type.kind == Type::Kind::Constant && given_.is_waiting()) constants.push_back(made);
      return made;
    });
  }
  if (!constants.empty()) given_.give(constants);
  // The first pays for all, as they are alike, so a model that is too large is refused unbuilt.
  const double outer_copies = copies_;
  for (Instance* model : models) {
    copies_ = model == models.front() ? outer_copies * double(models.size()) : 0;
    pass(arguments, statement, *model);
    build_(*model, nullptr);
  }
  copies_ = outer_copies;
  return true;
}

bool Declarations::label(const Statement& statement) {
  if (!is_declarable(statement.names)) return false;
  const Name& name = statement.names[0];
  for (const NamePart& part : std::span(name).subspan(1)) {
    if (!evaluator_.try_subscripts(part.subscripts).is_subscript()) {
      throw Error(part.position,
                  "a label's subscript must be a single value, such as a loop's index");
    }
  }
  const Type* type = relation_types_[statement.kind == Statement::Kind::Logical ? 1 : 0];
  if (type == nullptr) {
    throw Error(statement.position, "equations need REQUIRE \"atoms.a4l\" or \"system.a4l\"");
  }
  declare(name, [&] {
    return statement.kind == Statement::Kind::When ? instances_.make(Instance::Kind::When)
                                                   : instances_.make(*type);
  });
  return true;
}

bool Declarations::aliases(const Statement& statement) {
  std::vector<Ref> refs;
  if (!is_declarable(statement.names) || !find_whole(statement.sources, refs)) return false;
  if (refs.size() != 1) {
    throw Error(statement.position,
                "ALIASES takes one thing; for several, write ALIASES (...) WHERE");
  }
  for (const Name& name : statement.names) declare(name, [&] { return refs[0].instance; });
  return true;
}

bool Declarations::array_alias(const Statement& statement) {
  const Name& array = statement.names[0];
  const Name outer(array.begin(), array.end() - 1);
  std::vector<Ref> refs;
  std::vector<Value> subscripts;
  if (!is_declarable({&outer, 1}) || !is_declarable({&statement.names[1], 1}) ||
      !find_whole(statement.sources, refs) ||
      !alias_subscripts(statement, refs.size(), subscripts)) {
    return false;
  }
  Instance* set = instances_.make(*statement.type);
  merger_.set_constant(*set, evaluator_.library.pool.set(subscripts), statement.position);
  if (set->values[0].set().members.size() != refs.size()) {
    throw Error(statement.position,
                fmt::format("ALIASES has {}, but {}", counted(refs.size(), "instance"),
                            counted(set->values[0].set().members.size(), "different subscript")));
  }
  Instance* made = instances_.make(Instance::Kind::Array);
  for (size_t k = 0; k < refs.size(); ++k) {
    instances_.element(*made, subscripts[k]) = refs[k].instance;
  }
  declare(statement.names[1], [&] { return set; });
  declare(outer, [&] { return made; });
  return true;
}

bool Declarations::alias_subscripts(const Statement& statement, size_t count,
                                    std::vector<Value>& subscripts) {
  const Value::Kind kind = statement.type->member_kind;
  const auto add = [&](Value value) {
    if (value.kind != kind) {
      throw Error(statement.position, "WITH_VALUE does not fit the type of the set");
    }
    subscripts.push_back(value);
  };
  if (!statement.expressions.empty()) {
    return evaluator_.each_item(statement.expressions, [&](const Expr& item) {
      return evaluator_.each_value(item, [&](Value value) {
        if (value.kind != Value::Kind::Set) return add(value);
        std::ranges::for_each(value.set().members, add);
      });
    });
  }
  for (size_t k = 1; k <= count && kind == Value::Kind::Integer; ++k) {
    add(Value::of_integer(std::int64_t(k)));
  }
  Evaluator::Path path;
  for (size_t k = 0; k < statement.sources.size() && kind == Value::Kind::Symbol; ++k) {
    evaluator_.visit(
        statement.sources[k], [&](Ref) { add(spelled_name(evaluator_, path)); }, &path);
  }
  return true;
}

bool Declarations::set_constant(const Statement& statement) {
  const Value value = evaluator_.try_value(statement.expressions[0]);
  return value.is_defined() && evaluator_.visit(statement.names[0], [&](Ref ref) {
    assign_constant(ref, value, statement.names[0], statement.position);
  });
}

void Declarations::assign_constant(Ref ref, Value value, const Name& name, Position position) {
  if (ref.instance->kind == Instance::Kind::Dummy) return;
  if (ref.instance->kind != Instance::Kind::Constant)
    throw Error(position, spell(name) + " is not a constant; assign to it with := in a method");
  if (!ref.instance->is_given) merger_.set_constant(*ref.instance, value, position);
}

bool Declarations::merge(const Statement& statement) {
  std::vector<Ref> refs;
  if (!find_whole(statement.names, refs)) return false;
  std::erase_if(refs, [](Ref ref) { return ref.instance->kind == Instance::Kind::Dummy; });
  for (const Ref ref : refs) {
    const Instance& instance = *ref.instance;
    if (instance.kind == Instance::Kind::Relation || instance.kind == Instance::Kind::When) {
      throw Error(statement.position, "relations cannot be merged");
    }
    if (instance.kind == Instance::Kind::Array && refs[0].instance->kind == Instance::Kind::Array &&
        !have_same_subscripts(instance, *refs[0].instance)) {
      throw Error(statement.position, "these arrays have different subscripts");
    }
  }
  for (const Ref ref : refs) merger_.merge(*refs[0].instance, *ref.instance, statement.position);
  return true;
}

bool Declarations::alike(const Statement& statement) {
  std::vector<Ref> refs;
  if (!find_whole(statement.names, refs)) return false;
  for (const Name& name : statement.names) {
    Evaluator::Path path;
    evaluator_.visit(
        name,
        [&](Ref) {
          const Instance* at = evaluator_.model;
          for (const std::uint32_t position : path) {
            at = at->child(position);
            if (at->type == nullptr || at->type->parameters.empty()) continue;
            throw Error(name[0].position,
                        "ARE_ALIKE cannot apply to a part with parameters, or within one");
          }
        },
        &path);
  }
  std::vector<Instance*> members;
  for (const Ref ref : refs) {
    if (ref.instance->type == nullptr || ref.instance->kind == Instance::Kind::Relation) {
      throw Error(
          statement.position,
          "ARE_ALIKE applies to models, atoms and constants, not to whole arrays or relations");
    }
    members.push_back(ref.instance);
  }
  if (!members.empty()) merger_.add_alike(std::move(members), statement.position);
  return true;
}

bool Declarations::refine(const Statement& statement) {
  std::vector<Ref> refs;
  std::vector<Argument> arguments;
  if (!find_whole(statement.names, refs) || !find_arguments(statement, arguments)) return false;
  for (const Ref ref : refs) {
    pass_arguments_ = [&](Instance& model) { pass(arguments, statement, model); };
    try {
      merger_.refine(*ref.instance->self(), *statement.type, statement.position);
    } catch (const Error&) {
      pass_arguments_ = nullptr;
      throw;
    }
  }
  pass_arguments_ = nullptr;
  return true;
}

bool Declarations::is_declarable(std::span<const Name> names) {
  return std::ranges::all_of(names, [&](const Name& name) {
    if (name.size() == 1 && !evaluator_.bindings.empty()) {
      throw Error(name[0].position,
                  fmt::format("{} is declared inside FOR, so it needs a subscript", *name[0].id));
    }
    return std::all_of(name.begin() + 1, name.end(), [&](const NamePart& part) {
      return evaluator_.try_subscripts(part.subscripts).is_defined();
    });
  });
}

void Declarations::declare(const Name& name, Make make) {
  double count = copies_;
  for (const NamePart& part : std::span(name).subspan(1)) {
    const Value subscripts = evaluator_.try_subscripts(part.subscripts);
    if (subscripts.kind == Value::Kind::Set) count *= double(subscripts.set().members.size());
  }
  evaluator_.library.budget.add_instances(count, name[0].position);
  Instance& model = *evaluator_.model->self();
  declare_in(model.children[model.type->slot_of(name[0])], name, 1, make);
}

// A place may be taken already, by the same part of a model that this one was merged with.
void Declarations::declare_in(Instance*& place, const Name& name, size_t part, Make make) {
  if (part == name.size()) {
    if (place == nullptr) {
      place = make();
    } else {
      merger_.merge(*place, *make(), name[0].position);
    }
    return;
  }
  if (place == nullptr) place = instances_.make(Instance::Kind::Array);
  Instance& array = *place->self();
  const Value subscripts = evaluator_.try_subscripts(name[part].subscripts);
  if (!subscripts.is_subscript()) instances_.reserve(array, subscripts.set().members.size());
  for (const Value subscript : subscripts.is_subscript() ? std::span(&subscripts, 1)
                                                         : std::span(subscripts.set().members)) {
    if (array.size > 0 && array.subscript_kind != subscript.kind) {
      throw Error(name[part].position, "an array's subscripts are integers or symbols, not both");
    }
    declare_in(instances_.element(array, subscript), name, part + 1, make);
  }
}

bool Declarations::find_whole(std::span<const Name> names, std::vector<Ref>& refs) {
  return std::ranges::all_of(names, [&](const Name& name) {
    return evaluator_.visit(name, [&](Ref ref) {
      if (ref.slot > 0) throw Error(name[0].position, "an attribute cannot be used here");
      refs.push_back(ref);
    });
  });
}

bool Declarations::find_arguments(const Statement& statement, std::vector<Argument>& arguments) {
  const Statements& parameters = statement.type->parameters;
  if (parameters.size() != statement.expressions.size()) {
    throw Error(statement.position,
                fmt::format("{} takes {}, not {}", *statement.type->name,
                            counted(parameters.size(), "argument"), statement.expressions.size()));
  }
  std::vector<Ref> refs;
  for (size_t k = 0; k < parameters.size(); ++k) {
    const Expr& given = statement.expressions[k];
    const bool is_name =
        given.kind == Expr::Kind::Reference && evaluator_.binding(given.name[0].id) == nullptr;
    const bool by_value = parameters[k].names[0].size() == 1 &&
                          parameters[k].type->kind == Type::Kind::Constant &&
                          (parameters[k].kind == Statement::Kind::IsA || !is_name);
    if (by_value) {
      arguments.push_back({.value = evaluator_.try_value(given)});
      if (!arguments.back().value.is_defined()) return false;
      continue;
    }
    refs.clear();
    if (is_name && !find_whole({&given.name, 1}, refs)) return false;
    if (refs.size() != 1) throw Error(given.position, "this argument must name one instance");
    arguments.push_back({refs[0].instance});
  }
  return true;
}

void Declarations::pass(const std::vector<Argument>& arguments, const Statement& statement,
                        Instance& model) {
  for (size_t k = 0; k < arguments.size(); ++k) {
    const Statement& parameter = statement.type->parameters[k];
    const Position position = statement.expressions[k].position;
    Instance* given = arguments[k].instance;
    const bool is_by_value = given == nullptr;
    if (is_by_value) given = instances_.make(*parameter.type);
    Instance*& place = model.children[statement.type->slot_of(parameter.names[0][0])];
    if (place != nullptr) merger_.merge(*given, *place, position);
    place = given = given->self();
    if (!is_by_value) continue;
    if (given_.is_waiting()) given_.give({&given, given->values[0].is_defined() ? 0U : 1U});
    if (!given->is_given) merger_.set_constant(*given, arguments[k].value, position);
  }
}

}  // namespace qrcuda::ascend
