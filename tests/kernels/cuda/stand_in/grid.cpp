#include "tests/kernels/cuda/stand_in/grid.hpp"

#include <ucontext.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <deque>
#include <numeric>
#include <random>
#include <span>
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
bool resume(Thread& state, unsigned thread, Fiber& fiber) {
  state.thread = {thread, 0};
  scheduler.running = &fiber;
  swapcontext(&scheduler.home, &fiber.context);
  scheduler.running = nullptr;
  return fiber.finished;
}

bool begin(Thread& state, unsigned thread, size_t number) {
  if (scheduler.fibers.size() <= number) scheduler.fibers.resize(number + 1);
  Fiber& fiber = scheduler.fibers[number];
  // Only the first runs generated kernels, and a sanitizer wipes a stack at every switch.
  fiber.stack.resize(number == 0 ? 1 << 20 : 1 << 15);
  prepare(fiber);
  return resume(state, thread, fiber);
}

std::vector<unsigned> shuffled(unsigned count) {
  static std::minstd_rand random = [] {
    const char* seed = std::getenv("STAND_IN_SEED");
    return std::minstd_rand(seed == nullptr ? 1 : std::strtoul(seed, nullptr, 10));
  }();
  std::vector<unsigned> order(count);
  std::iota(order.begin(), order.end(), 0);
  std::shuffle(order.begin(), order.end(), random);
  return order;
}

void run_block(Thread& state, std::span<const unsigned> threads) {
  std::fill(scheduler.kernel->shared_first, scheduler.kernel->shared_last, '\xFF');
  const auto require = [](bool is_alike) {
    if (!is_alike) violation("only some threads reached a barrier");
  };
  if (begin(state, threads[0], 0)) {  // No barrier, so no need for fibers.
    for (const unsigned thread : threads.subspan(1)) {
      state.thread.x = thread;
      scheduler.kernel->run(scheduler.argument);
    }
    return;
  }
  for (size_t k = 1; k < threads.size(); ++k) require(!begin(state, threads[k], k));
  for (size_t finished = 0; finished == 0;) {
    for (const unsigned k : shuffled(threads.size())) {
      finished += resume(state, threads[k], scheduler.fibers[k]) ? 1 : 0;
    }
    require(finished == 0 || finished == threads.size());
  }
}

}  // namespace

void run_grid(const Kernel& kernel, Thread& state, Position blocks, unsigned threads,
              const void* argument) {
  scheduler.kernel = &kernel;
  scheduler.argument = argument;
  state.barrier = barrier;
  const std::vector<unsigned> order = shuffled(threads);
  for (const unsigned block : shuffled(blocks.x * blocks.y)) {
    state.block = {block % blocks.x, block / blocks.x};
    run_block(state, order);
  }
}

void violation(const char* rule) {
  std::fprintf(stderr, "stand-in device: %s\n", rule);
  std::abort();
}

}  // namespace stand_in
