#pragma once

#include <unordered_map>

#include "core/system/builder.hpp"
#include "core/system/names.hpp"
#include "core/system/state.hpp"

struct Instance;
struct rel_relation;
struct relation;
struct system_structure;
struct var_variable;

namespace qrcuda::adapter {

// One of ASCEND's systems as ours. Its relations are read once, and all else at every solve.
class Problem : public Names {
 public:
  // Throws InputError for a relation that cannot be translated.
  explicit Problem(system_structure* host);

  const System& system() const { return system_; }
  bool has_black_boxes() const { return has_black_boxes_; }
  // Null for a real that is no solver variable.
  var_variable* variable_at(Index variable) const { return variables_[variable].solver_variable; }

  // The model as methods and the user have left it.
  State state() const;
  // Gives ASCEND the values and their residuals.
  void store(const State& state, double tolerance) const;
  void store_values(const Flags& fixed, const double* values) const;

  std::string variable(Index variable) const override;
  std::string equation(Index equation) const override;

 private:
  struct Variable {
    Instance* atom;
    var_variable* solver_variable;
  };

  void find_variables();
  void add_tokens(const relation* tokens, int side, Expression& residual) const;
  void add_black_box(rel_relation* row, SystemBuilder& builder);

  system_structure* host_;
  std::vector<rel_relation*> relations_;
  std::vector<Variable> variables_;
  std::unordered_map<const Instance*, Index> numbers_;
  bool has_black_boxes_ = false;
  System system_;
};

}  // namespace qrcuda::adapter
