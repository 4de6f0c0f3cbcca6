#pragma once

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
      machine_.begin(std::max(run.tape.registers, run.function.registers));
      // Without calls, nothing passes through the machine's registers.
      const Index most = run.function.stages.size() == 1 ? run.instances : per_register;
      for (Index left = run.instances; left > 0; left -= most) evaluate(run, std::min(most, left));
    }
  }

 private:
  using Run = ScenarioPass::Run;
  using Tiles = std::span<double* const>;

  static constexpr ptrdiff_t lanes = Pack::lanes;
  static constexpr int per_register = tile_size / lanes;

  static Pack& pack_at(double* numbers) { return *reinterpret_cast<Pack*>(numbers); }

  void evaluate(const Run& run, int count) {
    const size_t most_tiles = std::max(per_register / count, 1);
    for (size_t first = 0; first < tiles_.size(); first += most_tiles) {
      const Tiles tiles = tiles_.subspan(first, std::min(most_tiles, tiles_.size() - first));
      run.function.stages.empty() ? run_tape(run, count, tiles) : run_code(run, count, tiles);
    }
    read_ += run.inputs.size() * count;
    constant_ += run.constants.size() * count;
    write_ += run.outputs * count;
  }

  void run_code(const Run& run, int count, Tiles tiles) {
    for (const NativeCode::Stage& stage : run.function.stages) {
      for (size_t k = 0; k < tiles.size(); ++k)
        pass_.code->run(
            stage, {tiles[k], read_, write_, constant_, machine_[0] + k * count * lanes, count});
      if (!stage.calls.steps.empty()) machine_.run(stage.calls, int(tiles.size() * count * lanes));
    }
  }

  void run_tape(const Run& run, int count, Tiles tiles) {
    const auto each_instance = [&](const auto& visit) {
      for (size_t k = 0; k < tiles.size() * count; ++k)
        visit(tiles[k / count], k % count, k * lanes);
    };
    each_instance([&](double* tile, size_t i, size_t place) {
      const int* slot = read_ + i * run.inputs.size();
      for (const Index input : run.inputs)
        pack_at(machine_[input] + place) = pack_at(tile + *slot++);
      const double* constant = constant_ + i * run.constants.size();
      for (const Index input : run.constants)
        std::fill_n(machine_[input] + place, lanes, *constant++);
    });
    machine_.run(run.tape, int(tiles.size() * count * lanes));
    each_instance([&](double* tile, size_t i, size_t place) {
      for (size_t k = 0; k < run.outputs; ++k) {
        const Pack& value = pack_at(machine_[run.tape.outputs[k]] + place);
        Pack& slot = pack_at(tile + write_[i * run.outputs + k]);
        slot = k < run.added                              ? slot + value
               : run.negates_last && k + 1 == run.outputs ? -value
                                                          : value;
      }
    });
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
