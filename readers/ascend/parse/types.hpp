#pragma once

#include <deque>
#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <unordered_map>

#include "readers/ascend/parse/limits.hpp"
#include "readers/ascend/parse/syntax.hpp"

namespace qrcuda::ascend {

using Methods = std::unordered_map<Symbol, Statements>;

struct Type {
  enum class Kind { Model, Atom, Constant, Relation };

  Kind kind = Kind::Model;
  Symbol name = nullptr;
  Position position;
  const Type* parent = nullptr;
  int generation = 0;  // How many ancestors it has.
  bool is_universal = false;
  std::optional<Error> fault;  // A broken type matters only to what uses it.

  // A refinement keeps its parent's slots. Slot 0 of an atom, constant or relation is its value,
  // and the others are its attributes; a model's slots are its parts.
  std::vector<Symbol> slot_names;
  std::unordered_map<Symbol, int> slots;
  std::set<int> borrowed_slots;
  std::vector<Value::Kind> slot_kinds;
  std::vector<Value> defaults;
  Value::Kind member_kind = Value::Kind::Undefined;  // Of a set.
  struct SolverSlots {
    int lower, upper, nominal, fixed;
  };
  std::optional<SolverSlots> solver_slots;  // Of solver_var and its refinements.

  Statements parameters;  // With one name each.
  Statements conditions;  // The WHERE list.
  Statements body;        // Its own; its ancestors' come first.
  Methods methods;

  int slot_of(Symbol id) const;
  int slot_of(const NamePart& part) const {
    if (part.seen_type != this) {
      part.seen_type = this;
      part.seen_slot = slot_of(part.id);
    }
    return part.seen_slot;
  }
  // Whether a slot holds what was made elsewhere: it is an alias, or a WILL_BE.
  bool borrows(size_t slot) const { return borrowed_slots.contains(static_cast<int>(slot)); }
  bool has_parameter(Symbol id) const;
  bool refines(const Type& ancestor) const;  // Or is it.
  // Its own or inherited.
  const Statements* method(Symbol id) const;
};

// The more refined of two types; null if they are not on one chain.
const Type* more_refined(const Type& a, const Type& b);

using FileContents = std::map<std::filesystem::path, std::shared_ptr<const std::string>>;

// The types of a model file and of all that it requires.
class Library {
 public:
  // Files that are among the `known` are not read again.
  explicit Library(const Allowance& allowance, FileContents known = {});
  Library(const Library&) = delete;
  Library& operator=(const Library&) = delete;

  // A later type of the same name hides an earlier one.
  Type& add(Type type);
  Type* find(Symbol name) const;
  // Throws Error for a type that is unknown or broken.
  const Type& require(Symbol name, Position use) const;
  const std::deque<Type>& types() const { return types_; }

  // Looks in the type, its ancestors and the global methods.
  const Statements* method(const Type& type, Symbol id) const;
  // Throws Error if there is none.
  const Statements& require_method(const Type& type, Symbol id, Position use) const;
  std::vector<std::string> method_names(const Type& type) const;

  // Notes it among the files. Throws InputError.
  const std::string& read(const std::filesystem::path& file);
  const SourceFile& add_source(std::string name, std::string text);
  void ignore(const Statement& statement);
  void warn(Position position, std::string_view message);
  void warn(const SourcePosition& position, std::string_view message);

  Pool pool;
  Budget budget;
  Methods global_methods;
  std::vector<std::string> warnings;
  std::vector<std::filesystem::path> files;  // Those read, the user's own first.
  FileContents contents;
  std::optional<Error> stray_fault;       // The first in the user's own file that is in no type.
  bool has_links_to_derivatives = false;  // Such a statement has been met, and ignored.

 private:
  std::deque<SourceFile> sources_;
  std::deque<Type> types_;
  std::unordered_map<Symbol, Type*> by_name_;
};

}  // namespace qrcuda::ascend
