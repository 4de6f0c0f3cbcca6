#include "kernels/cpu/tape_cache.hpp"

#include "core/support/parallel.hpp"
#include "core/support/stopwatch.hpp"
#include "kernels/cpu/callback_tape.hpp"

namespace qrcuda::cpu {

using codegen::SharedConstants;
using codegen::Tape;

namespace {

// So that the seconds are those of the clock.
thread_local int sharing_threads = 1;

}  // namespace

template <class Map, class Make>
const std::optional<Tape>& TapeCache::find(Map& tapes, const typename Map::key_type& key,
                                           Index form, const Make& make) {
  std::unique_lock lock(mutex_);
  if (const auto known = tapes.find(key); known != tapes.end()) return known->second;
  lock.unlock();
  const Stopwatch clock;
  std::optional<Tape> tape = make(system_.forms[form]);
  lock.lock();
  seconds_ += clock.seconds() / sharing_threads;
  return tapes.try_emplace(key, std::move(tape)).first->second;
}

void TapeCache::prepare(std::span<const Group* const> groups, int threads) {
  constexpr size_t work_per_node = 5;  // Much less than it is, as the threads may have to start.
  size_t nodes = 0;
  for (const Group* group : groups) nodes += system_.forms[group->form].nodes.size();
  threads = std::max(threads_for(work_per_node * nodes, threads), 1);
  parallel_for(groups.size(), threads, [&](size_t k) {
    sharing_threads = threads;
    residual(groups[k]->form);
    gradient(groups[k]->form, groups[k]->unknown_slots);
    sharing_threads = 1;
  });
}

const Tape& TapeCache::residual(Index form) {
  return *find(residuals_, form, form, [](const Form& shape) {
    if (shape.callback) return callback_residual(shape);
    return codegen::make_tape(codegen::residual_program(shape, SharedConstants::Inline), shape);
  });
}

const Tape& TapeCache::gradient(Index form, const Flags& wanted_slots) {
  return *find(gradients_, {form, wanted_slots}, form, [&](const Form& shape) {
    if (shape.callback) return callback_gradient(shape, wanted_slots);
    return codegen::make_tape(
        codegen::gradient_program(shape, wanted_slots, SharedConstants::Inline), shape);
  });
}

const Tape* TapeCache::direct(Index form, Index slot) {
  const std::optional<Tape>& tape =
      find(directs_, {form, slot}, form, [&](const Form& shape) -> std::optional<Tape> {
        if (shape.callback) {
          if (slot != 0 || !system_.is_definition(shape.rows.front())) return std::nullopt;
          return callback_assignment(shape);
        }
        const std::optional<codegen::Program> program = codegen::direct_program(shape, slot);
        if (!program) return std::nullopt;
        return codegen::make_tape(*program, shape);
      });
  return tape ? &*tape : nullptr;
}

}  // namespace qrcuda::cpu
