// The part of Declarations that carries out TABLE and VALUES.
#include <fmt/core.h>

#include <algorithm>

#include "core/support/text.hpp"
#include "readers/ascend/compile/declarations.hpp"

namespace qrcuda::ascend {
namespace {

std::span<const NamePart> subscripts_of(const Name& target) {
  size_t count = 0;
  while (target[target.size() - 1 - count].id == nullptr) ++count;
  return std::span(target).last(count);
}

size_t place_in(const Pool& pool, const Set& set, const TableData::Label& label,
                bool is_positional) {
  const std::vector<Value>& members = set.members;
  if (is_positional && label.value.bits < std::ssize(members)) return label.value.bits;
  if (is_positional) {
    throw Error(label.position,
                fmt::format("this is beyond the {} of its set", counted(members.size(), "member")));
  }
  if (!set.contains(label.value)) {
    throw Error(label.position, fmt::format("{} is not in the set {}", pool.spell(label.value),
                                            pool.spell(Value::of_set(&set))));
  }
  return std::ranges::lower_bound(members, label.value, comes_before) - members.begin();
}

std::string spell_element(const Pool& pool, std::span<const Value> sets, size_t place) {
  std::string text;
  for (size_t k = sets.size(); k-- > 0;) {
    const std::vector<Value>& members = sets[k].set().members;
    text.insert(0, '[' + pool.spell(members[place % members.size()]) + ']');
    place /= members.size();
  }
  return text;
}

}  // namespace

// A set that has no value yet takes the table's labels.
bool Declarations::table_sets(const Statement& statement) {
  const std::span<const NamePart> parts = subscripts_of(statement.names[0]);
  for (size_t k = 0; k < parts.size(); ++k) {
    const Expr& set = parts[k].subscripts[0];
    if (set.kind != Expr::Kind::Reference || evaluator_.try_set(set).is_defined()) continue;
    std::vector<Ref> refs;
    if (!evaluator_.collect(set.name, refs) || refs.size() != 1) return false;
    std::vector<Value> labels;
    for (const TableData::Cell& cell : statement.table->cells) {
      labels.push_back(cell.labels[k].value);
      if (labels.back().kind != labels.front().kind)
        throw Error(cell.labels[k].position, "a set holds integers or symbols, not both");
    }
    merger_.set_constant(*refs[0].instance, evaluator_.library.pool.set(labels), set.position);
  }
  return true;
}

bool Declarations::table(const Statement& statement) {
  const Pool& pool = evaluator_.library.pool;
  const Name& target = statement.names[0];
  std::vector<Ref> elements;  // With the last subscript changing fastest.
  if (!evaluator_.collect(target, elements)) return false;
  const Value usual =
      statement.expressions.empty() ? Value{} : evaluator_.try_value(statement.expressions[0]);
  if (!statement.expressions.empty() && !usual.is_defined()) return false;
  std::vector<Value> sets;
  double count = 1;
  for (const NamePart& part : subscripts_of(target)) {
    sets.push_back(evaluator_.try_set(part.subscripts[0]));
    if (!sets.back().is_defined()) return false;
    count *= double(sets.back().set().members.size());
  }
  if (count != double(elements.size())) throw Error(target[0].position, "a table fills one array");
  std::vector<const TableData::Cell*> cells(elements.size());
  for (const TableData::Cell& cell : statement.table->cells) {
    size_t place = 0;
    for (size_t k = 0; k < sets.size(); ++k) {
      place = place * sets[k].set().members.size() +
              place_in(pool, sets[k].set(), cell.labels[k], statement.table->is_positional);
    }
    if (std::exchange(cells[place], &cell) != nullptr)
      throw Error(cell.position, "this is a second value for " + spell_element(pool, sets, place));
  }
  for (size_t k = 0; k < cells.size(); ++k) {
    if (cells[k] == nullptr && !usual.is_defined()) {
      throw Error(statement.position, fmt::format("this gives no value for {}, and has no DEFAULT",
                                                  spell_element(pool, sets, k)));
    }
    cells[k] == nullptr
        ? assign_constant(elements[k], usual, target, statement.expressions[0].position)
        : assign_constant(elements[k], cells[k]->value, target, cells[k]->position);
  }
  return true;
}

}  // namespace qrcuda::ascend
