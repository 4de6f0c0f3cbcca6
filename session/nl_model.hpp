#pragma once

#include "readers/nl/names.hpp"
#include "readers/nl/reader.hpp"
#include "session/model.hpp"

namespace qrcuda {

class NlModel : public Model {
 public:
  explicit NlModel(const std::filesystem::path& file)
      : model_(nl::read(file)), names_(file, model_.header) {}

  const nl::Header& header() const { return model_.header; }

  const System& system() const override { return model_.system; }
  const Names& names() const override { return names_; }
  State& state() override { return model_.state; }
  std::vector<Finding> run(std::string_view steps, StepHost& host) override;
  void assign(std::string_view name, std::string_view value) override;
  std::vector<NamedValue> values(std::string_view pattern) override;
  std::string unsupported() const override { return model_.unsupported; }
  bool has_objective() const override { return model_.has_objective; }
  std::vector<std::string> warnings() const override { return names_.warnings(); }

 private:
  std::vector<Index> find(std::string_view pattern) const;

  nl::Model model_;
  nl::FileNames names_;
};

}  // namespace qrcuda
