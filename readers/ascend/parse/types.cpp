#include "readers/ascend/parse/types.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/support/file.hpp"
#include "core/support/text.hpp"

namespace qrcuda::ascend {

constexpr size_t most_warnings = 20;

int Type::slot_of(Symbol id) const {
  const auto found = slots.find(id);
  return found == slots.end() ? -1 : found->second;
}

bool Type::has_parameter(Symbol id) const {
  return std::ranges::any_of(parameters,
                             [&](const Statement& one) { return one.names[0][0].id == id; });
}

bool Type::refines(const Type& ancestor) const {
  const Type* type = this;
  while (type != nullptr && type != &ancestor) type = type->parent;
  return type != nullptr;
}

const Statements* Type::method(Symbol id) const {
  for (const Type* type = this; type != nullptr; type = type->parent) {
    if (const auto found = type->methods.find(id); found != type->methods.end()) {
      return &found->second;
    }
  }
  return nullptr;
}

const Type* more_refined(const Type& a, const Type& b) {
  return a.refines(b) ? &a : b.refines(a) ? &b : nullptr;
}

Library::Library(const Allowance& allowance, FileContents known)
    : budget(allowance), contents(std::move(known)) {
  using enum ValueKind;
  const auto add_basic = [&](Type::Kind kind, const std::string& name, Value::Kind holds) {
    return &add({.kind = kind,
                 .name = pool.symbol(name),
                 .slot_names = {nullptr},
                 .slot_kinds = {holds},
                 .defaults = {{.dimension = holds == Real ? any_dimension : dimensionless}}});
  };
  for (const auto& [name, holds] : {std::pair<std::string, Value::Kind>{"real", Real},
                                    {"integer", Integer},
                                    {"boolean", Boolean},
                                    {"symbol", Symbol}}) {
    add_basic(Type::Kind::Atom, name, holds);
    add_basic(Type::Kind::Constant, name + "_constant", holds);
  }
  add_basic(Type::Kind::Constant, "set OF integer_constant", Set)->member_kind = Integer;
  add_basic(Type::Kind::Constant, "set OF symbol_constant", Set)->member_kind = Symbol;
}

Type& Library::add(Type type) {
  types_.push_back(std::move(type));
  by_name_[types_.back().name] = &types_.back();
  return types_.back();
}

Type* Library::find(Symbol name) const {
  const auto found = by_name_.find(name);
  return found == by_name_.end() ? nullptr : found->second;
}

const Type& Library::require(Symbol name, Position use) const {
  const Type* type = find(name);
  if (type == nullptr) {
    std::vector<std::string> known;
    for (const Type& other : types_) known.push_back(*other.name);
    const std::string reason = "there is no type " + *name, hint = suggestion(*name, known);
    if (hint.empty() && std::ranges::count(known, "temperature") == 0)
      throw for_lack_of_library(use, reason);
    throw caused_by(
        reason, Error(use, reason + (hint.empty() ? "; a type has to be defined before it is used"
                                                  : hint)));
  }
  if (!type->fault) return *type;
  // The root cause, and the way to it.
  Error fault = type->fault->reworded(fmt::format("{} (in {}, needed at {})", type->fault->reason(),
                                                  *name, to_string(use.resolved())));
  fault.is_final = false;
  throw fault;
}

const Statements* Library::method(const Type& type, Symbol id) const {
  if (const Statements* own = type.method(id)) return own;
  const auto found = global_methods.find(id);
  return found == global_methods.end() ? nullptr : &found->second;
}

const Statements& Library::require_method(const Type& type, Symbol id, Position use) const {
  if (const Statements* body = method(type, id)) return *body;
  throw Error(use, fmt::format("{} has no method {}{}", *type.name, *id,
                               suggestion(*id, method_names(type))));
}

std::vector<std::string> Library::method_names(const Type& type) const {
  std::vector<std::string> names;
  for (const auto& entry : global_methods) names.push_back(*entry.first);
  for (const Type* owner = &type; owner != nullptr; owner = owner->parent) {
    for (const auto& entry : owner->methods) names.push_back(*entry.first);
  }
  std::ranges::sort(names);
  return names;
}

const std::string& Library::read(const std::filesystem::path& file) {
  if (!contents.contains(file))
    contents.emplace(file, std::make_shared<std::string>(read_file(file)));
  if (std::ranges::count(files, file) == 0) files.push_back(file);
  return *contents[file];
}

const SourceFile& Library::add_source(std::string name, std::string text) {
  text.erase(0, text.size() - without_byte_order_mark(text).size());
  if (text.find('\n') == std::string::npos) std::ranges::replace(text, '\r', '\n');
  return sources_.emplace_back(SourceFile{std::move(name), std::move(text)});
}

void Library::ignore(const Statement& statement) {
  warn(statement.position, *statement.word);
  has_links_to_derivatives = has_links_to_derivatives || statement.is_of_derivatives;
}

void Library::warn(Position position, std::string_view message) {
  if (warnings.size() <= most_warnings) warn(position.resolved(), message);
}

void Library::warn(const SourcePosition& position, std::string_view message) {
  if (warnings.size() > most_warnings) return;
  const std::string warning = warnings.size() == most_warnings
                                  ? "Further warnings are left out."
                                  : fmt::format("{}: {}", to_string(position), message);
  if (std::ranges::count(warnings, warning) == 0) warnings.push_back(warning);
}

}  // namespace qrcuda::ascend
