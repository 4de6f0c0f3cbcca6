#pragma once

#include <filesystem>
#include <memory>

#include "session/model.hpp"
#include "solver/solver.hpp"

namespace qrcuda {

// Chooses the reader by the file's extension. `model_name` may be empty. Throws InputError.
std::unique_ptr<Model> open_model(const std::filesystem::path& file, const std::string& model_name);

// An open model with its solver: what every front end works with.
class Session : private StepHost {
 public:
  using Pairs = std::vector<std::pair<std::string, std::string>>;
  struct Request {
    std::string steps;
    Pairs assignments;  // Made just before the first solve.
    Pairs options;      // They overrule the model's own.
    Monitor monitor;
    bool diagnose = false;
  };

  explicit Session(std::unique_ptr<Model> model) : model_(std::move(model)) {}

  Model& model() { return *model_; }

  // The report is the last solve's, with the times of all.
  Report run(const Request& request);

 private:
  bool solve() override;
  void set_option(std::string_view key, std::string_view value) override;
  void assign();
  void explain_objective();

  std::unique_ptr<Model> model_;
  std::unique_ptr<Solver> solver_;
  Options options_;
  const Request* request_ = nullptr;
  int solves_ = 0;
  Report report_;
};

}  // namespace qrcuda
