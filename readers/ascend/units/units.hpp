#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "readers/ascend/parse/source.hpp"
#include "readers/ascend/units/offset_scales.hpp"

namespace qrcuda::ascend {

// Numbers in a Units table.
using Dimension = std::uint32_t;
using UnitNumber = std::uint16_t;

inline constexpr Dimension dimensionless = 0;
inline constexpr Dimension any_dimension = 1;

// The dimensions and units of one library. Values are kept in SI base units.
class Units {
 public:
  struct Unit {
    std::string text;
    double factor = 1;
    Dimension dimension = dimensionless;
    const OffsetScale* scale = nullptr;
  };

  Units();

  // `text` is what stands between braces, such as "kg/m^3". Throws Error.
  UnitNumber parse(std::string_view text, Position position);
  // The same, or an offset scale.
  UnitNumber parse_any(std::string_view text, Position position);
  // Null also if the library has a unit of its own by that name.
  const OffsetScale* offset_scale(std::string_view text) const;
  const Unit& operator[](UnitNumber number) const { return units_[number]; }
  // False if the name means something else already.
  bool define(const std::string& name, UnitNumber meaning);

  // `text` is as in a type's DIMENSION clause, such as "M/L^3". Throws Error.
  Dimension parse_dimension(std::string_view text, Position position);

  Dimension product(Dimension a, Dimension b, int sign = 1);
  // Empty if an exponent would be no simple fraction.
  std::optional<Dimension> power(Dimension base, double exponent);
  Dimension angle() const { return angle_; }
  static bool agree(Dimension a, Dimension b) {
    return a == b || a == any_dimension || b == any_dimension;
  }
  // In base units; empty for none.
  std::string spell(Dimension dimension) const;
  // For a message: the units that a number of this dimension last had, or else base units.
  std::string as_written(Dimension dimension) const;
  void note_written(UnitNumber unit);

 private:
  using Exponents = std::array<int, 10>;
  using Table = std::map<std::string, Unit, std::less<>>;
  class Reader;

  UnitNumber add(Unit unit, std::string_view text, Position position);
  Dimension intern(const Exponents& exponents);

  std::vector<Exponents> dimensions_;
  std::map<Exponents, Dimension> dimension_numbers_;
  Table named_, base_dimensions_;
  std::vector<Unit> units_;
  std::map<std::string, UnitNumber, std::less<>> unit_numbers_;
  std::vector<UnitNumber> written_;  // By dimension.
  Dimension angle_ = 0;
};

}  // namespace qrcuda::ascend
