#pragma once

#include <string>

namespace qrcuda::gpu {

// search_kernels.cu with its headers, as one text for NVRTC.
std::string search_source();

}  // namespace qrcuda::gpu
