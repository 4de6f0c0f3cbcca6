#pragma once

#include "readers/ascend/compile/evaluator.hpp"

namespace qrcuda::ascend {

// Which relations are active. What a USE names is active only while a case that matches uses it.
class Whens {
 public:
  // Takes Equations::models. Throws Error.
  Whens(Library& library, Instances& instances, std::span<Instance* const> models);

  bool is_empty() const { return whens_.empty(); }
  // By the selectors' present values.
  const std::vector<Instance*>& active_relations() const;

 private:
  struct When {
    const Statement* statement;
    std::vector<Ref> selectors;
    std::vector<std::vector<Instance*>> used;  // By case.
  };

  Instance& add(Evaluator& evaluator, const Statement& statement);
  void add_active_parts(const Instance& instance, std::vector<Instance*>& active) const;
  // The first that matches; past the last if none does.
  static size_t case_of(const When& when);

  Instances& instances_;
  Instance& root_;
  std::vector<When> whens_;
  mutable std::optional<std::vector<size_t>> cases_;  // For which these are active.
  mutable std::vector<Instance*> active_;
};

}  // namespace qrcuda::ascend
