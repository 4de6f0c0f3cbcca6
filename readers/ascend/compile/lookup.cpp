// The part of Evaluator that finds what a name stands for.
#include <fmt/core.h>

#include <algorithm>

#include "core/support/text.hpp"
#include "readers/ascend/compile/evaluator.hpp"
#include "readers/ascend/parse/cures.hpp"

namespace qrcuda::ascend {
namespace {

std::string cure_of_part(const Type& type, const NamePart& part, bool is_first) {
  std::vector<std::string> known;
  for (const Symbol id : type.slot_names) {
    if (id != nullptr) known.push_back(*id);
  }
  std::string cure = cure_of_name(*part.id);
  if (cure.empty()) cure = suggestion(*part.id, known);
  return cure.empty() && is_first && part.position.file->is_model() ? "; declare it with IS_A"
                                                                    : cure;
}

std::string elements_of(const Pool& pool, const Instance& array) {
  if (array.size == 0) return "";
  const Value first = array.key(0), last = array.key(array.size - 1);
  if (array.size > 1 && first.kind == Value::Kind::Integer &&
      last.bits - first.bits == array.size - 1)
    return fmt::format(", only [{}..{}]", first.bits, last.bits);
  Set subscripts;
  for (size_t k = 0; k < array.size; ++k) subscripts.members.push_back(array.key(k));
  return ", only " + pool.spell(Value::of_set(&subscripts));
}

}  // namespace

bool Evaluator::visit(const Name& name, FunctionRef<void(Ref)> action, Path* path) {
  if (model == nullptr) throw Error(name[0].position, "a name cannot be used here");
  return walk({name, action, path}, *name[0].id == "SELF" ? 1 : 0, model->self());
}

bool Evaluator::collect(const Name& name, std::vector<Ref>& refs) {
  const size_t before = refs.size();
  if (visit(name, [&](Ref ref) { refs.push_back(ref); })) return true;
  refs.resize(before);
  return false;
}

bool Evaluator::walk(const Walk& walk, size_t part, Instance* at) {
  if (part == walk.name.size() || at->kind == Instance::Kind::Dummy) {
    walk.action({at});
    return true;
  }
  const NamePart& step = walk.name[part];
  if ((step.id == nullptr) != (at->kind == Instance::Kind::Array) ||
      at->kind == Instance::Kind::When) {
    const std::string before = spell(Name(walk.name.begin(), walk.name.begin() + part));
    throw Error(step.position,
                before + (step.id == nullptr ? " is not an array" : " needs a subscript"));
  }
  if (step.id == nullptr) return walk_elements(walk, part, *at);
  const int slot = at->type->slot_of(step);
  if (slot < 0) return block({Lack::Part, &walk.name, part, at->type});
  if (at->kind == Instance::Kind::Model) return walk_into(walk, part, *at, slot);
  if (part + 1 < walk.name.size()) {
    throw Error(walk.name[part + 1].position,
                fmt::format("the attribute {} has no parts", *step.id));
  }
  walk.action({at, slot});
  return true;
}

bool Evaluator::walk_into(const Walk& walk, size_t part, const Instance& parent, int position) {
  Instance* child = parent.child(position);
  if (child == nullptr) return block({Lack::Instance, &walk.name, part});
  if (walk.path == nullptr) return this->walk(walk, part + 1, child);
  walk.path->push_back(position);
  const bool found = this->walk(walk, part + 1, child);
  walk.path->pop_back();
  return found;
}

bool Evaluator::walk_elements(const Walk& walk, size_t part, const Instance& array) {
  const Value subscripts = try_subscripts(walk.name[part].subscripts);
  const auto enter = [&](Value subscript) {
    const int position = array.find(subscript);
    return position < 0 ? block({Lack::Element, &walk.name, part, nullptr, subscript, &array})
                        : walk_into(walk, part, array, position);
  };
  if (subscripts.kind == Value::Kind::Set) {
    return std::ranges::all_of(subscripts.set().members, enter);
  }
  return subscripts.is_defined() && enter(subscripts);
}

bool Evaluator::block(const Blocker& blocker) {
  blocker_ = blocker;
  return false;
}

void Evaluator::fail_blocked() const {
  const Name& name = *blocker_.name;
  const auto up_to = [&](size_t parts) { return spell(Name(name.begin(), name.begin() + parts)); };
  const NamePart& part = name[blocker_.part];
  switch (blocker_.kind) {
    case Lack::Part:
      throw Error(part.position,
                  fmt::format("{} has no part {}{}", *blocker_.type->name, *part.id,
                              cure_of_part(*blocker_.type, part, blocker_.part == 0)));
    case Lack::Instance:
      throw Error(part.position, up_to(blocker_.part + 1) + " is declared, but could not be made");
    case Lack::Element:
      throw Error(part.position, fmt::format("{} has no element {}{}", up_to(blocker_.part),
                                             library.pool.spell(blocker_.subscript),
                                             elements_of(library.pool, *blocker_.array)));
    default:
      throw Error(part.position,
                  spell(name) + (reads_variables ? " has no value"
                                                 : " has no value; a constant gets one with :=="));
  }
}

const Evaluator::Binding* Evaluator::binding(Symbol index) const {
  for (size_t k = bindings.size(); k-- > first_binding;) {
    if (bindings[k].index == index) return &bindings[k];
  }
  return nullptr;
}

Value Evaluator::read(const Name& name, Ref ref) {
  const Instance::Kind kind = ref.instance->kind;
  const bool is_variable = kind == Instance::Kind::Atom || ref.slot > 0;
  if (kind != Instance::Kind::Constant && !(is_variable && reads_variables)) {
    throw Error(
        name[0].position,
        spell(name) + (is_variable                     ? " is not a constant"
                       : kind == Instance::Kind::Dummy ? " is in a SELECT case that was not chosen"
                       : kind == Instance::Kind::Array ? " needs a subscript"
                                                       : " is not a value"));
  }
  if (!ref.value().is_defined()) block({Lack::Value, &name, 0});
  return ref.value();
}

}  // namespace qrcuda::ascend
