#pragma once

#include <optional>
#include <string>

#include "core/support/error.hpp"
#include "core/system/operator.hpp"
#include "core/system/unit.hpp"

namespace qrcuda {

// What the user calls the variables and equations. Asked only for what is shown, so a reader may
// put off the work of naming.
class Names {
 public:
  virtual ~Names() = default;
  virtual std::string variable(Index variable) const = 0;
  virtual std::string equation(Index equation) const = 0;
  // What a variable's numbers are shown in.
  virtual Unit unit(Index /*variable*/) const { return {}; }
  virtual std::optional<SourcePosition> position(Index /*equation*/) const { return std::nullopt; }
  // Why the dimensions of an equation's terms disagree; empty if they do not.
  virtual std::string dimension_fault(Index /*equation*/) const { return ""; }
};

}  // namespace qrcuda
