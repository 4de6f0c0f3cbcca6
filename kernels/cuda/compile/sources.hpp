#pragma once

#include <string>

// The hand-written kernels with their headers, each as one text for NVRTC.
namespace qrcuda::gpu {

std::string search_source();
std::string step_source();
std::string scenario_source(int warps);
std::string term_source();

}  // namespace qrcuda::gpu
