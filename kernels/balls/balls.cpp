#include "kernels/balls/balls.hpp"

#include "core/support/module.hpp"

namespace qrcuda::balls {
namespace {

constexpr const char* balls_module = "libqrcuda_balls.so";

}  // namespace

std::vector<Enclosure> enclose_rows(const Batch& batch, const Request& request) {
  static auto* const run =
      module_function<decltype(qrcuda_enclose_rows)>(balls_module, "qrcuda_enclose_rows");
  std::vector<Enclosure> rows(batch.size());
  run(&batch, &request, rows.data());
  return rows;
}

void sharpen_slopes(const Batch& batch, const Request& request, const Flags& rows,
                    std::span<double> jacobian) {
  static auto* const run =
      module_function<decltype(qrcuda_sharpen_slopes)>(balls_module, "qrcuda_sharpen_slopes");
  run(&batch, &request, &rows, jacobian.data());
}

}  // namespace qrcuda::balls
