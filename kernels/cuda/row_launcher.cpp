#include "kernels/cuda/row_launcher.hpp"

#include <utility>

namespace qrcuda::gpu {
namespace {

// A single launch stays on the main stream.
size_t side_streams_for(size_t launches, Launch mode) {
  return launches > 1 && mode != Launch::Serial ? std::min<size_t>(launches, 16) : 0;
}

template <class T>
void append(std::vector<T>& all, const std::vector<T>& more) {
  all.insert(all.end(), more.begin(), more.end());
}

// Makes `follower` wait for all that `leader` has been given so far.
void follow(CUstream leader, CUstream follower, const Event& event) {
  check(cuEventRecord(event.get(), leader), "record an event");
  check(cuStreamWaitEvent(follower, event.get(), 0), "wait for an event");
}

}  // namespace

RowLauncher::RowLauncher(const Batch& batch, const Kernels& kernels, Launch mode, CUstream stream)
    : batch_(batch),
      kernels_(kernels),
      mode_(mode),
      stream_(stream),
      block_of_row_(batch.block_of, stream),
      active_(batch.block_count()),
      event_(make_event()) {
  for (const Group& group : batch.groups) {
    if (kernels.has(group.form)) own_groups_.push_back(&group);
  }
  std::ranges::stable_sort(own_groups_, {}, [&](const Group* group) {
    return std::pair(group->stage, kernels.place_of(group->form).unit);
  });
  upload_tables();
  for (const std::vector<Stretch>& stage : stages_) {
    const size_t wanted = side_streams_for(stage.size(), mode_);
    while (side_streams_.size() < wanted) side_streams_.push_back(make_stream());
  }
}

void RowLauncher::evaluate(const Buffers& buffers, int vectors) {
  // Launches cost more than small kernels, so streams pay only inside a graph.
  if (mode_ == Launch::Streams || side_streams_.empty()) return issue(buffers, vectors);
  Graph& graph = graphs_[{buffers.points, buffers.jacobians, vectors}];
  if (!graph) graph = capture(buffers, vectors);
  check(cuGraphLaunch(graph.get(), stream_), "launch a graph");
}

// Two allocations hold all the tables.
void RowLauncher::upload_tables() {
  std::vector<int> indices;
  std::vector<double> numbers;
  for (const Group* group : own_groups_) {
    append(indices, group->rows);
    append(indices, group->variables);
    append(indices, group->entries);
    append(numbers, group->constants);
    append(numbers, batch_.system->forms[group->form].shared);
  }
  indices_ = {indices, stream_};
  numbers_ = {numbers, stream_};

  const int* next_index = indices_.data();
  const double* next_number = numbers_.data();
  const auto take = [](auto*& next, const auto& table) {
    return std::exchange(next, next + table.size());
  };
  std::vector<device::Group> groups;
  for (const Group* group : own_groups_) {
    groups.push_back({.rows = take(next_index, group->rows),
                      .variables = take(next_index, group->variables),
                      .entries = take(next_index, group->entries),
                      .constants = take(next_number, group->constants),
                      .shared = take(next_number, batch_.system->forms[group->form].shared),
                      .count = group->count(),
                      .function = kernels_.place_of(group->form).function,
                      .assigns = group->assigns ? 1 : 0});
  }
  plan_launches(groups);
  groups_ = {groups, stream_};
}

// Groups come by stage and then by unit, so the tiles of one unit in one stage are contiguous.
void RowLauncher::plan_launches(std::vector<device::Group>& groups) {
  std::vector<int> group_of_tile;
  for (size_t k = 0; k < groups.size(); ++k) {
    const int unit = kernels_.place_of(own_groups_[k]->form).unit;
    const int tiles = (groups[k].count + device::tile_size - 1) / device::tile_size;
    groups[k].first_tile = static_cast<int>(group_of_tile.size());
    group_of_tile.insert(group_of_tile.end(), tiles, static_cast<int>(k));
    if (k == 0 || own_groups_[k]->stage != own_groups_[k - 1]->stage) stages_.emplace_back();
    std::vector<Stretch>& stage = stages_.back();
    if (stage.empty() || stage.back().unit != unit) {
      stage.push_back({unit, groups[k].first_tile, 0});
    }
    stage.back().tiles += tiles;
  }
  group_of_tile_ = {group_of_tile, stream_};
}

void RowLauncher::issue(const Buffers& buffers, int vectors) {
  device::Pass pass{groups_.data(), group_of_tile_.data(), block_of_row(),
                    active(),       buffers.points,        buffers.residuals,
                    buffers.sizes,  buffers.jacobians,     batch_.point_size(),
                    batch_.size(),  batch_.entry_count()};
  pass.lane_bits = buffers.lane_bits;
  pass.bundles = buffers.bundles;
  if (pass.lane_bits != 0)
    pass.point_size = pass.row_count = pass.entry_count = buffers.bundle_stride;
  for (const std::vector<Stretch>& stage : stages_) {
    const auto sides = std::span(side_streams_).first(side_streams_for(stage.size(), mode_));
    for (const Stream& side : sides) follow(stream_, side.get(), event_);
    for (size_t k = 0; k < stage.size(); ++k) {
      const Kernels::Unit& unit = kernels_.unit(stage[k].unit);
      pass.first_tile = stage[k].first_tile;
      launch(buffers.jacobians == nullptr ? unit.residuals : unit.gradients, stage[k].tiles,
             vectors, device::tile_size, sides.empty() ? stream_ : sides[k % sides.size()].get(),
             &pass);
    }
    for (const Stream& side : sides) follow(side.get(), stream_, event_);
  }
}

Graph RowLauncher::capture(const Buffers& buffers, int vectors) {
  check(cuStreamBeginCapture(stream_, CU_STREAM_CAPTURE_MODE_THREAD_LOCAL), "capture a graph");
  CUgraph recorded = nullptr;
  std::exception_ptr failure;
  try {
    issue(buffers, vectors);
  } catch (const Error&) {
    failure = std::current_exception();  // The capture has to end all the same.
  }
  const CUresult ended = cuStreamEndCapture(stream_, &recorded);
  const std::unique_ptr<CUgraph_st, Destroy<cuGraphDestroy>> owner(recorded);
  if (failure) std::rethrow_exception(failure);
  check(ended, "capture a graph");
  CUgraphExec graph = nullptr;
  check(cuGraphInstantiateWithFlags(&graph, recorded, 0), "prepare a graph");
  return Graph(graph);
}

}  // namespace qrcuda::gpu
