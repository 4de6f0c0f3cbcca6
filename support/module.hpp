#pragma once

namespace qrcuda {

// A symbol of one of qrcuda's own shared libraries, which is loaded now and never unloaded. Throws
// std::runtime_error with the dynamic linker's message.
void* module_symbol(const char* library, const char* symbol);

}  // namespace qrcuda
