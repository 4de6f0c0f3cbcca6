#pragma once

#include <map>

#include "hosts/session/model.hpp"

namespace qrcuda {

// A model that is only its equations and numbers, with no methods and no units.
class FlatModel : public Model {
 public:
  const System& system() const override { return system_; }
  State& state() override { return state_; }
  std::vector<Finding> run(std::string_view steps, StepHost& host) override;
  void assign(std::string_view name, std::string_view value) override;
  std::vector<NamedValue> values(std::string_view pattern) override;
  Unit parse_unit(Index variable, std::string_view units) override;
  void set(Index variable, Field field, double number) override;
  bool is_included(Index equation) const override { return state_.included[equation] != 0; }
  void set_included(Index e, bool is_wanted) override { state_.included[e] = is_wanted ? 1 : 0; }
  std::vector<std::string> set_switches(std::span<const Switch> switches) override;
  Image image() override;
  void restore(const Image& image) override;
  bool has_objective() const override { return !objective_variables_.empty(); }
  std::vector<Index> objective_variables() const override { return objective_variables_; }

 protected:
  FlatModel(System system, State state, std::vector<Index> objective_variables)
      : system_(std::move(system)),
        state_(std::move(state)),
        objective_variables_(std::move(objective_variables)) {}

  void set_objective(std::vector<Index> variables) { objective_variables_ = std::move(variables); }

 private:
  std::vector<Index> find(std::string_view pattern);

  System system_;
  State state_;
  std::vector<Index> objective_variables_;
  std::multimap<std::string, Index, std::less<>> by_name_;  // Empty until a name is looked up.
};

}  // namespace qrcuda
