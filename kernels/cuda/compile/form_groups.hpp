#pragma once

#include <vector>

#include "codegen/cuda_source.hpp"

namespace qrcuda::gpu {

// Which forms to compile together, as places in `forms`, the largest group first. A kernel takes
// the registers of its hungriest form, so forms join only their like; and groups are kept small, as
// NVRTC's time grows faster than their size and separate groups compile in parallel.
std::vector<std::vector<size_t>> group_forms(std::span<const codegen::DeviceForm> forms);

std::string group_source(std::span<const codegen::DeviceForm> forms, std::span<const size_t> group);

}  // namespace qrcuda::gpu
