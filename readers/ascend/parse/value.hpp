#pragma once

#include <bit>
#include <map>
#include <set>
#include <string>
#include <unordered_set>
#include <vector>

#include "readers/ascend/units/units.hpp"

namespace qrcuda::ascend {

enum class ValueKind : std::uint8_t { Undefined, Real, Integer, Boolean, Symbol, Set };

// Interned, so equal texts have equal addresses.
using Symbol = const std::string*;

struct Set;

struct Value {
  using Kind = ValueKind;

  Kind kind = Kind::Undefined;
  bool is_truncated = false;  // An integer that comes of a division with a remainder.
  UnitNumber unit = 0;        // That a real was written in, if any.
  Dimension dimension = dimensionless;
  std::int64_t bits = 0;

  static Value of_real(double real, Dimension of = dimensionless) {
    return {Kind::Real, false, 0, of, std::bit_cast<std::int64_t>(real)};
  }
  static Value in_units(double number, const Units& units, UnitNumber unit) {
    Value value = of_real(number * units[unit].factor, units[unit].dimension);
    value.unit = unit;
    return value;
  }
  static Value of_integer(std::int64_t integer) {
    return {Kind::Integer, false, 0, dimensionless, integer};
  }
  static Value of_boolean(bool truth) {
    return {Kind::Boolean, false, 0, dimensionless, truth ? 1 : 0};
  }
  static Value of_symbol(Symbol symbol) {
    return {Kind::Symbol, false, 0, 0, std::bit_cast<std::int64_t>(symbol)};
  }
  static Value of_set(const Set* set) {
    return {Kind::Set, false, 0, 0, std::bit_cast<std::int64_t>(set)};
  }

  bool is_defined() const { return kind != Kind::Undefined; }
  bool is_number() const { return kind == Kind::Real || kind == Kind::Integer; }
  bool is_subscript() const { return kind == Kind::Integer || kind == Kind::Symbol; }
  double number() const { return kind == Kind::Real ? std::bit_cast<double>(bits) : double(bits); }
  bool is_true() const { return kind == Kind::Boolean && bits != 0; }
  Symbol symbol() const { return std::bit_cast<Symbol>(bits); }
  const Set& set() const { return *std::bit_cast<const Set*>(bits); }

  bool is_same(Value other) const { return kind == other.kind && bits == other.bits; }
};

// A real without a value counts as 0.
inline double number_of(Value value) { return value.is_number() ? value.number() : 0; }

inline Value negated(Value number) {
  number.bits =
      number.kind == Value::Kind::Integer ? -number.bits : Value::of_real(-number.number()).bits;
  return number;
}

// Integers by size, symbols by their bytes.
inline bool comes_before(Value a, Value b) {
  return a.kind == Value::Kind::Symbol ? *a.symbol() < *b.symbol() : a.bits < b.bits;
}

// Interned, like a symbol. Its members are all integers or all symbols, sorted and distinct.
struct Set {
  std::vector<Value> members;

  bool contains(Value value) const;
};

// "a real", "an integer"...
std::string_view describe(Value::Kind kind);

// Owns what values point to.
class Pool {
 public:
  Symbol symbol(std::string_view text);
  // The members may come in any order, and repeat.
  Value set(std::vector<Value> members);
  // The set first..last, or Undefined until it has been given a value here.
  Value& range(std::int64_t first, std::int64_t last) { return ranges_[{first, last}]; }
  // As a model would write it, in the units that it was written in.
  std::string spell(Value value, int digits = 10) const;

  Units units;

 private:
  struct TextHash : std::hash<std::string_view> {
    using is_transparent = void;
  };
  struct SetOrder {
    bool operator()(const Set& a, const Set& b) const;
  };

  std::unordered_set<std::string, TextHash, std::equal_to<>> symbols_;
  std::set<Set, SetOrder> sets_;
  std::map<std::pair<std::int64_t, std::int64_t>, Value> ranges_;
};

}  // namespace qrcuda::ascend
