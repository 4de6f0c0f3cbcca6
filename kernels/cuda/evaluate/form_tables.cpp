#include "kernels/cuda/evaluate/form_tables.hpp"

#include <utility>

#include "core/system/table.hpp"

namespace qrcuda::gpu {
namespace {

template <class T>
void append(std::vector<T>& all, const std::vector<T>& more) {
  all.insert(all.end(), more.begin(), more.end());
}

}  // namespace

FormTables::FormTables(const Batch& batch, std::vector<const Group*> groups, const Kernels& kernels,
                       CUstream stream)
    : block_of_row_(batch.block_of, stream) {
  std::ranges::stable_sort(groups, {}, [&](const Group* group) {
    return std::pair(group->stage, kernels.place_of(*batch.system, group->form).unit);
  });
  upload(batch, groups, kernels, stream);
}

device::Pass FormTables::with_tables(device::Pass pass) const {
  pass.groups = groups_.data();
  pass.group_of_tile = group_of_tile_.data();
  pass.block_of_row = block_of_row();
  return pass;
}

// Two allocations hold the tables of all the groups.
void FormTables::upload(const Batch& batch, std::span<const Group* const> own,
                        const Kernels& kernels, CUstream stream) {
  std::vector<int> indices;
  std::vector<double> numbers;
  for (const Group* group : own) {
    append(indices, group->rows);
    append(indices, group->variables);
    append(indices, group->entries);
    append(numbers, group->constants);
    append(numbers, batch.system->forms[group->form].shared);
  }
  indices_ = {indices, stream};
  numbers_ = {numbers, stream};
  if (std::ranges::any_of(
          own, [&](const Group* g) { return bool(batch.system->forms[g->form].tables); }))
    tables_ = {batch.system->tables->packed, stream};

  const int* next_index = indices_.data();
  const double* next_number = numbers_.data();
  const auto take = [](auto*& next, const auto& table) {
    return std::exchange(next, next + table.size());
  };
  std::vector<device::Group> groups;
  for (const Group* group : own) {
    groups.push_back({.rows = take(next_index, group->rows),
                      .variables = take(next_index, group->variables),
                      .entries = take(next_index, group->entries),
                      .constants = take(next_number, group->constants),
                      .shared = take(next_number, batch.system->forms[group->form].shared),
                      .tables = tables_.data(),
                      .count = group->count(),
                      .function = kernels.place_of(*batch.system, group->form).function,
                      .assigns = group->assigns ? 1 : 0});
  }
  group_of_tile_ = {plan_launches(batch, own, kernels, groups), stream};
  groups_ = {groups, stream};
}

// Groups come by stage and then by unit, so the tiles of one unit in one stage are contiguous.
std::vector<int> FormTables::plan_launches(const Batch& batch, std::span<const Group* const> own,
                                           const Kernels& kernels,
                                           std::vector<device::Group>& groups) {
  std::vector<int> group_of_tile;
  for (size_t k = 0; k < groups.size(); ++k) {
    const int unit = kernels.place_of(*batch.system, own[k]->form).unit;
    const int tiles = (groups[k].count + device::tile_size - 1) / device::tile_size;
    groups[k].first_tile = static_cast<int>(group_of_tile.size());
    group_of_tile.insert(group_of_tile.end(), tiles, static_cast<int>(k));
    stages_.resize(own[k]->stage + 1);
    std::vector<Stretch>& stage = stages_.back();
    if (stage.empty() || stage.back().unit != unit) {
      stage.push_back({unit, groups[k].first_tile, 0});
    }
    stage.back().tiles += tiles;
  }
  return group_of_tile;
}

}  // namespace qrcuda::gpu
