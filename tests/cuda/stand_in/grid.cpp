#include "tests/cuda/stand_in/grid.hpp"

#include <ucontext.h>

#include <cstdio>
#include <cstdlib>
#include <deque>
#include <vector>

namespace stand_in {
namespace {

// A thread that can be paused at __syncthreads.
struct Fiber {
  ucontext_t context{};
  std::vector<char> stack;
  bool finished = false;
};

struct Scheduler {
  const Kernel* kernel = nullptr;
  const void* argument = nullptr;
  ucontext_t home{};
  Fiber* running = nullptr;
  std::deque<Fiber> fibers;
} scheduler;

void barrier() {
  if (scheduler.running == nullptr) violation("only some threads reached a barrier");
  swapcontext(&scheduler.running->context, &scheduler.home);
}

void prepare(Fiber& fiber) {
  getcontext(&fiber.context);
  fiber.context.uc_stack = {.ss_sp = fiber.stack.data(), .ss_size = fiber.stack.size()};
  fiber.context.uc_link = &scheduler.home;
  fiber.finished = false;
  makecontext(
      &fiber.context,
      [] {
        scheduler.kernel->run(scheduler.argument);
        scheduler.running->finished = true;
      },
      0);
}

// Up to the thread's next barrier; returns whether it finished instead.
bool resume(Thread& state, unsigned thread, bool is_first_turn) {
  if (scheduler.fibers.size() <= thread) scheduler.fibers.resize(thread + 1);
  Fiber& fiber = scheduler.fibers[thread];
  // Only thread 0 runs generated kernels here, and a sanitizer wipes a stack at every switch.
  fiber.stack.resize(thread == 0 ? 1 << 20 : 1 << 15);
  if (is_first_turn) prepare(fiber);
  state.thread = {thread, 0};
  scheduler.running = &fiber;
  swapcontext(&scheduler.home, &fiber.context);
  scheduler.running = nullptr;
  return fiber.finished;
}

void run_block(Thread& state, unsigned threads) {
  bool finished = resume(state, 0, true);
  if (finished) {  // No barrier, so no need for fibers.
    for (state.thread.x = 1; state.thread.x < threads; ++state.thread.x) {
      scheduler.kernel->run(scheduler.argument);
    }
    return;
  }
  for (bool is_first_turn = true;; is_first_turn = false) {
    for (unsigned thread = 1; thread < threads; ++thread) {
      if (resume(state, thread, is_first_turn) != finished) {
        violation("only some threads reached a barrier");
      }
    }
    if (finished) return;
    finished = resume(state, 0, false);
  }
}

}  // namespace

void run_grid(const Kernel& kernel, Thread& state, Position blocks, unsigned threads,
              const void* argument) {
  scheduler.kernel = &kernel;
  scheduler.argument = argument;
  state.barrier = barrier;
  for (unsigned y = blocks.y; y-- > 0;) {
    for (unsigned x = blocks.x; x-- > 0;) {
      state.block = {x, y};
      run_block(state, threads);
    }
  }
}

void violation(const char* rule) {
  std::fprintf(stderr, "stand-in device: %s\n", rule);
  std::abort();
}

}  // namespace stand_in
