#pragma once

#include <algorithm>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/system/names.hpp"
#include "core/system/state.hpp"
#include "core/system/switch.hpp"
#include "core/system/system.hpp"
#include "hosts/session/regions.hpp"
#include "solver/report.hpp"

namespace qrcuda {

struct NamedValue {
  std::string name;
  double value = 0;     // In SI base units.
  Unit unit;            // To show it in.
  Index variable = -1;  // Its number in the system, if it is one of its variables.
};

struct Objective {
  Index variable;  // Perhaps an intermediate.
  bool is_maximized;
  std::string name;
};

// A parameter or constant, such as a number of trays, on which the equations themselves depend.
struct Structural {
  std::string name, value;

  bool operator==(const Structural&) const = default;
};

// How a model is to differ from what its file says.
struct Variation {
  std::vector<Structural> structure;
  // Each of these expressions becomes a variable, named by its text, with an equation of its own.
  std::vector<std::string> outputs;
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
  bool has_method(std::string_view name) const { return std::ranges::count(methods(), name) > 0; }
  virtual std::vector<std::string> models_in_file() const { return {}; }
  // All that it was read from.
  virtual std::vector<std::filesystem::path> files() const = 0;

  // Those that can be given from outside, with their present values.
  virtual std::vector<Structural> structure() const { return {}; }
  // How it differs from its file.
  virtual Variation variation() { return {}; }
  virtual bool is_structural(std::string_view /*name*/) { return false; }
  // A new model, with this on top of the present variation, whose methods have yet to run. The
  // files are not read again. Null if this kind of model has no structure to vary.
  virtual std::unique_ptr<Model> varied(const Variation& /*variation*/) const { return nullptr; }

  virtual const System& system() const = 0;
  virtual const Names& names() const = 0;
  // The solver's view of the model as it is now; commit() takes the solver's values back.
  virtual State& state() = 0;
  virtual void commit() {}
  // Null unless it has logical relations.
  virtual Regions* regions() { return nullptr; }

  // Returns what failed, other than a solve.
  virtual std::vector<Finding> run(std::string_view steps, StepHost& host) = 0;
  virtual void assign(std::string_view name, std::string_view value) = 0;
  // `*` in the pattern stands for any text. No match is an error, but for "*" alone. An ASCEND
  // model also takes an expression, whose `variable` is -1 unless it is one of the outputs.
  virtual std::vector<NamedValue> values(std::string_view pattern) = 0;

  // The units must suit the variable.
  virtual Unit parse_unit(Index variable, std::string_view units) = 0;
  virtual Unit parse_constant_unit(std::string_view /*name*/, std::string_view /*units*/) {
    return {};
  }
  // Whether a value in these SI base units would suit it.
  virtual bool accepts_dimension(Index /*variable*/, const std::string& /*units*/) { return true; }
  // Those that it was last assigned in. They are shown unless others are preferred.
  virtual std::string assigned_units(Index /*variable*/) { return ""; }
  virtual void assign_units(Index /*variable*/, std::string_view /*units*/) {}
  // Each is to show all values of its dimension.
  virtual void prefer_units(std::span<const std::string> /*units*/) {}

  // NaN if it has none.
  virtual double value(Index variable) { return state().value[variable]; }
  virtual bool is_fixed(Index variable) { return state().fixed[variable] != 0; }
  enum class Field { Value, Lower, Upper, Fixed, Nominal };
  virtual void set(Index variable, Field field, double number) = 0;
  // If not, it has only a value, and is always fixed.
  virtual bool is_solver_variable(Index /*variable*/) const { return true; }
  // An included equation may still be inactive, which the state does not tell apart.
  virtual bool is_included(Index equation) const = 0;
  virtual void set_included(Index equation, bool is_wanted) = 0;
  virtual std::vector<Switch> switches() { return {}; }
  // Returns the names of those that do not fit.
  virtual std::vector<std::string> set_switches(std::span<const Switch> switches) = 0;

  // All that can change, for this open model alone. Its length is always the same.
  using Image = std::vector<std::uint64_t>;
  virtual Image image() = 0;
  virtual void restore(const Image& image) = 0;

  // Why qrcuda does not solve this kind of model; empty if it does.
  virtual std::string unsupported() const = 0;
  virtual bool has_derivatives() { return false; }
  virtual bool has_objective() const = 0;
  // The one that is included and active. Several are an error.
  virtual std::optional<Objective> objective() { return std::nullopt; }
  // With repeats, and perhaps intermediates.
  virtual std::vector<Index> objective_variables() const { return {}; }
  // Those whose terms differ in dimension, included or not.
  virtual std::vector<Index> inconsistent_equations() const { return {}; }
  virtual std::vector<std::string> warnings() const = 0;
};

// "350{K}", "350 K" or "350K".
struct Quantity {
  explicit Quantity(std::string_view text);

  std::string_view number, units;
};

// Of a variable, or else of the constant of that name.
Unit parse_unit(Model& model, const NamedValue& of, std::string_view units);
// In SI base units. A bare number is in `bare`.
double read_quantity(Model& model, const NamedValue& of, std::string_view text,
                     const Unit& bare = {});
// Whether this is one number that is no real variable, but could be made an output. Faults in it
// are left for later.
bool is_expression(Model& model, std::string_view text);

}  // namespace qrcuda
