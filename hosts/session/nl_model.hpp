#pragma once

#include "hosts/session/flat_model.hpp"
#include "readers/nl/names.hpp"
#include "readers/nl/reader.hpp"

namespace qrcuda {

class NlModel : public FlatModel {
 public:
  explicit NlModel(const std::filesystem::path& file, const nl::FunctionFinder& functions = {})
      : NlModel(file, nl::read(file, functions)) {}

  const nl::Header& header() const { return header_; }

  std::vector<std::filesystem::path> files() const override { return {file_}; }
  const Names& names() const override { return names_; }
  std::string unsupported() const override { return unsupported_; }
  std::optional<Objective> objective() override { return objective_; }
  std::vector<std::string> warnings() const override { return names_.warnings(); }

 private:
  NlModel(const std::filesystem::path& file, nl::Model model)
      : FlatModel(std::move(model.system), std::move(model.state),
                  std::move(model.objective_variables)),
        file_(file),
        header_(model.header),
        unsupported_(std::move(model.unsupported)),
        names_(file, header_) {
    if (model.objective >= 0) objective_ = {model.objective, model.is_maximized, "objective"};
  }

  std::filesystem::path file_;
  nl::Header header_;
  std::string unsupported_;
  nl::FileNames names_;
  std::optional<Objective> objective_;
};

}  // namespace qrcuda
