#pragma once

// What the stand-in driver and the kernels that it loads know of each other.
namespace stand_in {

struct Position {
  unsigned x, y;
};

struct Thread {
  Position thread, block;
  void (*barrier)();
};

struct Kernel {
  void (*run)(const void* argument);
  unsigned long argument_size;
};

}  // namespace stand_in
