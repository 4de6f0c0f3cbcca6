#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "solver/report.hpp"
#include "system/names.hpp"
#include "system/state.hpp"
#include "system/system.hpp"

namespace qrcuda {

struct NamedValue {
  std::string name;
  double value = 0;   // In SI base units.
  std::string units;  // Those to show it in; empty for none.
  double factor = 1;  // The value of one such unit.
};

// What a model's steps may ask of the session.
class StepHost {
 public:
  virtual ~StepHost() = default;
  // Whether it converged; the steps end if not.
  virtual bool solve() = 0;
  virtual void set_option(std::string_view key, std::string_view value) = 0;
};

// A model from any reader. Mistakes in what the user asks for are InputErrors.
class Model {
 public:
  virtual ~Model() = default;

  virtual const System& system() const = 0;
  virtual const Names& names() const = 0;
  // The solver's view of the model as it is now; commit() takes the solver's values back.
  virtual State& state() = 0;
  virtual void commit() {}

  // Empty steps are the format's usual ones. Returns what failed, other than a solve.
  virtual std::vector<Finding> run(std::string_view steps, StepHost& host) = 0;
  virtual void assign(std::string_view name, std::string_view value) = 0;
  // `*` in the pattern stands for any text. No match is an error, but for "*" alone.
  virtual std::vector<NamedValue> values(std::string_view pattern) = 0;

  // Why qrcuda does not solve this kind of model; empty if it does.
  virtual std::string unsupported() const = 0;
  virtual bool has_objective() const = 0;
  virtual std::vector<std::string> warnings() const = 0;
};

}  // namespace qrcuda
