#include "kernels/cpu/tape_cache.hpp"

#include "kernels/cpu/callback_tape.hpp"
#include "support/stopwatch.hpp"

namespace qrcuda::cpu {

using codegen::SharedConstants;
using codegen::Tape;

template <class Map, class Make>
const std::optional<Tape>& TapeCache::find(Map& tapes, const typename Map::key_type& key,
                                           Index form, const Make& make) {
  const std::scoped_lock lock(mutex_);
  const auto [entry, is_new] = tapes.try_emplace(key);
  if (is_new) {
    const ScopedTimer timer(seconds_);
    entry->second = make(system_.forms[form]);
  }
  return entry->second;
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
