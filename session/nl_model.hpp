#pragma once

#include "readers/nl/names.hpp"
#include "readers/nl/reader.hpp"
#include "session/model.hpp"

namespace qrcuda {

class NlModel : public Model {
 public:
  explicit NlModel(const std::filesystem::path& file)
      : file_(file), model_(nl::read(file)), names_(file, model_.header) {}

  const nl::Header& header() const { return model_.header; }

  std::vector<std::filesystem::path> files() const override { return {file_}; }
  const System& system() const override { return model_.system; }
  const Names& names() const override { return names_; }
  State& state() override { return model_.state; }
  std::vector<Finding> run(std::string_view steps, StepHost& host) override;
  void assign(std::string_view name, std::string_view value) override;
  std::vector<NamedValue> values(std::string_view pattern) override;
  NamedValue value_of(Index variable) const override {
    return {.value = model_.state.value[variable], .variable = variable};
  }
  double unit_factor(Index variable, std::string_view units) override;
  void set(Index variable, Field field, double number) override;
  std::string unsupported() const override { return model_.unsupported; }
  bool has_objective() const override { return !model_.objective_variables.empty(); }
  std::vector<Index> objective_variables() const override { return model_.objective_variables; }
  std::vector<std::string> warnings() const override { return names_.warnings(); }

 private:
  std::vector<Index> find(std::string_view pattern) const;

  std::filesystem::path file_;
  nl::Model model_;
  nl::FileNames names_;
};

}  // namespace qrcuda
