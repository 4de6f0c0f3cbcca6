#pragma once

#include <string>

namespace qrcuda::gpu {

struct Binary {
  std::string code;  // Machine code, or PTX for a device that is newer than NVRTC.
  std::string log;

  // Of its hungriest kernel, as the log has them.
  int registers() const;
  int spilled_bytes() const;
};

// For a device of this compute capability. Throws Error with NVRTC's log.
Binary compile(const std::string& source, int capability);

// Throws Error, saying what to install, if this driver could not load the result.
void require_driver(int driver_version, int capability);

// 13000 for 13.0.
int compiler_version();

// Everything but the source that decides the result of compile().
std::string compiler_identity(int capability);

}  // namespace qrcuda::gpu
