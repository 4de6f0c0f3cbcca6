#pragma once

#include <span>

#include "core/support/function_ref.hpp"
#include "core/system/switch.hpp"
#include "readers/ascend/compile/naming.hpp"

namespace qrcuda::ascend {

// All that methods and solves can change in a model: its atoms and relations, with their
// attributes.
class Assignables {
 public:
  Assignables(Pool& pool, Instances& instances, Instance& root);

  // The length never changes.
  std::vector<std::uint64_t> image() const;
  void restore(std::span<const std::uint64_t> image);

  // The atoms that are not real, with their `fixed`, and `included` of what is no equation.
  std::vector<Switch> switches(const Naming& naming) const;
  // Returns the names of those that the model does not have, or has as another kind.
  std::vector<std::string> set_switches(std::span<const Switch> switches, const Naming& naming);

 private:
  void for_each_switch(const Naming& naming, FunctionRef<void(std::string, Ref)> action) const;

  Pool& pool_;
  std::vector<Instance*> holders_;
};

}  // namespace qrcuda::ascend
