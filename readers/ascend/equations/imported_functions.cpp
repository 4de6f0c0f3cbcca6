#include "readers/ascend/equations/imported_functions.hpp"

#include <fmt/core.h>

#include <unordered_set>

#include "readers/ascend/compile/naming.hpp"

namespace qrcuda::ascend {
namespace {

class DataWalk {
 public:
  DataWalk(const Pool& pool, Position position, std::vector<Calls::Argument>& arguments)
      : pool_(pool), position_(position), arguments_(arguments) {}

  void add(const Instance& instance, const std::string& name) {
    if (instance.kind == Instance::Kind::Constant) return add_constant(instance, name);
    if (!instance.has_children() || !seen_.insert(&instance).second) return;
    const Deeper level(depth_, most_nesting, "the parts of this DATA are nested", position_);
    for (size_t k = 0; k < instance.size; ++k) {
      if (const Instance* child = instance.child(k))
        add(*child, name + step_to(pool_, instance, k, false));
    }
  }

 private:
  void add_constant(const Instance& constant, const std::string& name) {
    const Value::Kind kind = constant.type->slot_kinds[0];
    if (kind == Value::Kind::Set || kind == Value::Kind::Boolean) return;
    const Value value = constant.values[0];
    if (!value.is_defined()) throw Error(position_, name + " has no value");
    if (kind == Value::Kind::Symbol) return arguments_.push_back(*value.symbol());
    Expression number;
    number.constant(value.number());
    arguments_.emplace_back(std::move(number));
  }

  const Pool& pool_;
  Position position_;
  std::vector<Calls::Argument>& arguments_;
  std::unordered_set<const Instance*> seen_;
  int depth_ = 0;
};

}  // namespace

Calls::Function ImportedFunctions::find(Symbol name, Index output, Index outputs, Position use) {
  Calls::Function& function = known_[{name, output, outputs}];
  try {
    if (!function && lookup_) function = lookup_(*name, output, outputs);
  } catch (const InputError& error) {
    throw Error(use, error.what());
  }
  return function;
}

void append_data(Evaluator& evaluator, const Name& data, std::vector<Calls::Argument>& arguments) {
  std::vector<Ref> refs;
  if (!evaluator.collect(data, refs)) evaluator.fail_blocked();
  DataWalk walk(evaluator.library.pool, data[0].position, arguments);
  for (const Ref ref : refs) {
    if (ref.instance->kind != Instance::Kind::Constant && !ref.instance->has_children())
      throw Error(data[0].position, "DATA takes constants; list a variable under INPUT");
    walk.add(*ref.instance, spell(data));
  }
}

}  // namespace qrcuda::ascend
