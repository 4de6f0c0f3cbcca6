#pragma once

#include <span>
#include <string>

#include "codegen/program.hpp"

namespace qrcuda::codegen {

inline constexpr const char* residual_kernel = "qrcuda_residuals";
inline constexpr const char* gradient_kernel = "qrcuda_gradients";

// A residual or gradient program as a function of a `Lane`, and the helpers that it calls.
std::string device_function(std::string_view name, const Program& program);
std::string_view operator_helpers();

// A self-contained compilation unit with those two kernels, which serve all the given forms: form
// `forms[k]` is function k. The text depends only on the forms' shapes, so it can key a cache.
// `remarks`, if given, has a comment for each.
std::string cuda_source(const System& system, std::span<const Index> forms,
                        std::span<const std::string> remarks = {});

}  // namespace qrcuda::codegen
