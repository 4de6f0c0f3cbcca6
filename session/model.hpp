#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "session/regions.hpp"
#include "solver/report.hpp"
#include "system/names.hpp"
#include "system/state.hpp"
#include "system/system.hpp"

namespace qrcuda {

struct NamedValue {
  std::string name;
  double value = 0;     // In SI base units.
  std::string units;    // Those to show it in; empty for none.
  double factor = 1;    // The value of one such unit.
  Index variable = -1;  // Its number in the system, if it is one of its variables.
};

// A model with more shows its values only on request.
inline constexpr Index most_values_unasked = 50;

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

  // An .nl file's model has no name, no methods and no rivals in its file.
  virtual std::string name() const { return ""; }
  virtual std::vector<std::string> methods() const { return {}; }
  virtual std::vector<std::string> models_in_file() const { return {}; }
  // All that it was read from.
  virtual std::vector<std::filesystem::path> files() const = 0;

  virtual const System& system() const = 0;
  virtual const Names& names() const = 0;
  // The solver's view of the model as it is now; commit() takes the solver's values back.
  virtual State& state() = 0;
  virtual void commit() {}
  // Null unless it has logical relations.
  virtual Regions* regions() { return nullptr; }

  // Empty steps are the format's usual ones. Returns what failed, other than a solve.
  virtual std::vector<Finding> run(std::string_view steps, StepHost& host) = 0;
  virtual void assign(std::string_view name, std::string_view value) = 0;
  // `*` in the pattern stands for any text. No match is an error, but for "*" alone.
  virtual std::vector<NamedValue> values(std::string_view pattern) = 0;

  // Without its name.
  virtual NamedValue value_of(Index variable) const = 0;
  // The SI value of one of these units, which must suit the variable.
  virtual double unit_factor(Index variable, std::string_view units) = 0;

  enum class Field { Value, Lower, Upper, Fixed };
  virtual void set(Index variable, Field field, double number) = 0;

  // Why qrcuda does not solve this kind of model; empty if it does.
  virtual std::string unsupported() const = 0;
  virtual bool has_objective() const = 0;
  // With repeats, and perhaps intermediates.
  virtual std::vector<Index> objective_variables() const { return {}; }
  virtual std::vector<std::string> warnings() const = 0;
};

// "350{K}" or "350 K" in SI base units. A bare number is multiplied by `bare_factor`.
double read_quantity(Model& model, Index variable, std::string_view text, double bare_factor = 1);

}  // namespace qrcuda
