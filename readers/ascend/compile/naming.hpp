#pragma once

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
    const Instance* parent;
    size_t position;
  };

  const Pool& pool_;
  std::vector<Link> links_;  // By instance, and then the shortest name first.
};

// The error, with the name of the instance in which it arose.
Error in_instance(const Error& error, const Pool& pool, Instance& root, Instance& where);

// The atoms or constants with a name, any of their names, that matches a pattern with `*` in it.
// They come in the order in which a person would list them.
std::vector<std::pair<std::string, Instance*>> find_atoms(
    const Pool& pool, Instance& root, std::string_view pattern,
    Instance::Kind kind = Instance::Kind::Atom);

}  // namespace qrcuda::ascend
