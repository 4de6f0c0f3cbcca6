#include "support/module.hpp"

#include <dlfcn.h>

#include <stdexcept>

namespace qrcuda {

void* module_symbol(const char* library, const char* symbol) {
  void* handle = dlopen(library, RTLD_LAZY | RTLD_LOCAL);
  void* address = handle == nullptr ? nullptr : dlsym(handle, symbol);
  if (address == nullptr) throw std::runtime_error(dlerror());
  return address;
}

}  // namespace qrcuda
