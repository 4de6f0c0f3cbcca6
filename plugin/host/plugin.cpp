#include "plugin/host/plugin.hpp"

#include <dlfcn.h>
#include <fmt/format.h>

#include <algorithm>

#include "core/support/module.hpp"
#include "core/support/text.hpp"
#include "plugin/boundary.hpp"
#include "plugin/hardware_record.hpp"

namespace qrcuda::plugin {
namespace fs = std::filesystem;
namespace {

std::vector<fs::path> plugin_folders() {
  std::vector<fs::path> folders;
  const std::string list = text_of(std::getenv("QRCUDA_PLUGIN_PATH"));
  for (const std::string_view folder : split(list, ':')) {
    if (!folder.empty()) folders.emplace_back(folder);
  }
  folders.push_back(installation_prefix() / "lib" / "qrcuda" / "plugins");
  return folders;
}

std::vector<fs::path> libraries_in(const fs::path& folder) {
  std::vector<fs::path> files;
  std::error_code unreadable;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, unreadable)) {
    if (entry.path().extension() == ".so") files.push_back(entry.path());
  }
  std::ranges::sort(files);
  return files;
}

// Empty if there is none.
std::string fault_of(const qrcuda_plugin* table) {
  if (table == nullptr) return "its qrcuda_plugin_entry returned null";
  if (table->api_version != QRCUDA_API_VERSION) {
    return fmt::format("it was built for version {} of the plugin API, and this is version {}",
                       table->api_version, QRCUDA_API_VERSION);
  }
  const bool is_whole = table->size >= offsetof(qrcuda_plugin, linearize) &&
                        table->name != nullptr && table->check_setting != nullptr &&
                        table->test_hardware != nullptr && table->open != nullptr &&
                        table->solve != nullptr && table->close != nullptr;
  return is_whole ? "" : "its table lacks a required member";
}

}  // namespace

Plugin::Plugin(const fs::path& file) : file_(fs::absolute(file)) {
  const auto refuse = [&](std::string_view fault) {
    throw InputError({file_.string()}, fmt::format("not a usable plugin: {}", fault));
  };
  if (const std::string fault = library_fault(file_); !fault.empty()) refuse(fault);
  // Bound now, so that a missing symbol is a message and not a crash in mid-solve.
  void* handle = dlopen(file_.c_str(), RTLD_NOW | RTLD_LOCAL);
  if (handle == nullptr) refuse(dlerror());
  library_.reset(handle, dlclose);
  void* entry = dlsym(handle, "qrcuda_plugin_entry");
  if (entry == nullptr) refuse("it does not export qrcuda_plugin_entry");
  table_ = reinterpret_cast<decltype(&qrcuda_plugin_entry)>(entry)();
  if (const std::string fault = fault_of(table_); !fault.empty()) refuse(fault);
}

std::vector<Parameter> Plugin::parameters() const {
  std::vector<Parameter> parameters;
  for (const auto* p : records_of(table_->parameters, table_->parameter_count, "a parameter")) {
    parameters.push_back({static_cast<Parameter::Type>(p->type), text_of(p->key), text_of(p->help),
                          text_of(p->default_value), text_of(p->allowed), p->least, p->most});
    for (const char* const* word = p->choices; word != nullptr && *word != nullptr; ++word) {
      parameters.back().choices.emplace_back(*word);
    }
  }
  return parameters;
}

void Plugin::check_setting(const std::string& key, const std::string& value) const {
  checked([&](auto* why) { return table_->check_setting({key.c_str(), value.c_str()}, why); });
}

Hardware Plugin::test_hardware() const {
  Hardware hardware{.no_gpu_reason = "the plugin describes no hardware"};
  const auto receive = [](void* user, const qrcuda_hardware* record) {
    caught(nullptr, [&] { *static_cast<Hardware*>(user) = read_hardware(record); });
  };
  checked([&](auto* why) { return table_->test_hardware(receive, &hardware, why); });
  return hardware;
}

Catalogue list_plugins() {
  Catalogue found;
  for (const fs::path& folder : plugin_folders()) {
    for (const fs::path& file : libraries_in(folder)) {
      try {
        const Plugin plugin(file);
        if (std::ranges::count(found.plugins, plugin.name(), &Plugin::name) == 0) {
          found.plugins.push_back(plugin);
        }
      } catch (const InputError& error) {
        found.faults.emplace_back(error.what());
      }
    }
  }
  std::ranges::stable_sort(found.plugins, {},
                           [](const Plugin& plugin) { return plugin.name() != default_plugin; });
  return found;
}

Plugin find_plugin(const std::string& name) {
  if (name.find('/') != std::string::npos) return Plugin(name);
  // A file named for its plugin spares loading all the others.
  for (const fs::path& folder : plugin_folders()) {
    const fs::path file = folder / (lower_case(name) + ".so");
    std::error_code unreadable;
    if (fs::exists(file, unreadable)) return Plugin(file);
  }
  const Catalogue found = list_plugins();
  std::vector<std::string> names;
  for (const Plugin& plugin : found.plugins) {
    if (lower_case(plugin.name()) == lower_case(name)) return plugin;
    names.push_back(plugin.name());
  }
  std::string message =
      names.empty() ? fmt::format("there is no solver {:?}, nor any plugin in {}", name,
                                  plugin_folders().back().string())
                    : fmt::format("there is no solver {:?}, only {}", name, fmt::join(names, ", "));
  for (const std::string& fault : found.faults) message += '\n' + fault;
  throw InputError(message);
}

}  // namespace qrcuda::plugin
