#pragma once

#include <qrcuda.h>

#include <memory>

#include "core/system/state.hpp"
#include "kernels/hardware.hpp"
#include "plugin/boundary.hpp"
#include "plugin/kit/jacobian_record.hpp"
#include "plugin/kit/system_import.hpp"
#include "plugin/report_record.hpp"
#include "solver/monitor.hpp"
#include "solver/options.hpp"

// What the project's own plugins share: the C table round a solver that is written in C++.
namespace qrcuda::plugin {

class Engine {
 public:
  virtual ~Engine() = default;
  virtual Report solve(State& state, const Options& options, const Monitor& monitor) = 0;
  virtual cpu::CpuBackend& cpu() = 0;
};

struct Definition {
  const char *name, *description;
  std::vector<OptionSpec> options;
  Hardware (*test_hardware)();
  std::unique_ptr<Engine> (*open)(const System& system, const Names& names);
};

// Each plugin provides this.
const Definition& definition();

// With the required functions, and `linearize`.
qrcuda_plugin make_table();

// A host's request, checked and copied.
struct Request {
  Request(const qrcuda_request* request, const System& system);

  State state;
  Options options;
  Monitor monitor;
};

}  // namespace qrcuda::plugin

struct qrcuda_solver {  // NOLINT(readability-identifier-naming)
  qrcuda::System system;
  qrcuda::plugin::HostNames names;
  std::unique_ptr<qrcuda::plugin::Engine> engine;
  std::vector<qrcuda::Index> intermediates;  // By the host's numbers, those in `system`.
  // What the last call returned.
  std::optional<qrcuda::plugin::ReportRecord> report;
  std::optional<qrcuda::plugin::JacobianRecord> jacobian;
  std::string json;
};
