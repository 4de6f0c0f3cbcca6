#include "readers/ascend/compile/given_constants.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/support/text.hpp"
#include "readers/ascend/compile/arithmetic.hpp"
#include "readers/ascend/compile/naming.hpp"
#include "readers/ascend/parse/expression_parser.hpp"

namespace qrcuda::ascend {
namespace {

[[noreturn]] void refuse(const Given& given, const std::string& reason) {
  throw InputError(fmt::format("cannot set {} to {}: {}", given.name, given.word, reason));
}

Name parse_name(Pool& pool, const SourceFile& text) {
  Expr expr = parse_formula(pool, text);
  if (expr.kind != Expr::Kind::Reference) throw Error(expr.position, "expected a name");
  return std::move(expr.name);
}

bool is_constant(Ref ref) {
  return ref.instance->kind == Instance::Kind::Constant && ref.slot == 0;
}

// Calls `action` for each constant under each name that leads through no alias and no argument.
void for_each_declared_constant(const Pool& pool, const Instance& parent, const std::string& name,
                                int depth,
                                FunctionRef<void(const std::string&, Instance*)> action) {
  for (size_t k = 0; k < parent.size && depth < most_levels; ++k) {
    Instance* child = parent.child(k);
    if (child == nullptr || (parent.kind == Instance::Kind::Model && parent.type->borrows(k)))
      continue;
    if (child->kind == Instance::Kind::Constant)
      action(name + step_to(pool, parent, k, name.empty()), child);
    if (child->has_children()) {
      for_each_declared_constant(pool, *child, name + step_to(pool, parent, k, name.empty()),
                                 depth + 1, action);
    }
  }
}

}  // namespace

GivenConstants::GivenConstants(Library& library, std::span<const Given> given)
    : evaluator_(library) {
  for (const Given& one : given) {
    Entry& entry = entries_.emplace_back(Entry{one, {"", one.name}});
    try {
      entry.name = parse_name(library.pool, entry.source);
      waiting_.push_back(&entry);
    } catch (const Error& error) {
      if (!one.is_optional) refuse(one, error.reason());
    }
  }
}

void GivenConstants::give(std::span<Instance* const> made) {
  std::erase_if(waiting_, [&](const Entry* entry) { return try_give(*entry, made); });
}

void GivenConstants::finish() {
  for (const Entry* entry : waiting_) {
    if (try_give(*entry, {}) || entry->given.is_optional) continue;
    try {
      evaluator_.fail_blocked();
    } catch (const Error& error) {
      refuse(entry->given, error.reason());
    }
  }
}

// Returns whether it is done with.
bool GivenConstants::try_give(const Entry& entry, std::span<Instance* const> made) {
  const Given& given = entry.given;
  std::vector<Ref> refs;
  try {
    if (!evaluator_.collect(entry.name, refs)) return false;
    if (refs.empty() || !std::ranges::all_of(refs, is_constant))
      throw Error(entry.name[0].position, "it is no parameter or constant");
  } catch (const Error& error) {
    if (!given.is_optional) refuse(given, error.reason());
    return true;
  }
  for (const Ref ref : refs) {
    Instance& constant = *ref.instance;
    const Value value = value_for(given, *constant.type);
    const bool is_new = !constant.is_given && std::ranges::count(made, &constant) > 0;
    if (!is_new && ref.value().is_defined() && !ref.value().is_same(value))
      refuse(given, "it is " + evaluator_.library.pool.spell(ref.value()) + " under another name");
    ref.value() = value;
    constant.is_given = has_given_ = true;
  }
  return true;
}

Value GivenConstants::value_for(const Given& given, const Type& type) {
  Pool& pool = evaluator_.library.pool;
  const Value::Kind kind = type.slot_kinds[0];
  const std::string_view word = trimmed(given.word);
  if (kind == Value::Kind::Symbol && !word.starts_with('\''))
    return Value::of_symbol(pool.symbol(word));
  const SourceFile text{"", given.expression};
  try {
    Value value = Evaluator(evaluator_.library).value(parse_formula(pool, text));
    // A sweep's values are all reals.
    if (kind == Value::Kind::Integer && value.kind == Value::Kind::Real &&
        Units::agree(value.dimension, dimensionless) && std::fabs(value.number()) < 0x1p53 &&
        value.number() == std::trunc(value.number())) {
      value = Value::of_integer(static_cast<std::int64_t>(value.number()));
    }
    return converted_constant(pool, value, type, type.defaults[0], {&text});
  } catch (const Error& error) {
    refuse(given, error.reason());
  }
}

std::vector<Instance*> constants_named(Library& library, Instance& root, std::string_view name) {
  const SourceFile text{"", std::string(name)};
  Evaluator evaluator(library);
  evaluator.model = &root;
  std::vector<Ref> refs;
  try {
    evaluator.collect(parse_name(library.pool, text), refs);
  } catch (const Error&) {
    return {};
  }
  if (!std::ranges::all_of(refs, is_constant)) return {};
  std::vector<Instance*> constants(refs.size());
  std::ranges::transform(refs, constants.begin(), &Ref::instance);
  return constants;
}

std::vector<Given> by_declared_names(Library& library, Instance& root,
                                     std::span<const Given> given) {
  std::vector<Given> renamed;
  for (const Given& one : given) {
    const std::vector<Instance*> constants = constants_named(library, root, one.name);
    if (constants.empty()) {
      renamed.push_back(one);
      continue;
    }
    for_each_declared_constant(library.pool, root, "", 0,
                               [&](const std::string& name, Instance* constant) {
                                 if (std::ranges::count(constants, constant) > 0)
                                   renamed.push_back({name, one.expression, one.word, true});
                               });
    renamed.push_back(one);
  }
  return renamed;
}

}  // namespace qrcuda::ascend
