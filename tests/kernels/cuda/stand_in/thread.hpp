#ifndef STAND_IN_THREAD
#define STAND_IN_THREAD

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
  unsigned most_threads;             // Its launch bounds.
  char *shared_first, *shared_last;  // The shared memory of its whole module.
};

}  // namespace stand_in

#endif
