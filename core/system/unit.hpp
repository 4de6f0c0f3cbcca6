#pragma once

#include <string>

namespace qrcuda {

// What a number is shown or typed in. Inside qrcuda, every number is in SI base units.
struct Unit {
  std::string text;       // Empty for a plain number.
  double factor = 1;      // The SI value of a step of one.
  double offset = 0;      // In these units, how far their zero lies above the absolute zero.
  std::string dimension;  // The SI base units, such as "kg/m/s^2".

  double to_si(double number) const;
  // Without the digits that only the conversion's rounding has made.
  double from_si(double value) const;
  // "77 degC"
  std::string spell(double value, int digits) const;
  // "T [degC]"
  std::string label(const std::string& name) const;
};

}  // namespace qrcuda
