#pragma once

#include <string>

namespace qrcuda::gpu {

// Machine code for a device of this compute capability, or PTX if it is newer than NVRTC.
// Throws Error with NVRTC's log.
std::string compile(const std::string& source, int capability);

// 13000 for 13.0.
int compiler_version();

// Everything but the source that decides the result of compile().
std::string compiler_identity(int capability);

}  // namespace qrcuda::gpu
