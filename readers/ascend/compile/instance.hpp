#pragma once

#include <memory_resource>
#include <span>
#include <utility>

#include "readers/ascend/parse/types.hpp"

namespace qrcuda::ascend {

// One object of a model. It may have many names.
struct Instance {
  // A Dummy stands for whatever an unchosen SELECT branch declares.
  enum class Kind : std::uint8_t { Model, Array, Atom, Constant, Relation, When, Dummy };

  Kind kind;
  Value::Kind subscript_kind = Value::Kind::Undefined;  // Of an array.
  bool is_conditional = false;                          // Named by a USE.
  bool is_given = false;  // A constant whose value the user has replaced.
  std::uint32_t size = 0, capacity = 0;
  std::uint32_t mark = 0;  // The last traversal that met it.
  std::uint32_t link = 0;  // Its place in a Naming.
  Index number = -1;       // Its variable, equation or WHEN; for a model or array, its signature.
  const Type* type = nullptr;
  Instance* merged_into = nullptr;
  union {
    // A model's by slot, null until made. An array's by key, with the keys after its capacity.
    Instance** children = nullptr;
    Value* values;  // By slot.
  };

  bool has_children() const { return kind == Kind::Model || kind == Kind::Array; }
  bool has_values() const { return kind >= Kind::Atom && kind <= Kind::Relation; }
  // The bits of an array's subscripts, in a set's order.
  std::span<std::int64_t> keys() const {
    return {reinterpret_cast<std::int64_t*>(children + capacity), size};
  }
  Instance* self() {
    Instance* instance = this;
    while (instance->merged_into != nullptr) instance = instance->merged_into;
    // Or a long run of merges would be walked again and again.
    for (Instance* on = this; on != instance;) on = std::exchange(on->merged_into, instance);
    return instance;
  }
  Instance* child(size_t position) const {
    return children[position] == nullptr ? nullptr : children[position]->self();
  }
  Value key(size_t position) const {
    return {subscript_kind, false, 0, dimensionless, keys()[position]};
  }
  // The position of an array's element, or -1.
  int find(Value subscript) const;
};

bool have_same_subscripts(const Instance& a, const Instance& b);

// An instance's value (slot 0) or one of its attributes.
struct Ref {
  Instance* instance;
  int slot = 0;

  Value& value() const { return instance->values[slot]; }
};

// Owns the instances of one model.
class Instances {
 public:
  // A model's parts are left null.
  Instance* make(Instance::Kind kind, const Type* type = nullptr);
  Instance* make(const Type& type);
  // Gives an instance the slots of a refinement of its type; an atom takes its defaults too.
  void retype(Instance& instance, const Type& type);
  // A relation shares its type's defaults until this is called, as it must be before a change.
  void own_values(Instance& instance);
  // The element's place in the array, made null if it is new.
  Instance*& element(Instance& array, Value subscript);
  void reserve(Instance& array, size_t capacity);

  // A traversal calls begin_traversal(), and then visits what is_new() accepts.
  void begin_traversal() { ++traversal_; }
  bool is_new(Instance& instance) const {
    return std::exchange(instance.mark, traversal_) != traversal_;
  }

  // Calls `action` once for each instance under and including `top`, parts first.
  template <class Action>
  void for_each(Instance& top, const Action& action) {
    begin_traversal();
    is_new(top);
    // Not by recursion, as a chain of parts that name each other may be of any length.
    std::vector<std::pair<Instance*, size_t>> path{{&top, 0}};
    while (!path.empty()) {
      auto& [instance, next] = path.back();
      if (!instance->has_children() || next == instance->size) {
        action(*instance);
        path.pop_back();
      } else if (Instance* child = instance->child(next++); child != nullptr && is_new(*child)) {
        path.emplace_back(child, 0);
      }
    }
  }

 private:
  template <class T>
  T* grown(const T* old, size_t used, size_t size);

  std::pmr::monotonic_buffer_resource memory_;
  std::uint32_t traversal_ = 0;
};

}  // namespace qrcuda::ascend
