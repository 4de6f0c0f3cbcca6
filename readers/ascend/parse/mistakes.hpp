#pragma once

#include <set>
#include <vector>

#include "readers/ascend/parse/source.hpp"

namespace qrcuda::ascend {

// Gathers the errors of one stage of reading, so that one run can show several.
class Mistakes {
 public:
  // Of those with one place or one cause, the first is kept. When there are more than can be shown,
  // or at a final one, it throws them all, as a final error.
  void add(const Error& error);
  bool has_cause(const std::string& cause) const { return causes_.contains(cause); }
  // Repeats count too.
  size_t count() const { return count_; }

  // One error that shows them all, in the order of the text. There must be some.
  Error all() const;
  void throw_if_any() const;

 private:
  void add_one(const Error& error);

  std::vector<Error> errors_;
  std::set<std::string> causes_;
  size_t count_ = 0;
};

}  // namespace qrcuda::ascend
