#pragma once

#include "kernels/hardware.hpp"

// The hardware in words.
namespace qrcuda {

std::string capability_text(const gpu::Device& device);
std::string cpu_text(const Hardware& hardware);

// Labels and their values.
std::vector<std::pair<std::string, std::string>> facts_of(const gpu::Device& device);

}  // namespace qrcuda
