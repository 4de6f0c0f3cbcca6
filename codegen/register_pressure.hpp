#pragma once

#include "codegen/program.hpp"

// A GPU thread keeps its values in at most 255 registers, and fewer let more threads run at once.
namespace qrcuda::codegen {

// The program's values in an order that keeps few of them alive at a time, if each output is
// stored as soon as it is known.
struct Ordering {
  std::vector<Value> values;
  int most_alive = 0;
};
Ordering order_for_registers(const Program& program);

}  // namespace qrcuda::codegen
