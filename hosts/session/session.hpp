#pragma once

#include <filesystem>
#include <map>
#include <memory>

#include "hosts/session/cautions.hpp"
#include "hosts/session/opening.hpp"
#include "hosts/session/stored/saved_case.hpp"
#include "plugin/host/solver.hpp"
#include "plugin/host/sweep.hpp"

namespace qrcuda {

// An open model with its solver: what every front end works with.
class Session : private StepHost {
 public:
  using Pairs = plugin::Settings;
  struct Request {
    std::string steps;                 // Empty for the usual ones.
    Pairs assignments;                 // Made just before the first solve.
    plugin::Controls controls;         // Its settings overrule the model's own.
    const SavedCase* saved = nullptr;  // Loaded after on_load.
  };

  Session(std::unique_ptr<Model> model, plugin::Plugin plugin)
      : model_(std::move(model)), plugin_(std::move(plugin)) {}

  Model& model() { return *model_; }
  const plugin::Plugin& plugin() const { return plugin_; }
  void choose_plugin(plugin::Plugin plugin);

  // The report is the last solve's, with the times of all.
  Report run(const Request& request);

  // With the options that the model's methods, a loaded case and then `settings` have set.
  SavedCase capture(const plugin::Settings& settings = {});
  // Of an ASCEND model: only what differs from what on_load leaves, which suits another structure.
  SavedCase changes(const plugin::Controls& controls);
  CaseFit load(const SavedCase& saved);
  // Of the last run's case.
  const CaseFit& fit() const { return fit_; }

  // Those of the last solve's or curve's notes that tell of a likely slip.
  const std::vector<std::string>& cautions() const { return cautions_; }
  // The same for a sweep that is about to begin.
  const std::vector<std::string>& review(const plugin::Controls& controls,
                                         std::span<const InputRange> varied);

  // Whether a value, bound or flag has changed since the last solve; false before the first.
  bool is_stale();

  // Says that these values, by variable, may be a solution that was found elsewhere. If so, and if
  // the free variables still have them, the next solve takes the path from there.
  void recall(std::vector<double> values) { recalled_ = std::move(values); }

  // By variable: what the last solve started from.
  const std::vector<double>& last_start() const { return last_start_; }
  // Puts the free variables back there.
  void restore_start();
  // Gives the free variables the values of one of the last solve's roots.
  void take_root(std::span<const double> root);

  // For work other than solving: the model as the plugin has it, and the controls with the settings
  // that the model's methods have made.
  plugin::Solver& solver();
  plugin::Controls completed(plugin::Controls controls) const;
  // The scenarios of a conditional model, or of one with redundant equations, are solved singly.
  // The model is left as it is.
  std::unique_ptr<plugin::Sweep> begin_sweep(plugin::SweepControls controls);
  // The model is left as it is.
  Tracing follow(const plugin::Controls& controls, const plugin::Following& following);

 private:
  bool solve() override;
  void set_option(std::string_view key, std::string_view value) override;
  std::string usual_steps() const;
  std::vector<Finding> run_with_case(const std::string& steps);
  void assign();
  void show_recalled();
  Report solve_scenario(State& scenario, std::span<const Index> inputs,
                        const plugin::Controls& controls);
  void set_free_variables(std::span<const double> values);
  std::optional<Finding> find_spare_decisions();
  void explain_objective();
  bool has_free_objective();
  bool is_root_singular();
  void refuse_if_empty();
  void add_cautions(Report& report) const;

  std::unique_ptr<Model> model_;
  plugin::Plugin plugin_;
  std::unique_ptr<plugin::Solver> solver_;
  std::map<std::string, std::string> model_settings_;
  const Request* request_ = nullptr;
  int solves_ = 0;
  bool awaits_case_ = false;
  CaseFit fit_;
  std::vector<std::string> watched_;
  SavedCase::Studies studies_;
  std::vector<std::string> cautions_, assignment_cautions_;
  std::vector<double> last_start_, recalled_;
  std::optional<State> solved_;  // As the last solve left it.
  Report report_;
};

}  // namespace qrcuda
