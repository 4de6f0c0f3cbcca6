#pragma once

#include <span>

#include "core/support/function_ref.hpp"
#include "core/system/unit.hpp"
#include "readers/ascend/compile/instance.hpp"

namespace qrcuda::ascend {

// The units that a model's values are shown in and may be typed in. Its functions throw InputError.
class DisplayUnits {
 public:
  // Gives the name of the value at hand, which is seldom needed.
  using NameOf = FunctionRef<std::string()>;

  explicit DisplayUnits(Units& table) : table_(table) {}

  // Of any dimension.
  Unit parse(std::string_view text) { return unit_of(number_of(text)); }
  // Shows all values of each one's dimension in it. Returns why any are left out.
  std::vector<std::string> prefer(std::span<const std::string> texts);

  // The preferred units; or else those that it was last assigned in, which at first are its type's.
  Unit shown(Ref ref, NameOf name) const;
  // They must suit the value.
  Unit typed(Ref ref, std::string_view text, NameOf name);
  // As an assignment in these units would.
  void assign(Ref ref, std::string_view text, NameOf name);
  // What that has set, without regard to preferences.
  const std::string& assigned(Ref ref) const;

 private:
  UnitNumber number_of(std::string_view text);
  Unit unit_of(UnitNumber number) const;
  const std::string& spelling(Dimension dimension) const;

  Units& table_;
  std::map<Dimension, UnitNumber> preferred_;
  mutable std::map<Dimension, std::string> spellings_;
};

// By the units of the built-in library.
Unit parse_builtin_unit(std::string_view text);

}  // namespace qrcuda::ascend
