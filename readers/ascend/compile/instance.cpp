#include "readers/ascend/compile/instance.hpp"

#include <algorithm>
#include <memory>
#include <span>

namespace qrcuda::ascend {

namespace {

// Symbols go by their text, not their address, so that variables are numbered alike in every run.
size_t place_of(const Instance& array, Value subscript) {
  const std::span keys = array.keys();
  const auto value_of = [&](std::int64_t bits) {
    return Value{subscript.kind, false, 0, dimensionless, bits};
  };
  if (keys.empty() || comes_before(value_of(keys.back()), subscript)) return keys.size();
  return std::ranges::lower_bound(keys, subscript, comes_before, value_of) - keys.begin();
}

}  // namespace

int Instance::find(Value subscript) const {
  constexpr size_t most_scanned = 32;
  if (size == 0 || subscript.kind != subscript_kind) return -1;
  const std::span all = keys();
  const std::uint64_t dense = std::uint64_t(subscript.bits) - std::uint64_t(all[0]);
  if (dense < size && all[dense] == subscript.bits) return static_cast<int>(dense);
  const size_t place = size <= most_scanned ? std::ranges::find(all, subscript.bits) - all.begin()
                                            : place_of(*this, subscript);
  return place < size && all[place] == subscript.bits ? static_cast<int>(place) : -1;
}

bool have_same_subscripts(const Instance& a, const Instance& b) {
  return std::ranges::equal(a.keys(), b.keys());
}

template <class T>
T* Instances::grown(const T* old, size_t used, size_t size) {
  T* items = std::pmr::polymorphic_allocator<T>(&memory_).allocate(size);
  std::uninitialized_value_construct(std::uninitialized_copy_n(old, used, items), items + size);
  return items;
}

Instance* Instances::make(Instance::Kind kind, const Type* type) {
  auto* instance = std::pmr::polymorphic_allocator<>(&memory_).new_object<Instance>(Instance{kind});
  if (type != nullptr) retype(*instance, *type);
  return instance;
}

Instance* Instances::make(const Type& type) {
  switch (type.kind) {
    case Type::Kind::Model: return make(Instance::Kind::Model, &type);
    case Type::Kind::Atom: return make(Instance::Kind::Atom, &type);
    case Type::Kind::Constant: return make(Instance::Kind::Constant, &type);
    default: return make(Instance::Kind::Relation, &type);
  }
}

void Instances::retype(Instance& instance, const Type& type) {
  const size_t slots = type.slot_names.size();
  if (instance.kind == Instance::Kind::Model) {
    instance.children = grown(instance.children, instance.size, slots);
  } else {
    instance.values = const_cast<Value*>(type.defaults.data());
  }
  instance.size = slots;
  instance.type = &type;
  if (instance.kind != Instance::Kind::Relation) own_values(instance);
}

void Instances::own_values(Instance& instance) {
  if (instance.has_values() && instance.values == instance.type->defaults.data())
    instance.values = grown(instance.values, instance.size, instance.size);
}

void Instances::reserve(Instance& array, size_t capacity) {
  if (capacity <= array.capacity) return;
  const std::span keys = array.keys();
  void* memory = memory_.allocate(capacity * (sizeof(void*) + sizeof(std::int64_t)), 8);
  auto* children = static_cast<Instance**>(memory);
  std::copy_n(array.children, array.size, children);
  array.children = children;
  array.capacity = capacity;
  std::ranges::copy(keys, array.keys().begin());
}

Instance*& Instances::element(Instance& array, Value subscript) {
  const size_t size = array.size;
  const size_t place = place_of(array, subscript);
  if (place < size && array.keys()[place] == subscript.bits) return array.children[place];
  if (size == array.capacity) reserve(array, std::max<size_t>(3, 2 * size));
  std::shift_right(array.children + place, array.children + size + 1, 1);
  ++array.size;
  std::shift_right(array.keys().begin() + place, array.keys().end(), 1);
  array.subscript_kind = subscript.kind;
  array.keys()[place] = subscript.bits;
  return array.children[place] = nullptr;
}

}  // namespace qrcuda::ascend
