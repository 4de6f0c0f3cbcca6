#include "kernels/balls/balls.hpp"

#include "support/module.hpp"

namespace qrcuda::balls {
namespace {

template <class Function>
Function* find_in_ball_module(const char* name) {
  return reinterpret_cast<Function*>(module_symbol("libqrcuda_balls.so", name));
}

}  // namespace

std::vector<Enclosure> enclose_rows(const Batch& batch, const Request& request) {
  static auto* const run =
      find_in_ball_module<decltype(qrcuda_enclose_rows)>("qrcuda_enclose_rows");
  std::vector<Enclosure> rows(batch.size());
  run(&batch, &request, rows.data());
  return rows;
}

void sharpen_slopes(const Batch& batch, const Request& request, const Flags& rows,
                    std::span<double> jacobian) {
  static auto* const run =
      find_in_ball_module<decltype(qrcuda_sharpen_slopes)>("qrcuda_sharpen_slopes");
  run(&batch, &request, &rows, jacobian.data());
}

}  // namespace qrcuda::balls
