// libqrcuda_ascend.so: what ASCEND's `IMPORT "qrcuda"` loads.
#include <fmt/core.h>

#include <mutex>

#include "plugin/ascend/parameters.hpp"
#include "plugin/boundary.hpp"

// Last.
#include "plugin/ascend/client.hpp"

namespace qrcuda::adapter {
namespace {

constexpr int solver_number = 77;

// ASCEND's table has no place for a pointer of ours.
const plugin::Plugin& the_plugin() {
  static const plugin::Plugin plugin = plugin::find_plugin(plugin::default_plugin);
  return plugin;
}

// Returns 0, or 1 after telling the user what was thrown.
int reported(FunctionRef<void()> action) {
  qrcuda_message why;
  if (plugin::guarded(&why, action) == QRCUDA_OK) return 0;
  tell(ASC_USER_ERROR, why.text);
  return 1;
}

void announce() {
  static const Hardware hardware = the_plugin().test_hardware();
  if (!hardware.no_gpu_reason.empty()) {
    return tell(ASC_USER_NOTE, fmt::format("Solving on the CPU: {}.", hardware.no_gpu_reason));
  }
  for (const gpu::Device& device : hardware.devices) {
    tell(ASC_USER_NOTE, fmt::format("GPU {}, {}: {}.", device.number, device.name,
                                    device.fault.empty() ? "self-test passed" : device.fault));
  }
}

Client& client_of(SlvClientToken token) { return *static_cast<Client*>(token); }

SlvClientToken create(slv_system_t host, int* result) {
  Client* client = nullptr;
  const int number = *result;
  *result = reported([&] {
    // Once more, as ASCEND's Python module drops what is said while a file loads without errors.
    static std::once_flag first;
    std::call_once(first, announce);
    client = new Client(host, the_plugin(), number);
  });
  return client;
}

int destroy(slv_system_t /*host*/, SlvClientToken token) {
  delete static_cast<Client*>(token);
  return 0;
}

int is_eligible(slv_system_t host) { return slv_get_num_solvers_logrels(host) == 0 ? 1 : 0; }

int get_defaults(slv_system_t /*host*/, SlvClientToken /*token*/, slv_parameters_t* table) {
  return reported([&] { define_parameters(the_plugin(), *table); }) == 0 ? 1 : -1;
}

void get_parameters(slv_system_t /*host*/, SlvClientToken token, slv_parameters_t* table) {
  *table = client_of(token).parameters;
}

void set_parameters(slv_system_t /*host*/, SlvClientToken token, slv_parameters_t* table) {
  client_of(token).parameters = *table;
}

int get_status(slv_system_t /*host*/, SlvClientToken token, slv_status_t* status) {
  *status = client_of(token).status;
  return 0;
}

int attempt(SlvClientToken token, FunctionRef<void(Client&)> action) {
  const int result = reported([&] { action(client_of(token)); });
  if (result != 0) client_of(token).abandon();
  return result;
}

int presolve(slv_system_t /*host*/, SlvClientToken token) {
  return attempt(token, [](Client& client) { client.prepare(); });
}

int iterate(slv_system_t /*host*/, SlvClientToken token) {
  return attempt(token, [](Client& client) { client.advance(false); });
}

int solve(slv_system_t /*host*/, SlvClientToken token) {
  return attempt(token, [](Client& client) {
    if (client.status.ready_to_solve == 0) client.prepare();
    client.advance(true);
  });
}

}  // namespace
}  // namespace qrcuda::adapter

extern "C" QRCUDA_EXPORT int qrcuda_register() {
  using namespace qrcuda::adapter;
  static const SlvFunctionsT table{
      solver_number,  "QRCUDA",   create, destroy,  is_eligible, get_defaults, get_parameters,
      set_parameters, get_status, solve,  presolve, iterate,     presolve};
  if (solver_engine_named(table.name) != nullptr) return 0;
  return reported([] { announce(); }) != 0 ? 1 : solver_register(&table);
}
