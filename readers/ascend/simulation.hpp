#pragma once

#include <filesystem>
#include <map>
#include <memory>

#include "core/system/names.hpp"
#include "core/system/state.hpp"
#include "readers/ascend/compile/given_constants.hpp"
#include "readers/ascend/compile/naming.hpp"
#include "readers/ascend/equations/equations.hpp"
#include "readers/ascend/run/assignables.hpp"
#include "readers/ascend/run/interpreter.hpp"
#include "readers/ascend/run/logic.hpp"
#include "readers/ascend/run/whens.hpp"
#include "readers/ascend/units/display_units.hpp"

namespace qrcuda::ascend {

// A value as the user may want it shown.
struct Reading {
  std::string name;
  double value;  // In SI base units.
  Unit unit;
  Index variable = -1;
};

// What a model gets from outside its files.
struct Surroundings {
  std::vector<Given> structure;
  std::vector<std::string> outputs;  // Expressions that are to be variables. Names are passed over.
  FunctionLookup functions;
  FileContents contents;  // Of files that have been read before.
};

// One model of a file, compiled and ready for its methods. Its functions throw InputError.
class Simulation : public Names {
 public:
  // Without a `model_name`: the model named like the file, or else its last without parameters.
  Simulation(const std::filesystem::path& file, const std::string& model_name,
             const Allowance& allowance = Allowance::from_environment(),
             const Surroundings& surroundings = {});

  std::string model_name() const { return *root_.type->name; }
  std::vector<std::string> method_names() const { return library_.method_names(*root_.type); }
  // Those without parameters.
  std::vector<std::string> models_in_file() const;
  const std::vector<std::filesystem::path>& files() const { return library_.files; }
  const FileContents& contents() const { return library_.contents; }
  // The names and values of the constants, other than sets.
  std::vector<std::pair<std::string, std::string>> constants() const;
  bool is_constant(std::string_view name) {
    return !constants_named(library_, root_, name).empty();
  }
  Ref ref_of_constant(std::string_view name) {
    return {constants_named(library_, root_, name).at(0)};
  }

  const System& system() const { return equations_.system; }
  // The model as methods have left it.
  State state() const;
  bool is_fixed(Index variable) const;
  void set_values(std::span<const double> values);
  // Those that are included and active.
  std::vector<const Equations::Objective*> objectives() const;
  const std::vector<Index>& inconsistent_equations() const { return equations_.inconsistent; }

  // By DER, INDEPENDENT or LINK, or by the attribute ode_type.
  bool has_derivatives();

  Logic& logic() { return logic_; }
  // Those that are included and active, and are no mere conditions.
  std::vector<const Logic::Relation*> logical_relations() const;
  std::string name_of(const Logic::Relation& relation) const {
    return naming().of(*relation.label);
  }

  bool has_method(std::string_view name);
  // Runs statements, among which a bare name is a method; `source` names them in messages.
  // Returns what failed, if a method or an assertion did. Faults in the text itself are thrown.
  std::optional<std::string> run(const std::string& source, std::string_view steps,
                                 MethodHost* host);
  // A name, a pattern or an expression. Empty if a pattern with `*` matches nothing.
  std::vector<Reading> read(std::string_view pattern);
  DisplayUnits& display_units() { return display_units_; }
  Ref ref_of(Index variable) const { return {equations_.variables[variable]}; }
  bool is_solver_variable(Index v) const {
    return ref_of(v).instance->type->solver_slots.has_value();
  }
  // An attribute, or with null the value.
  void set(Index variable, int Type::SolverSlots::*attribute, double number);
  // Whether or not a WHEN has made it active.
  bool is_included(Index equation) const {
    return is_included(*equations_.sources[equation].relation);
  }
  void include(Index equation, bool is_wanted);
  Assignables& assignables();
  const Naming& naming() const;

  Unit unit(Index variable) const override;
  std::string variable(Index variable) const override;
  std::string equation(Index equation) const override;
  std::optional<SourcePosition> position(Index equation) const override;
  std::string dimension_fault(Index equation) const override;
  const std::vector<std::string>& warnings() const { return library_.warnings; }

 private:
  std::shared_ptr<const Statements> parsed(const std::string& source, std::string_view steps);
  std::vector<Reading> read_name(std::string_view text, const Name& name);
  Reading read_formula(std::string_view text, const Expr& formula);
  void include_rows(const Instance& relation, State& state) const;
  bool is_included(const Instance& relation) const;
  bool is_satisfied(const Instance& relation, double tolerance) const;
  Reading reading_of(std::string name, Ref ref) const;

  Library library_;
  FunctionLookup functions_;
  Instances instances_;
  Instance& root_;
  Equations equations_;
  Whens whens_;
  Logic logic_;
  Interpreter interpreter_;
  NamePart included_;
  // By source.
  std::map<std::string, std::pair<std::string, std::shared_ptr<const Statements>>> last_steps_;
  DisplayUnits display_units_{library_.pool.units};
  std::optional<Assignables> assignables_;
  mutable std::unique_ptr<Naming> naming_;
};

}  // namespace qrcuda::ascend
