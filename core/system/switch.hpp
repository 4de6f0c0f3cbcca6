#pragma once

#include <cstdint>
#include <string>
#include <variant>

namespace qrcuda {

// A model's boolean, integer or symbol, which may choose among its equations.
struct Switch {
  std::string name;
  std::variant<bool, std::int64_t, std::string> value;

  bool operator==(const Switch&) const = default;
};

}  // namespace qrcuda
