// libqrcuda: the loader, for hosts in C.
#include "plugin/boundary.hpp"
#include "plugin/host/plugin.hpp"

using namespace qrcuda::plugin;

struct qrcuda_library {  // NOLINT(readability-identifier-naming)
  Plugin plugin;
};

int32_t qrcuda_load(const char* name, qrcuda_library** library, qrcuda_message* why) {
  return guarded(why, [&] {
    if (name == nullptr || library == nullptr) refuse_argument("the name or library", "is null");
    *library = nullptr;
    *library = new qrcuda_library{find_plugin(name)};
  });
}

const qrcuda_plugin* qrcuda_plugin_of(const qrcuda_library* library) {
  return library == nullptr ? nullptr : &library->plugin.table();
}

void qrcuda_unload(qrcuda_library* library) { delete library; }
