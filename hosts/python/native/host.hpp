#pragma once

#include "hosts/python/native/worker.hpp"
#include "hosts/session/export.hpp"
#include "hosts/session/session.hpp"
#include "hosts/sweep/sink.hpp"

namespace qrcuda::python {

// A report, and what its texts need. Those take longer than a small solve, so Python asks for them.
struct Outcome {
  Report report;
  OuterSeconds seconds;
};

// A session for Python: long work releases the GIL, and Ctrl-C ends it.
class Host {
 public:
  Host(std::unique_ptr<Model> model, const std::string& solver, std::shared_ptr<Mailbox> mailbox)
      : session_(std::move(model), plugin::find_plugin(solver)), mailbox_(std::move(mailbox)) {}
  // Its model differs so from the other's, and no method has run.
  Host(Host& other, const Variation& variation)
      : session_(other.model().varied(variation), other.session_.plugin()),
        mailbox_(other.mailbox_) {}

  // Throws if another thread is at work on it.
  Session& session();
  Model& model() { return session().model(); }
  Mailbox& mailbox() { return *mailbox_; }

  // Gives the model what the other's user has changed. Returns what failed of on_load.
  Outcome take_changes(Host& other);
  Outcome run(const std::string& steps, plugin::Settings settings);
  // These leave the model as it is. A sweep has no summary if its base case cannot be posed.
  Outcome diagnose(plugin::Settings settings);
  std::pair<Outcome, std::optional<sweep::Summary>> sweep(plugin::SweepControls controls,
                                                          const sweep::Columns& columns,
                                                          const sweep::Cases& cases,
                                                          sweep::ChunkSink& sink);
  std::pair<Outcome, Tracing> follow(plugin::Settings settings, const plugin::Following& following);
  plugin::SparseRows linearize(const std::optional<std::vector<Index>>& equations);

  // Meanwhile session() throws, so the action needs a reference of its own.
  void work(FunctionRef<void(const Monitor&)> action, Duration expected = Duration::Long);

 private:
  Outcome run_now(const Session::Request& request);
  Outcome from_base_case(plugin::Settings settings,
                         FunctionRef<void(const plugin::Controls&)> action);

  Session session_;
  std::shared_ptr<Mailbox> mailbox_;
  std::string last_steps_;
  Duration last_duration_ = Duration::Long;
  bool is_busy_ = false;  // The GIL guards it.
};

}  // namespace qrcuda::python
