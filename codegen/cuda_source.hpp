#pragma once

#include <span>
#include <string>

#include "system/system.hpp"

namespace qrcuda::codegen {

inline constexpr const char* residual_kernel = "qrcuda_residuals";
inline constexpr const char* gradient_kernel = "qrcuda_gradients";

// A self-contained compilation unit with those two kernels, which serve all the given forms: form
// `forms[k]` is function k. The text depends only on the forms' shapes, so it can key a cache.
// `remarks`, if given, has a comment for each.
std::string cuda_source(const System& system, std::span<const Index> forms,
                        std::span<const std::string> remarks = {});

}  // namespace qrcuda::codegen
