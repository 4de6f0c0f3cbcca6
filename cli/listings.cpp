#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "cli/commands.hpp"
#include "cli/terminal.hpp"
#include "kernels/cpu/machine.hpp"
#include "solver/options.hpp"
#include "support/text.hpp"

namespace qrcuda::cli {
namespace {

using Json = nlohmann::ordered_json;

void print_json(const Json& json) {
  print(json.dump(2, ' ', false, Json::error_handler_t::replace) + '\n');
}

}  // namespace

int list_devices(bool json) {
  std::vector<gpu::Device> devices;
  std::string reason;
  try {
    devices = gpu::load_module().devices();
  } catch (const gpu::Error& error) {
    reason = error.what();
  }
  const std::string_view simd = cpu::instruction_sets().front().name;
  Json object{{"devices", Json::array()},
              {"cpu", {{"threads", default_thread_count()}, {"simd", simd}}}};
  std::string text;
  for (const gpu::Device& device : devices) {
    const std::string capability =
        fmt::format("{}.{}", device.capability / 10, device.capability % 10);
    object["devices"].push_back({{"number", device.number},
                                 {"name", device.name},
                                 {"capability", capability},
                                 {"multiprocessors", device.multiprocessors},
                                 {"memory_bytes", device.memory_bytes}});
    text += fmt::format("GPU {}: {}, compute capability {}, {}, {:.1f} GiB\n", device.number,
                        device.name, capability, counted(device.multiprocessors, "multiprocessor"),
                        double(device.memory_bytes) / (1 << 30));
  }
  if (devices.empty()) {
    object["reason"] = reason;
    text = fmt::format("No CUDA device: {}.\n", reason);
  }
  text += fmt::format("CPU: {} with {}\n", counted(default_thread_count(), "thread"), simd);
  json ? print_json(object) : print(text);
  return exit_solved;
}

int list_solvers(bool json) {
  const Options defaults;
  Json options = Json::array();
  std::string text = "QRCUDA " QRCUDA_VERSION ", with these options and defaults:\n";
  for (const OptionSpec& spec : option_table()) {
    options.push_back({{"key", spec.key},
                       {"default", spec.value_in(defaults)},
                       {"allowed", spec.allowed()},
                       {"help", spec.help}});
    text += fmt::format("  {}={}  ({})\n      {}\n", spec.key, spec.value_in(defaults),
                        spec.allowed(), spec.help);
  }
  const Json solver{{"name", "QRCUDA"}, {"version", QRCUDA_VERSION}, {"options", options}};
  json ? print_json({{"solvers", Json::array({solver})}}) : print(text);
  return exit_solved;
}

}  // namespace qrcuda::cli
