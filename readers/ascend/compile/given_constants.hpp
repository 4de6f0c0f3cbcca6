#pragma once

#include <deque>

#include "readers/ascend/compile/evaluator.hpp"

namespace qrcuda::ascend {

// A value for a parameter or constant, which replaces what the model says.
struct Given {
  std::string name;
  std::string expression;
  std::string word;  // What the user typed, as a symbol needs no quotes.
  // If so, it is passed over unless its name is a constant's.
  bool is_optional = false;
};

// Gives constants their values as soon as they are made, before anything can depend on them.
// Everything here throws InputError.
class GivenConstants {
 public:
  GivenConstants(Library& library, std::span<const Given> given);

  bool is_waiting() const { return !waiting_.empty(); }
  bool has_given() const { return has_given_; }
  void begin(Instance& root) { evaluator_.model = &root; }
  // After some constants have got their places in the model.
  void give(std::span<Instance* const> made);
  // Refuses what is left.
  void finish();

 private:
  struct Entry {
    Given given;
    SourceFile source;
    Name name;
  };

  bool try_give(const Entry& entry, std::span<Instance* const> made);
  Value value_for(const Given& given, const Type& type);

  Evaluator evaluator_;
  std::deque<Entry> entries_;
  std::vector<const Entry*> waiting_;
  bool has_given_ = false;
};

// The same values under the names that the constants are declared with in this model. An alias, or
// a name by way of a merge, may come to exist only after the constant's value has been used.
std::vector<Given> by_declared_names(Library& library, Instance& root,
                                     std::span<const Given> given);

// The constants that a name stands for; none if it is anything else.
std::vector<Instance*> constants_named(Library& library, Instance& root, std::string_view name);

}  // namespace qrcuda::ascend
