#include "readers/ascend/run/assignables.hpp"

#include "core/support/text.hpp"

namespace qrcuda::ascend {
namespace {

std::span<Value> slots_of(const Instance& holder) {
  return {holder.values, holder.type->slot_kinds.size()};
}

Value value_of(Pool& pool, const Switch& given) {
  if (const auto* truth = std::get_if<bool>(&given.value)) return Value::of_boolean(*truth);
  if (const auto* whole = std::get_if<std::int64_t>(&given.value)) return Value::of_integer(*whole);
  return Value::of_symbol(pool.symbol(std::get<std::string>(given.value)));
}

}  // namespace

Assignables::Assignables(Pool& pool, Instances& instances, Instance& root) : pool_(pool) {
  instances.for_each(root, [&](Instance& instance) {
    if (!instance.has_values() || instance.kind == Instance::Kind::Constant) return;
    instances.own_values(instance);
    holders_.push_back(&instance);
  });
}

std::vector<std::uint64_t> Assignables::image() const {
  std::vector<std::uint64_t> words;
  for (const Instance* holder : holders_) {
    for (const Value value : slots_of(*holder)) {
      words.push_back(std::uint64_t(value.kind) << 48 | std::uint64_t(value.unit) << 32 |
                      value.dimension);
      words.push_back(value.bits);
    }
  }
  return words;
}

void Assignables::restore(std::span<const std::uint64_t> image) {
  for (const Instance* holder : holders_) {
    for (Value& value : slots_of(*holder)) {
      value = {Value::Kind(image[0] >> 48), false, UnitNumber(image[0] >> 32), Dimension(image[0]),
               std::int64_t(image[1])};
      image = image.subspan(2);
    }
  }
}

void Assignables::for_each_switch(const Naming& naming,
                                  FunctionRef<void(std::string, Ref)> action) const {
  const Symbol fixed = pool_.symbol("fixed"), included = pool_.symbol("included");
  for (Instance* holder : holders_) {
    if (holder->number >= 0) continue;  // A variable or an equation.
    const bool is_atom = holder->kind == Instance::Kind::Atom;
    const std::string name = as_utf8(naming.of(*holder));
    if (is_atom) action(name, {holder});
    const Symbol flag = is_atom ? fixed : included;
    if (const int slot = holder->type->slot_of(flag); slot >= 0)
      action(name + '.' + *flag, {holder, slot});
  }
}

std::vector<Switch> Assignables::switches(const Naming& naming) const {
  std::vector<Switch> all;
  for_each_switch(naming, [&](std::string name, Ref ref) {
    const Value value = ref.value();
    switch (value.kind) {
      case Value::Kind::Boolean: return all.push_back({std::move(name), value.is_true()});
      case Value::Kind::Integer: return all.push_back({std::move(name), value.bits});
      case Value::Kind::Symbol: return all.push_back({std::move(name), as_utf8(*value.symbol())});
      default: return;
    }
  });
  return all;
}

std::vector<std::string> Assignables::set_switches(std::span<const Switch> switches,
                                                   const Naming& naming) {
  std::unordered_map<std::string, Ref> by_name;
  for_each_switch(naming,
                  [&](std::string name, Ref ref) { by_name.emplace(std::move(name), ref); });
  std::vector<std::string> misfits;
  for (const Switch& given : switches) {
    const auto found = by_name.find(given.name);
    const Value value = value_of(pool_, given);
    if (found != by_name.end() &&
        found->second.instance->type->slot_kinds[found->second.slot] == value.kind) {
      found->second.value() = value;
    } else {
      misfits.push_back(given.name);
    }
  }
  return misfits;
}

}  // namespace qrcuda::ascend
