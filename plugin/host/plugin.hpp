#pragma once

#include <qrcuda.h>

#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include "kernels/hardware.hpp"

namespace qrcuda::plugin {

struct Parameter {
  enum class Type { Real = QRCUDA_REAL, Whole = QRCUDA_WHOLE, Choice = QRCUDA_CHOICE };

  Type type;
  std::string key, help, default_value, allowed;
  double least, most;
  std::vector<std::string> choices;
};

// A loaded plugin. Copies share the library, and the last one unloads it.
class Plugin {
 public:
  // Throws InputError if the file is no plugin that this version can use.
  explicit Plugin(const std::filesystem::path& file);

  const qrcuda_plugin& table() const { return *table_; }
  const std::filesystem::path& file() const { return file_; }
  std::string name() const { return table_->name; }
  std::vector<Parameter> parameters() const;
  // Throws InputError for an unknown key or an unfit value.
  void check_setting(const std::string& key, const std::string& value) const;
  Hardware test_hardware() const;

 private:
  std::filesystem::path file_;
  std::shared_ptr<void> library_;
  const qrcuda_plugin* table_ = nullptr;
};

inline constexpr const char* default_plugin = "QRCUDA";

// All that are in $QRCUDA_PLUGIN_PATH and then in the installation; the first of each name counts.
struct Catalogue {
  std::vector<Plugin> plugins;
  std::vector<std::string> faults;  // Of the libraries that were passed over.
};

Catalogue list_plugins();

// By its name in any case, or by a path with a slash in it. Throws InputError.
Plugin find_plugin(const std::string& name);

}  // namespace qrcuda::plugin
