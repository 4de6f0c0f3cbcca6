#pragma once

#include <span>
#include <string>

#include "codegen/program.hpp"

namespace qrcuda::codegen {

inline constexpr const char* residual_kernel = "qrcuda_residuals";
inline constexpr const char* gradient_kernel = "qrcuda_gradients";

// A residual or gradient program as the body of a function of a `lane`, and the helpers that it
// calls.
std::string device_body(const Program& program);
std::string_view operator_helpers();
// The text of device_layout.hpp and device_lane.cuh.
std::string lane_source();

// A kernel whose forms hold at most so many values at one time stays within 64 registers.
inline constexpr int most_alive_if_light = 14;

// A form's two bodies. They depend only on its shape, so they can key a cache.
struct DeviceForm {
  explicit DeviceForm(const Form& form);

  std::string residual, gradient;
  int most_alive;  // Values that the gradient holds at one time.
  int instructions;
  bool has_tables;
  std::string remark;  // For a comment, if it is not empty.
};

// A self-contained compilation unit with those two kernels, in which `forms[k]` is function k.
std::string cuda_source(std::span<const DeviceForm> forms);

}  // namespace qrcuda::codegen
