#pragma once

#include "session/session.hpp"
#include "sweep/sink.hpp"

namespace qrcuda::python {

// A report, with the texts that Python shows.
struct Outcome {
  Report report;
  std::string json, summary;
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
  // These leave the model as it is. A sweep has no summary if its base case cannot be posed.
  Outcome diagnose(plugin::Settings settings);
  std::pair<Outcome, std::optional<sweep::Summary>> sweep(plugin::SweepControls controls,
                                                          const sweep::Cases& cases,
                                                          sweep::ChunkSink& sink);
  std::pair<Outcome, Tracing> follow(plugin::Settings settings, const plugin::Following& following);
  plugin::SparseRows linearize(const std::optional<std::vector<Index>>& equations);

 private:
  void work(FunctionRef<void(const Monitor&)> action);
  Outcome run_now(const Session::Request& request);
  Outcome from_base_case(plugin::Settings settings,
                         FunctionRef<void(const plugin::Controls&)> action);

  Session session_;
  bool is_busy_ = false;  // The GIL guards it.
};

}  // namespace qrcuda::python
