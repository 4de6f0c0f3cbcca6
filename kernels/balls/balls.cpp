#include "kernels/balls/balls.hpp"

#include "core/support/module.hpp"

namespace qrcuda::balls {
namespace {

constexpr const char* balls_module = "libqrcuda_balls.so";

}  // namespace

std::vector<Enclosure> enclose_rows(const Batch& batch, const Request& request) {
  std::vector<Enclosure> rows(batch.size());
  update_rows(batch, request, Flags(batch.size(), 1), rows);
  return rows;
}

void update_rows(const Batch& batch, const Request& request, Flags moved,
                 std::span<Enclosure> rows) {
  static auto* const run =
      module_function<decltype(qrcuda_update_rows)>(balls_module, "qrcuda_update_rows");
  run(&batch, &request, &moved, rows.data());
}

void sharpen_slopes(const Batch& batch, const Request& request, const Flags& rows,
                    std::span<double> jacobian) {
  static auto* const run =
      module_function<decltype(qrcuda_sharpen_slopes)>(balls_module, "qrcuda_sharpen_slopes");
  run(&batch, &request, &rows, jacobian.data());
}

}  // namespace qrcuda::balls
