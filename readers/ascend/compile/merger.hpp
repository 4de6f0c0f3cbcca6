#pragma once

#include <functional>

#include "readers/ascend/compile/instance.hpp"

namespace qrcuda::ascend {

// ARE_THE_SAME, IS_REFINED_TO and ARE_ALIKE. All throw Error at `position`.
class Merger {
 public:
  // Called after a model has gained the slots of a refinement, with the type that it had.
  using OnRefined = std::function<void(Instance& model, const Type& before)>;

  Merger(Pool& pool, Instances& instances, OnRefined on_refined)
      : pool_(pool), instances_(instances), on_refined_(std::move(on_refined)) {}

  void merge(Instance& first, Instance& second, Position position);
  // Of each element, for an array.
  void refine(Instance& instance, const Type& type, Position position);
  void set_constant(Instance& constant, Value value, Position position);

  // The one instance of a UNIVERSAL type, null until it is made.
  Instance*& universal(const Type& type) { return universals_[&type]; }

  void add_alike(std::vector<Instance*> members, Position position) {
    alike_.emplace_back(std::move(members), position);
  }
  // Brings each group to one type; returns whether that changed anything.
  bool settle_alike();

 private:
  void merge_child(Instance*& kept, Instance* dropped, Position position);

  Pool& pool_;
  Instances& instances_;
  OnRefined on_refined_;
  int depth_ = 0;
  std::unordered_map<const Type*, Instance*> universals_;
  std::vector<std::pair<std::vector<Instance*>, Position>> alike_;
};

}  // namespace qrcuda::ascend
