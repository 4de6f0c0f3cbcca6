#pragma once

#include <nanobind/nanobind.h>

#include "hosts/session/flat_model.hpp"

namespace qrcuda::python {

// The system that was assembled from a Pyomo model.
class PyomoModel : public FlatModel, private Names {
 public:
  // The lists hold the components, by variable and by equation.
  PyomoModel(System system, State state, nanobind::list variables, nanobind::list equations)
      : FlatModel(std::move(system), std::move(state), {}),
        variables_(std::move(variables)),
        equations_(std::move(equations)) {}

  // Includes these equations alone. The objectives are rows that are not solved for. Returns the
  // variables that they use, in order.
  std::vector<Index> include(const std::vector<Index>& equations,
                             const std::vector<Index>& objectives);
  // By the variables in use.
  void set_variables(const std::vector<double>& values, const Flags& fixed,
                     const std::vector<double>& lower, const std::vector<double>& upper,
                     const std::vector<double>& nominal);

  void set_unsupported(std::string reason) { unsupported_ = std::move(reason); }

  std::vector<std::filesystem::path> files() const override { return {}; }
  const Names& names() const override { return *this; }
  std::string unsupported() const override { return unsupported_; }
  std::vector<std::string> warnings() const override { return {}; }
  Unit parse_unit(Index number, std::string_view /*units*/) override {
    throw InputError("give plain numbers, in the units that " + variable(number) + " has");
  }

 private:
  std::string variable(Index variable) const override;
  std::string equation(Index equation) const override;

  nanobind::list variables_, equations_;
  std::vector<Index> used_, in_objective_;
  std::string unsupported_;
};

}  // namespace qrcuda::python
