#pragma once

#include <map>
#include <mutex>
#include <optional>

#include "codegen/tape.hpp"
#include "core/system/structure/batch.hpp"

namespace qrcuda::cpu {

// A system's tapes, each made when first needed. They are those of codegen/program.hpp.
class TapeCache {
 public:
  explicit TapeCache(const System& system) : system_(system) {}

  const codegen::Tape& residual(Index form);
  const codegen::Tape& gradient(Index form, const Flags& wanted_slots);
  // Null if the form cannot be solved directly.
  const codegen::Tape* direct(Index form, Index slot);
  // Makes the first two for many forms at once.
  void prepare(std::span<const Group* const> groups, int threads);

  const System& system() const { return system_; }
  double seconds_compiling() const { return seconds_; }

 private:
  template <class Map, class Make>
  const std::optional<codegen::Tape>& find(Map& tapes, const typename Map::key_type& key,
                                           Index form, const Make& make);

  const System& system_;
  std::mutex mutex_;
  std::map<Index, std::optional<codegen::Tape>> residuals_;
  std::map<std::pair<Index, Flags>, std::optional<codegen::Tape>> gradients_;
  std::map<std::pair<Index, Index>, std::optional<codegen::Tape>> directs_;
  double seconds_ = 0;
};

}  // namespace qrcuda::cpu
