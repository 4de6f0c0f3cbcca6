#pragma once

#include <utility>

#include "kernels/cpu/scenario_pass.hpp"
#include "kernels/terms/term_split.hpp"

namespace qrcuda::cpu {

// Goes through a pass's tables, for some tiles. Where a form has few instances, several tiles fill
// a register.
template <class Pack>
class ScenarioEvaluation {
 public:
  ScenarioEvaluation(const ScenarioPass& pass, std::span<double* const> tiles)
      : pass_(pass), tiles_(tiles) {}

  void run() && {
    const ScenarioPass::Sums& sums = pass_.sums;
    for (double* tile : tiles_)
      std::fill_n(tile + sums.first_slot * lanes, sums.slots * lanes, 0.0);
    for (const ScenarioPass::Run& run : pass_.runs) {
      if (sums.have_sizes && &run == &pass_.runs[sums.first_rest]) find_excesses();
      machine_.begin(run.tape);
      for (Index left = run.instances; left > 0; left -= per_register)
        evaluate(run, std::min(per_register, left));
    }
  }

 private:
  static constexpr ptrdiff_t lanes = Pack::lanes;
  static constexpr int per_register = tile_size / lanes;

  static Pack* packs(double* numbers) { return reinterpret_cast<Pack*>(numbers); }

  void evaluate(const ScenarioPass::Run& run, int count) {
    const size_t most_tiles = per_register / count;
    for (size_t first = 0; first < tiles_.size(); first += most_tiles) {
      const auto tiles = tiles_.subspan(first, std::min(most_tiles, tiles_.size() - first));
      load(run, count, tiles);
      machine_.run(run.tape, int(tiles.size() * count * lanes));
      store(run, count, tiles);
    }
    read_ += run.inputs.size() * count;
    constant_ += run.constants.size() * count;
    write_ += run.tape.outputs.size() * count;
  }

  // Calls visit(slot, pack) for one register.
  template <class Visit>
  void each_pack(Index number, const int* slots, int count, std::span<double* const> tiles,
                 const Visit& visit) {
    Pack* next = packs(machine_[number]);
    for (double* tile : tiles) {
      for (int i = 0; i < count; ++i) visit(packs(tile)[slots[i]], *next++);
    }
  }

  void load(const ScenarioPass::Run& run, int count, std::span<double* const> tiles) {
    const int* slots = read_;
    for (const Index input : run.inputs) {
      each_pack(input, std::exchange(slots, slots + count), count, tiles,
                [](const Pack& slot, Pack& pack) { pack = slot; });
    }
    for (size_t k = 0; k < run.constants.size(); ++k) {
      double* next = machine_[run.constants[k]];
      const double* constants = constant_ + k * count;
      for (size_t tile = 0; tile < tiles.size(); ++tile) {
        for (const double constant : std::span(constants, count)) {
#pragma omp simd
          for (int l = 0; l < lanes; ++l) next[l] = constant;
          next += lanes;
        }
      }
    }
  }

  void store(const ScenarioPass::Run& run, int count, std::span<double* const> tiles) {
    const std::span<const Index> outputs = run.tape.outputs;
    for (size_t k = 0; k < outputs.size(); ++k) {
      const auto each = [&](const auto& visit) {
        each_pack(outputs[k], write_ + k * count, count, tiles, visit);
      };
      if (k < run.added) {
        each([](Pack& slot, const Pack& pack) { slot = slot + pack; });
      } else if (run.assigns && k + 1 == outputs.size()) {
        each([](Pack& slot, const Pack& pack) { slot = -pack; });
      } else {
        each([](Pack& slot, const Pack& pack) { slot = pack; });
      }
    }
  }

  void find_excesses() {
    for (double* tile : tiles_) {
      for (int k = 0; k < pass_.sums.slots; k += 2) {
        double *value = tile + (pass_.sums.first_slot + k) * lanes, *size = value + lanes;
#pragma omp simd
        for (int l = 0; l < lanes; ++l) size[l] = terms::excess_of(value[l], size[l]);
      }
    }
  }

  const ScenarioPass& pass_;
  std::span<double* const> tiles_;
  Machine& machine_ = thread_machine();
  const int *read_ = pass_.reads.data(), *write_ = pass_.writes.data();
  const double* constant_ = pass_.constants.data();
};

}  // namespace qrcuda::cpu
