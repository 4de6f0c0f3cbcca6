#include "readers/ascend/compile/merger.hpp"

#include <fmt/core.h>

#include "readers/ascend/compile/arithmetic.hpp"

namespace qrcuda::ascend {
namespace {

const Type& common_type(const Type& a, const Type& b, Position position) {
  if (const Type* type = more_refined(a, b)) return *type;
  throw Error(position,
              fmt::format("{} and {} do not fit: neither refines the other", *a.name, *b.name));
}

}  // namespace

void Merger::merge(Instance& first, Instance& second, Position position) {
  Instance* kept = first.self();
  Instance* dropped = second.self();
  if (kept == dropped) return;
  const Deeper level(depth_, most_levels, "merging this leads to parts", position);
  if (kept->kind != dropped->kind ||
      (kept->kind == Instance::Kind::Array && kept->size > 0 && dropped->size > 0 &&
       kept->subscript_kind != dropped->subscript_kind)) {
    throw Error(position, "these are different kinds of thing");
  }
  if (kept->type != nullptr && &common_type(*kept->type, *dropped->type, position) != kept->type) {
    std::swap(kept, dropped);
  }
  dropped->merged_into = kept;
  if (kept->kind == Instance::Kind::Constant && dropped->values[0].is_defined()) {
    set_constant(*kept, dropped->values[0], position);
    kept->is_given = kept->is_given || dropped->is_given;
  }
  for (size_t k = 0; dropped->has_children() && k < dropped->size; ++k) {
    Instance& into = *kept->self();
    merge_child(into.kind == Instance::Kind::Model ? into.children[k]
                                                   : instances_.element(into, dropped->key(k)),
                dropped->child(k), position);
  }
}

void Merger::merge_child(Instance*& kept, Instance* dropped, Position position) {
  if (kept == nullptr) {
    kept = dropped;
  } else if (dropped != nullptr) {
    merge(*kept, *dropped, position);
  }
}

void Merger::refine(Instance& instance, const Type& type, Position position) {
  if (instance.kind == Instance::Kind::Array) {
    for (size_t k = 0; k < instance.size; ++k) refine(*instance.child(k), type, position);
    return;
  }
  if (instance.kind == Instance::Kind::Dummy) return;
  if (instance.type == nullptr) throw Error(position, "a WHEN cannot be refined");
  const Type& before = *instance.type;
  if (&common_type(before, type, position) == &before) return;
  const Value held = instance.kind == Instance::Kind::Constant ? instance.values[0] : Value{};
  instances_.retype(instance, type);
  if (instance.is_given) instance.values[0].kind = Value::Kind::Undefined;
  if (held.is_defined()) set_constant(instance, held, position);
  if (instance.kind == Instance::Kind::Model) on_refined_(instance, before);
  if (type.is_universal) merge_child(universal(type), instance.self(), position);
}

void Merger::set_constant(Instance& constant, Value value, Position position) {
  Value& held = constant.values[0];
  value = converted_constant(pool_, value, *constant.type, held, position);
  if (held.is_defined() && !held.is_same(value)) {
    throw Error(position, fmt::format("a constant that is {} cannot also be {}", pool_.spell(held),
                                      pool_.spell(value)));
  }
  held = value;
}

bool Merger::settle_alike() {
  bool changed = false;
  // By index and by copy, as refining a model may add groups.
  for (size_t k = 0; k < alike_.size(); ++k) {  // NOLINT(modernize-loop-convert)
    const auto [members, position] = alike_[k];
    const Type* type = members.front()->self()->type;
    for (Instance* member : members) type = &common_type(*type, *member->self()->type, position);
    for (Instance* member : members) {
      changed = changed || member->self()->type != type;
      refine(*member->self(), *type, position);
    }
  }
  return changed;
}

}  // namespace qrcuda::ascend
