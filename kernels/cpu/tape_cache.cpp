#include "kernels/cpu/tape_cache.hpp"

#include "support/stopwatch.hpp"

namespace qrcuda::cpu {

using codegen::SharedConstants;
using codegen::Tape;

template <class Map, class MakeProgram>
const std::optional<Tape>& TapeCache::find(Map& tapes, const typename Map::key_type& key,
                                           Index form, const MakeProgram& make_program) {
  const std::scoped_lock lock(mutex_);
  const auto [entry, is_new] = tapes.try_emplace(key);
  if (is_new) {
    const ScopedTimer timer(seconds_);
    const std::optional<codegen::Program> program = make_program(system_.forms[form]);
    if (program) entry->second = codegen::make_tape(*program, system_.forms[form]);
  }
  return entry->second;
}

const Tape& TapeCache::residual(Index form) {
  return *find(residuals_, form, form, [](const Form& shape) {
    return codegen::residual_program(shape, SharedConstants::Inline);
  });
}

const Tape& TapeCache::gradient(Index form, const Flags& wanted_slots) {
  return *find(gradients_, {form, wanted_slots}, form, [&](const Form& shape) {
    return codegen::gradient_program(shape, wanted_slots, SharedConstants::Inline);
  });
}

const Tape* TapeCache::direct(Index form, Index slot) {
  const std::optional<Tape>& tape = find(directs_, {form, slot}, form, [&](const Form& shape) {
    return codegen::direct_program(shape, slot);
  });
  return tape ? &*tape : nullptr;
}

}  // namespace qrcuda::cpu
