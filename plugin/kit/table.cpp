#include "plugin/kit/table.hpp"

#include <algorithm>
#include <deque>

#include "plugin/hardware_record.hpp"

namespace qrcuda::plugin {
namespace {

class ParameterTable {
 public:
  explicit ParameterTable(std::span<const OptionSpec> specs) {
    for (const OptionSpec& spec : specs) {
      records.push_back({.size = sizeof(qrcuda_parameter),
                         .key = keep(std::string(spec.key)),
                         .help = keep(std::string(spec.help)),
                         .default_value = keep(spec.value_in({})),
                         .allowed = keep(spec.allowed())});
      std::visit([&](const auto& kind) { add_range(kind, records.back()); }, spec.kind);
    }
  }

  std::vector<qrcuda_parameter> records;

 private:
  const char* keep(std::string text) { return texts_.emplace_back(std::move(text)).c_str(); }

  template <class T>
  static void add_range(const OptionSpec::Number<T>& kind, qrcuda_parameter& record) {
    record.type = std::is_integral_v<T> ? QRCUDA_WHOLE : QRCUDA_REAL;
    record.least = kind.least;
    record.most = kind.most;
  }
  void add_range(const OptionSpec::Choice& kind, qrcuda_parameter& record) {
    choices_.push_back(pointers_to(kind.words));
    choices_.back().push_back(nullptr);
    record.type = QRCUDA_CHOICE;
    record.choices = choices_.back().data();
  }

  std::deque<std::string> texts_;
  std::deque<std::vector<const char*>> choices_;
};

void apply(qrcuda_setting setting, Options& options) {
  set_option(options, text_of(setting.key), text_of(setting.value), definition().options);
}

int32_t check_setting(qrcuda_setting setting, qrcuda_message* why) {
  return guarded(why, [&] {
    Options options;
    apply(setting, options);
  });
}

int32_t test_hardware(void (*receive)(void*, const qrcuda_hardware*), void* user,
                      qrcuda_message* why) {
  return guarded(why, [&] {
    if (receive == nullptr) refuse_argument("`receive`", "is null");
    show_hardware(definition().test_hardware(),
                  [&](const qrcuda_hardware* hardware) { receive(user, hardware); });
  });
}

int32_t open(const qrcuda_system* system, qrcuda_solver** solver, qrcuda_message* why) {
  return guarded(why, [&] {
    if (solver == nullptr) refuse_argument("the place for the solver", "is null");
    *solver = nullptr;
    std::vector<Index> intermediates;
    std::unique_ptr<qrcuda_solver> opened(
        new qrcuda_solver{import_system(system, intermediates), HostNames(*system)});
    opened->intermediates = std::move(intermediates);
    opened->engine = definition().open(opened->system, opened->names);
    *solver = opened.release();
  });
}

int32_t solve(qrcuda_solver* solver, const qrcuda_request* request, const qrcuda_report** report,
              qrcuda_message* why) {
  return guarded(why, [&] {
    if (solver == nullptr || report == nullptr) refuse_argument("the solver or report", "is null");
    *report = nullptr;
    Request copy(request, solver->system);
    solver->report.emplace(solver->engine->solve(copy.state, copy.options, copy.monitor));
    std::ranges::copy(copy.state.value, request->values);
    *report = solver->report->get();
  });
}

int32_t linearize(qrcuda_solver* solver, const qrcuda_request* request,
                  const qrcuda_linearization** result, qrcuda_message* why) {
  return guarded(why, [&] {
    if (solver == nullptr || result == nullptr) refuse_argument("the solver or result", "is null");
    *result = nullptr;
    const Request copy(request, solver->system);
    *result = solver->jacobian.emplace(solver->system, copy.state, solver->engine->cpu()).get();
  });
}

void take(const double* theirs, std::vector<double>& ours) {
  if (theirs != nullptr) std::copy_n(theirs, ours.size(), ours.begin());
}

void take(const uint8_t* theirs, Flags& ours) {
  if (theirs == nullptr) return;
  std::transform(theirs, theirs + ours.size(), ours.begin(),
                 [](uint8_t flag) { return flag != 0; });
}

Monitor monitor_of(const qrcuda_request& request) {
  Monitor monitor{.wants_values = (request.flags & QRCUDA_SHOW_VALUES) != 0};
  if (request.should_stop != nullptr) {
    monitor.should_stop = [call = request.should_stop, user = request.user] {
      return call(user) != 0;
    };
  }
  if (request.on_progress != nullptr) {
    monitor.on_progress = [call = request.on_progress, user = request.user](const Progress& now) {
      const qrcuda_progress record{sizeof record, now.equations_solved, now.equations,
                                   now.iteration, now.on_gpu ? 1 : 0,   now.residual,
                                   now.values};
      call(user, &record);
    };
  }
  return monitor;
}

}  // namespace

Request::Request(const qrcuda_request* request, const System& system)
    : state(system.variable_count, system.equation_count),
      monitor(monitor_of(sized(request, "the request"))) {
  take(array_of(request->values, system.variable_count, "`values`").data(), state.value);
  take(request->lower, state.lower);
  take(request->upper, state.upper);
  take(request->nominal, state.nominal);
  take(request->fixed, state.fixed);
  take(request->included, state.included);
  take(request->equation_nominal, state.equation_nominal);
  for (double& nominal : state.equation_nominal) {
    nominal = std::isnormal(nominal) ? std::fabs(nominal) : 1;
  }
  for (const auto setting : array_of(request->settings, request->setting_count, "`settings`")) {
    apply(setting, options);
  }
  options.diagnose = (request->flags & QRCUDA_DIAGNOSE) != 0;
  options.lists_blocks = (request->flags & QRCUDA_LIST_BLOCKS) != 0;
}

qrcuda_plugin make_table() {
  static const ParameterTable parameters(definition().options);
  return {.size = sizeof(qrcuda_plugin),
          .api_version = QRCUDA_API_VERSION,
          .name = definition().name,
          .version = QRCUDA_VERSION,
          .description = definition().description,
          .parameter_count = count_of(parameters.records),
          .parameters = parameters.records.data(),
          .check_setting = check_setting,
          .test_hardware = test_hardware,
          .open = open,
          .solve = solve,
          .close = [](qrcuda_solver* solver) { delete solver; },
          .linearize = linearize};
}

}  // namespace qrcuda::plugin
