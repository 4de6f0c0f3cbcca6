#include "readers/ascend/compile/naming.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <deque>
#include <set>

namespace qrcuda::ascend {
namespace {

// The places in a pattern that a name so far can have reached.
using Places = std::vector<size_t>;

Places advance(std::string_view pattern, Places places, std::string_view text) {
  for (const char letter : text) {
    Places next;
    for (size_t place : places) {
      for (; place < pattern.size() && pattern[place] == '*'; ++place) next.push_back(place);
      if (place < pattern.size() && pattern[place] == letter) next.push_back(place + 1);
    }
    std::ranges::sort(next);
    next.erase(std::unique(next.begin(), next.end()), next.end());
    places = std::move(next);
  }
  return places;
}

}  // namespace

std::string step_to(const Pool& pool, const Instance& parent, size_t position, bool is_first) {
  if (parent.kind == Instance::Kind::Array) return '[' + pool.spell(parent.key(position)) + ']';
  return (is_first ? "" : ".") + *parent.type->slot_names[position];
}

// Each instance notes its link, as a table of millions would take a second to fill. All Namings of
// one tree agree on those.
Naming::Naming(const Pool& pool, Instance& root) : pool_(pool), links_{{&root, 0, 0}} {
  root.link = 0;
  for (std::uint32_t next = 0; next < links_.size(); ++next) {
    const Instance& parent = *links_[next].instance;
    for (std::uint32_t k = 0; parent.has_children() && k < parent.size; ++k) {
      Instance* child = parent.child(k);
      if (child == nullptr || has(*child)) continue;
      child->link = static_cast<std::uint32_t>(links_.size());
      links_.push_back({child, next, k});
    }
  }
}

std::string Naming::of(const Instance& instance) const {
  if (!has(instance) || instance.link == 0) return "";
  const Link& link = links_[instance.link];
  const Instance& parent = *links_[link.parent].instance;
  const std::string start = of(parent);
  return start + step_to(pool_, parent, link.position, start.empty());
}

Error in_instance(const Error& error, const Pool& pool, Instance& root, Instance& where) {
  const std::string name = Naming(pool, *root.self()).of(*where.self());
  const std::string place =
      fmt::format(" (in {})", name.empty() ? *where.self()->type->name : name);
  // What is assigned just before a solve fails within two runs.
  return error.reason().ends_with(place) ? error : error.reworded(error.reason() + place);
}

// A part may have millions of names, so it is entered once for each way of matching, not each name.
std::vector<std::pair<std::string, Instance*>> find_atoms(const Pool& pool, Instance& root,
                                                          std::string_view pattern,
                                                          Instance::Kind kind) {
  struct Visit {
    const Instance* instance;
    std::string name;
    Places places;
  };
  std::vector<std::pair<std::string, Instance*>> found;
  std::set<std::pair<const Instance*, Places>> seen;
  const size_t tail = pattern.find_last_not_of('*') + 1;
  for (std::deque<Visit> queue{{&root, "", {0}}}; !queue.empty(); queue.pop_front()) {
    const Visit& parent = queue.front();
    for (size_t k = 0; k < parent.instance->size; ++k) {
      Instance* child = parent.instance->child(k);
      if (child == nullptr || (!child->has_children() && child->kind != kind)) {
        continue;
      }
      const std::string step = step_to(pool, *parent.instance, k, parent.name.empty());
      Places places = advance(pattern, parent.places, step);
      if (places.empty() || !seen.emplace(child, places).second) continue;
      if (child->has_children()) {
        queue.push_back({child, parent.name + step, std::move(places)});
      } else if (places.back() >= tail) {
        found.emplace_back(parent.name + step, child);
      }
    }
  }
  std::ranges::sort(found, [](const auto& a, const auto& b) {
    return strverscmp(a.first.c_str(), b.first.c_str()) < 0;
  });
  return found;
}

}  // namespace qrcuda::ascend
