#pragma once

#include "session/session.hpp"

namespace qrcuda::python {

// A report, with the texts that Python shows.
struct Outcome {
  Report report;
  std::string json, summary;
};

struct SweepResults {
  std::vector<std::string> statuses;
  std::vector<double> results;  // Scenario by scenario.
  std::vector<std::string> notes;
};

// A session for Python: long work releases the GIL, and Ctrl-C ends it.
class Host {
 public:
  Host(std::unique_ptr<Model> model, const std::string& solver)
      : session_(std::move(model), plugin::find_plugin(solver)) {}

  // Throws if another thread is at work on it.
  Session& session();
  Model& model() { return session().model(); }

  Outcome run(const std::string& steps, plugin::Settings settings);
  // These leave the model as it is. A sweep has no results if its base case cannot be posed.
  Outcome diagnose(plugin::Settings settings);
  std::pair<Outcome, std::optional<SweepResults>> sweep(plugin::SweepControls controls,
                                                        std::span<const double> inputs);
  plugin::SparseRows linearize(const std::optional<std::vector<Index>>& equations);

 private:
  void work(FunctionRef<void(const Monitor&)> action);
  Outcome run_now(const Session::Request& request);
  SweepResults sweep_now(plugin::SweepControls controls, std::span<const double> inputs);

  Session session_;
  bool is_busy_ = false;  // The GIL guards it.
};

}  // namespace qrcuda::python
