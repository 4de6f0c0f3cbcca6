#include "core/support/module.hpp"

#include <dlfcn.h>
#include <link.h>

#include <cstring>
#include <fstream>
#include <stdexcept>

namespace qrcuda {
namespace fs = std::filesystem;
namespace {

fs::path find_prefix() {
  Dl_info info{};
  link_map* object = nullptr;
  dladdr1(reinterpret_cast<void*>(&find_prefix), &info, reinterpret_cast<void**>(&object),
          RTLD_DL_LINKMAP);
  fs::path folder = fs::canonical(*object->l_name == '\0' ? "/proc/self/exe" : object->l_name);
  std::error_code unreadable;
  while (folder.has_relative_path() && !fs::is_directory(folder / "lib" / "qrcuda", unreadable)) {
    folder = folder.parent_path();
  }
  return folder;
}

}  // namespace

fs::path installation_prefix() {
  static const fs::path prefix = find_prefix();
  return prefix;
}

std::string library_fault(const fs::path& library) {
  std::ifstream file(library, std::ios::binary);
  ElfW(Ehdr) header{};
  if (!file.read(reinterpret_cast<char*>(&header), sizeof header) ||
      std::memcmp(header.e_ident, ELFMAG, SELFMAG) != 0) {
    return "";  // The linker has words for these.
  }
  // The table of sections comes last.
  const bool is_whole =
      header.e_shoff + size_t(header.e_shnum) * header.e_shentsize <= fs::file_size(library);
  return is_whole ? "" : "the file is cut short";
}

void* library_symbol(const fs::path& library, const char* symbol) {
  if (const std::string fault = library_fault(library); !fault.empty()) {
    throw std::runtime_error(library.string() + ": " + fault);
  }
  void* handle = dlopen(library.c_str(), RTLD_LAZY | RTLD_LOCAL);
  void* address = handle == nullptr ? nullptr : dlsym(handle, symbol);
  if (address == nullptr) throw std::runtime_error(dlerror());
  return address;
}

void* module_symbol(const char* module, const char* symbol) {
  return library_symbol(installation_prefix() / "lib" / "qrcuda" / module, symbol);
}

}  // namespace qrcuda
