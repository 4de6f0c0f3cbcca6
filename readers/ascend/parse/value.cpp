#include "readers/ascend/parse/value.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <functional>

#include "core/system/unit.hpp"

namespace qrcuda::ascend {

bool Set::contains(Value value) const {
  return !members.empty() && members[0].kind == value.kind &&
         std::ranges::binary_search(members, value, comes_before);
}

std::string_view describe(Value::Kind kind) {
  constexpr std::array<std::string_view, 6> words{"no value",  "a real",   "an integer",
                                                  "a boolean", "a symbol", "a set"};
  return words[static_cast<size_t>(kind)];
}

Symbol Pool::symbol(std::string_view text) {
  const auto found = symbols_.find(text);
  return found != symbols_.end() ? &*found : &*symbols_.emplace(text).first;
}

Value Pool::set(std::vector<Value> members) {
  for (Value& member : members) member.is_truncated = false;
  if (!std::ranges::is_sorted(members, comes_before)) std::ranges::sort(members, comes_before);
  members.erase(std::unique(members.begin(), members.end(), std::mem_fn(&Value::is_same)),
                members.end());
  return Value::of_set(&*sets_.insert(Set{std::move(members)}).first);
}

std::string Pool::spell(Value value, int digits) const {
  switch (value.kind) {
    case Value::Kind::Integer: return std::to_string(value.bits);
    case Value::Kind::Boolean: return value.is_true() ? "TRUE" : "FALSE";
    case Value::Kind::Symbol: return '\'' + *value.symbol() + '\'';
    case Value::Kind::Real: {
      const Units::Unit& own = units[value.unit];
      const Unit unit =
          own.dimension == value.dimension
              ? Unit{own.text, own.factor, own.scale != nullptr ? own.scale->offset : 0}
              : Unit{units.spell(value.dimension)};
      return fmt::format("{:.{}g}{}", unit.from_si(value.number()), digits,
                         unit.text.empty() ? "" : " {" + unit.text + '}');
    }
    case Value::Kind::Set: {
      constexpr size_t most_shown = 8;
      const std::vector<Value>& members = value.set().members;
      std::string text;
      for (size_t k = 0; k < std::min(members.size(), most_shown); ++k)
        text += (k > 0 ? ", " : "") + spell(members[k]);
      return '[' + text + (members.size() > most_shown ? ", ...]" : "]");
    }
    default: return std::string(describe(value.kind));
  }
}

bool Pool::SetOrder::operator()(const Set& a, const Set& b) const {
  if (a.members.size() != b.members.size()) return a.members.size() < b.members.size();
  const auto key = [](Value value) { return std::pair(value.kind, value.bits); };
  return std::ranges::lexicographical_compare(a.members, b.members, {}, key, key);
}

}  // namespace qrcuda::ascend
