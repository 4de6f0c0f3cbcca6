#pragma once

#include <deque>

#include "readers/ascend/compile/instance.hpp"

namespace qrcuda::ascend {

// What a child adds to its parent's name.
std::string step_to(const Pool& pool, const Instance& parent, size_t position, bool is_first);

// The shortest name of each instance.
class Naming {
 public:
  Naming(const Pool& pool, Instance& root);

  // Empty for the root.
  std::string of(const Instance& instance) const;

 private:
  struct Link {
    const Instance* instance;
    std::uint32_t parent, position;  // The parent's link, and its own place there.
  };

  bool has(const Instance& instance) const {
    return instance.link < links_.size() && links_[instance.link].instance == &instance;
  }

  const Pool& pool_;
  std::deque<Link> links_;  // Breadth first.
};

// The error, with the name of the instance in which it arose.
Error in_instance(const Error& error, const Pool& pool, Instance& root, Instance& where);

// The atoms or constants with a name, any of their names, that matches a pattern with `*` in it.
// They come in the order in which a person would list them.
std::vector<std::pair<std::string, Instance*>> find_atoms(
    const Pool& pool, Instance& root, std::string_view pattern,
    Instance::Kind kind = Instance::Kind::Atom);

}  // namespace qrcuda::ascend
