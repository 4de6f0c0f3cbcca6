#include "kernels/cpu/tile_kernels.hpp"

#include <algorithm>

#include "core/support/parallel.hpp"
#include "kernels/cpu/machine.hpp"

namespace qrcuda::cpu {
namespace {

using codegen::Tape;

// For cheap forms these loops are most of the work, hence the unrolling.
void gather(const double* from, const Index* places, int count, double* to) {
#pragma GCC unroll 8
  for (int k = 0; k < count; ++k) to[k] = from[places[k]];
}

// `rows` ascend, so they are a plain run if the ends are close enough.
void scatter(const double* from, const Index* rows, int count, double* to) {
  if (rows[count - 1] - rows[0] == count - 1) {
    std::copy_n(from, count, to + rows[0]);
    return;
  }
#pragma GCC unroll 8
  for (int k = 0; k < count; ++k) to[rows[k]] = from[k];
}

bool is_run(const Index* tile) {
  const auto breaks = [](Index a, Index b) { return b != a + 1; };
  return std::adjacent_find(tile, tile + tile_size, breaks) == tile + tile_size;
}

struct Tile {
  const Group* group;
  const Tape* residual;
  const Tape* gradient;
  Index first;
  int lanes;
  size_t first_run;  // Into the flags of which slots are a plain run of variables.
};

// Tiles that can run at the same time.
struct Stage {
  std::vector<Tile> tiles;
  size_t work = 0;
};

class TileKernels : public RowKernels {
 public:
  TileKernels(const Batch& batch, int threads) : batch_(batch), threads_(threads) {}

  void add(const Group& group, TapeCache& tapes) {
    const Tape& residual = tapes.residual(group.form);
    const Tape& gradient = tapes.gradient(group.form, group.unknown_slots);
    if (stages_.empty() || stages_.back().tiles.back().group->stage != group.stage) {
      stages_.emplace_back();
    }
    for (Index first = 0; first < group.count(); first += tile_size) {
      const int lanes = std::min(tile_size, group.count() - first);
      stages_.back().tiles.push_back({&group, &residual, &gradient, first, lanes, runs_.size()});
      for (size_t cell = first; cell < group.variables.size(); cell += group.count()) {
        runs_.push_back(lanes == tile_size && is_run(&group.variables[cell]) ? 1 : 0);
      }
    }
    stages_.back().work += group.count() * residual.steps.size() + 2 * group.variables.size();
  }

  // All forms of one stretch of rows run while its numbers are in the cache.
  void order_tiles() {
    constexpr Index stretch = 8192;
    for (Stage& stage : stages_) {
      std::ranges::stable_sort(
          stage.tiles, {}, [](const Tile& tile) { return tile.group->rows[tile.first] / stretch; });
    }
  }

  void evaluate(std::span<double> point, const Flags& active, const RowOutputs& out) override {
    for (const Stage& stage : stages_) {
      parallel_for(stage.tiles.size(), threads_for(stage.work, threads_), [&](size_t k) {
        if (has_active_block(stage.tiles[k], active)) run(stage.tiles[k], point, out);
      });
    }
  }

 private:
  // Other blocks in the tile are recomputed from their unchanged points, which is harmless.
  bool has_active_block(const Tile& tile, const Flags& active) const {
    const auto rows = std::span(tile.group->rows).subspan(tile.first, tile.lanes);
    return std::ranges::any_of(rows, [&](Index row) { return active[batch_.block_of[row]] != 0; });
  }

  void run(const Tile& tile, std::span<double> point, const RowOutputs& out) const {
    const Tape& tape = out.size.empty() ? *tile.residual : *tile.gradient;
    Machine& machine = thread_machine();
    machine.begin(tape);
    load(tile, point, machine);
    machine.run(tape, tile.lanes);
    const Index* rows = tile.group->rows.data() + tile.first;
    const double* residual = machine[tape.outputs[0]];
    if (!out.size.empty()) store_gradient(tile, machine, out);
    if (tile.group->assigns) {
      scatter(machine[0], rows, tile.lanes, out.residual.data());  // Zeros.
      for (int k = 0; k < tile.lanes; ++k) machine[0][k] = -residual[k];
      scatter(machine[0], rows, tile.lanes, point.data());
    } else {
      scatter(residual, rows, tile.lanes, out.residual.data());
    }
  }

  void load(const Tile& tile, std::span<const double> point, Machine& machine) const {
    const Group& group = *tile.group;
    const Form& form = batch_.system->forms[group.form];
    const size_t count = group.rows.size();
    // A row `v - e` that assigns v is evaluated at v = 0, which gives -e.
    if (group.assigns) std::fill_n(machine[0], tile_size, 0.0);
    for (Index slot = group.assigns ? 1 : 0; slot < form.variable_slots; ++slot) {
      const Index* variables = &group.variables[slot * count + tile.first];
      if (runs_[tile.first_run + slot] != 0) {
        machine.borrow(slot, &point[variables[0]]);
      } else {
        gather(point.data(), variables, tile.lanes, machine[slot]);
        machine.pad(slot, tile.lanes);
      }
    }
    for (Index slot = 0; slot < form.constant_slots; ++slot) {
      const Index target = form.variable_slots + slot;
      const double* constants = &group.constants[slot * count + tile.first];
      if (tile.lanes == tile_size) {
        machine.borrow(target, constants);
      } else {
        std::copy_n(constants, tile.lanes, machine[target]);
        machine.pad(target, tile.lanes);
      }
    }
  }

  static void store_gradient(const Tile& tile, Machine& machine, const RowOutputs& out) {
    const Group& group = *tile.group;
    auto output = tile.gradient->outputs.begin() + 1;
    scatter(machine[*output++], &group.rows[tile.first], tile.lanes, out.size.data());
    for (size_t slot = 0; slot < group.unknown_slots.size(); ++slot) {
      if (group.unknown_slots[slot] == 0) continue;
      const Index* entries = &group.entries[slot * group.rows.size() + tile.first];
      const double* slope = machine[*output++];
      for (int k = 0; k < tile.lanes; ++k) {
        if (entries[k] >= 0) out.jacobian[entries[k]] = slope[k];
      }
    }
  }

  const Batch& batch_;
  int threads_;
  std::vector<Stage> stages_;
  Flags runs_;
};

}  // namespace

std::vector<const Group*> groups_of(const Batch& batch) {
  std::vector<const Group*> groups(batch.groups.size());
  std::ranges::transform(batch.groups, groups.begin(), [](const Group& group) { return &group; });
  return groups;
}

std::unique_ptr<RowKernels> make_tile_kernels(const Batch& batch,
                                              std::span<const Group* const> groups,
                                              TapeCache& tapes, int threads) {
  auto kernels = std::make_unique<TileKernels>(batch, threads);
  tapes.prepare(groups, threads);
  for (const Group* group : groups) kernels->add(*group, tapes);
  kernels->order_tiles();
  return kernels;
}

}  // namespace qrcuda::cpu
