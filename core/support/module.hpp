#pragma once

#include <filesystem>

namespace qrcuda {

// The nearest folder above this code's file that holds `lib/qrcuda`.
std::filesystem::path installation_prefix();

// Why a file would crash the dynamic linker, as one that is cut short does; empty if it would not.
std::string library_fault(const std::filesystem::path& library);

// A symbol of a shared library, which is loaded now and never unloaded. Both throw
// std::runtime_error with the dynamic linker's message.
void* library_symbol(const std::filesystem::path& library, const char* symbol);
// The same for one of qrcuda's own modules, by its file name.
void* module_symbol(const char* module, const char* symbol);
template <class Function>
Function* module_function(const char* module, const char* symbol) {
  return reinterpret_cast<Function*>(module_symbol(module, symbol));
}

}  // namespace qrcuda
