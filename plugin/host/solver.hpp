#pragma once

#include "core/system/names.hpp"
#include "core/system/state.hpp"
#include "core/system/system.hpp"
#include "plugin/host/plugin.hpp"
#include "solver/monitor.hpp"
#include "solver/studies/problems.hpp"

namespace qrcuda::plugin {

using Settings = std::vector<std::pair<std::string, std::string>>;

struct Controls {
  Settings settings;  // Later ones overrule earlier ones.
  Monitor monitor;
  bool diagnose = false;
  bool list_blocks = false;
};

// A request in the C interface's terms. The state and controls must outlive it.
class RequestRecord {
 public:
  RequestRecord(State& state, const Controls& controls);
  RequestRecord(const RequestRecord&) = delete;
  RequestRecord& operator=(const RequestRecord&) = delete;

  const qrcuda_request* get() const { return &record_; }

 private:
  std::vector<qrcuda_setting> settings_;
  qrcuda_request record_{};
};

// The included equations at a point, in compressed rows. A column is a variable, fixed or not.
struct SparseRows {
  std::vector<Index> equations;
  std::vector<double> residuals;
  std::vector<Index> row_start, columns;
  std::vector<double> slopes;
};

// What to follow a curve over; see qrcuda_follow_request.
struct Following {
  Index input;
  double from, to;
  int least_points = 0;
  std::vector<Index> outputs;
};

// One system, open in a plugin. Calls throw InputError, or gpu::Error if a GPU is demanded in vain.
class Solver {
 public:
  // The system and names must outlive the solver.
  Solver(Plugin plugin, const System& system, const Names& names);
  Solver(const Solver&) = delete;
  Solver& operator=(const Solver&) = delete;
  ~Solver() { plugin_.table().close(handle_); }

  const qrcuda_plugin& table() const { return plugin_.table(); }
  qrcuda_solver* handle() const { return handle_; }

  // Leaves the solution in `state`, or on a failure the last point.
  Report solve(State& state, const Controls& controls);
  SparseRows linearize(State& state);
  Tracing follow(State state, const Controls& controls, const Following& following);
  Fitting fit(State state, const Controls& controls, const FitProblem& problem);
  // Leaves the optimum in `state`, or else the last design.
  Optimum optimize(State& state, const Controls& controls, const DesignProblem& problem);
  // Returns JSON.
  std::string measure(const std::string& benchmark, State& state, const Controls& controls);

 private:
  static const char* describe(void* user, int32_t what, int32_t index);
  static qrcuda_units units_of(void* user, int32_t variable);

  Plugin plugin_;
  const Names& names_;
  std::string description_;  // The last one given.
  qrcuda_solver* handle_ = nullptr;
};

}  // namespace qrcuda::plugin
