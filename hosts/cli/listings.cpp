#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "core/support/text.hpp"
#include "hosts/cli/commands.hpp"
#include "hosts/cli/terminal.hpp"
#include "hosts/session/device_facts.hpp"
#include "plugin/boundary.hpp"
#include "plugin/host/plugin.hpp"

namespace qrcuda::cli {
namespace {

using Json = nlohmann::ordered_json;

void print_json(const Json& json) {
  print(json.dump(2, ' ', false, Json::error_handler_t::replace) + '\n');
}

Json json_of(const gpu::Device& device) {
  return {{"number", device.number},
          {"name", device.name},
          {"capability", capability_text(device)},
          {"multiprocessors", device.multiprocessors},
          {"memory_bytes", device.memory_bytes},
          {"free_bytes", device.free_bytes},
          {"cores", device.cores},
          {"clock_hertz", device.clock_hertz},
          {"bytes_per_second", device.bytes_per_second},
          {"driver_version", gpu::version_text(device.driver_version)},
          {"runtime_version", gpu::version_text(device.runtime_version)},
          {"self_test", device.fault.empty() ? "passed" : device.fault}};
}

void add_solver(const plugin::Plugin& plugin, std::string& text, Json& list) {
  const std::string version = plugin::text_of(plugin.table().version);
  const std::string description = plugin::text_of(plugin.table().description);
  const std::string no_gpu = plugin.test_hardware().no_gpu_reason;
  text +=
      fmt::format("{}{} {}: {}.\n", text.empty() ? "" : "\n", plugin.name(), version, description);
  if (!no_gpu.empty()) text += fmt::format("No GPU: {}.\n", no_gpu);
  Json options = Json::array();
  for (const plugin::Parameter& parameter : plugin.parameters()) {
    options.push_back({{"key", parameter.key},
                       {"default", parameter.default_value},
                       {"allowed", parameter.allowed},
                       {"help", parameter.help}});
    text += fmt::format("  {}={}  ({})\n      {}\n", parameter.key, parameter.default_value,
                        parameter.allowed, parameter.help);
  }
  list.push_back({{"name", plugin.name()},
                  {"version", version},
                  {"description", description},
                  {"file", plugin.file().string()},
                  {"no_gpu_reason", no_gpu},
                  {"options", options}});
}

}  // namespace

int list_devices(const Arguments& arguments) {
  const Hardware hardware = plugin::find_plugin(arguments.solver).test_hardware();
  Json object{
      {"devices", Json::array()},
      {"cpu",
       {{"name", hardware.cpu_name}, {"threads", hardware.threads}, {"simd", hardware.simd}}}};
  std::string text;
  for (const gpu::Device& device : hardware.devices) {
    object["devices"].push_back(json_of(device));
    text += fmt::format("GPU {}: {}\n", device.number, device.name);
    for (const auto& [label, fact] : facts_of(device)) {
      text += fmt::format("  {:<20}{}\n", label, fact);
    }
  }
  if (!hardware.no_gpu_reason.empty()) {
    object["reason"] = hardware.no_gpu_reason;
    text = fmt::format("No CUDA device: {}.\n", hardware.no_gpu_reason) + text;
  }
  text += fmt::format("CPU: {}\n", cpu_text(hardware));
  arguments.json ? print_json(object) : print(text);
  return exit_solved;
}

int list_solvers(const Arguments& arguments) {
  const plugin::Catalogue found = plugin::list_plugins();
  Json list = Json::array();
  std::string text;
  for (const plugin::Plugin& plugin : found.plugins) add_solver(plugin, text, list);
  arguments.json ? print_json({{"solvers", list}, {"faults", found.faults}}) : print(text);
  for (const std::string& fault : found.faults) print_message(fault);
  return exit_solved;
}

}  // namespace qrcuda::cli
