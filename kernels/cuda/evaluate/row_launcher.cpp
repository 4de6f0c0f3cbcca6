#include "kernels/cuda/evaluate/row_launcher.hpp"

#include <utility>

namespace qrcuda::gpu {
namespace {

// A single launch stays on the main stream.
size_t side_streams_for(size_t launches, Launch mode) {
  return launches > 1 && mode != Launch::Serial ? std::min<size_t>(launches, 16) : 0;
}

// Makes `follower` wait for all that `leader` has been given so far.
void follow(CUstream leader, CUstream follower, const Event& event) {
  check(cuEventRecord(event.get(), leader), "record an event");
  check(cuStreamWaitEvent(follower, event.get(), 0), "wait for an event");
}

std::vector<const Group*> whole_groups(const Batch& batch, const Kernels& kernels) {
  std::vector<const Group*> groups;
  for (const Group& group : batch.groups) {
    if (kernels.has(group.form) && !kernels.plan().is_split(group.form)) groups.push_back(&group);
  }
  return groups;
}

}  // namespace

RowLauncher::RowLauncher(const Batch& batch, const Kernels& kernels, Launch mode, CUstream stream)
    : batch_(batch),
      kernels_(kernels),
      mode_(mode),
      stream_(stream),
      whole_(batch, whole_groups(batch, kernels), kernels, stream),
      active_(batch.block_count()),
      event_(make_event()) {
  std::map<Index, std::vector<const Group*>> split_groups;
  for (const Group& group : batch.groups) {
    if (kernels.plan().is_split(group.form)) split_groups[group.stage].push_back(&group);
    add_side_streams(whole_, group.stage);
  }
  for (const auto& [stage, groups] : split_groups) {
    const TermTables& split =
        split_.try_emplace(stage, batch, groups, kernels, stream).first->second;
    add_side_streams(split.terms, 0);
    add_side_streams(split.rests, 0);
  }
  if (split_.empty()) return;
  add_up_terms_ = find_kernel(kernels.term_library(), "add_up_terms");
  join_terms_ = find_kernel(kernels.term_library(), "join_terms");
}

// A term has a value, a size and its slopes, and about twice as many nodes.
size_t RowLauncher::scratch_estimate(const Batch& batch, const Kernels& kernels) {
  size_t nodes = 0;
  for (const Group& group : batch.groups) {
    if (kernels.plan().is_split(group.form))
      nodes += batch.system->forms[group.form].nodes.size() * group.rows.size();
  }
  return nodes;
}

void RowLauncher::add_side_streams(const FormTables& tables, Index stage) {
  const size_t wanted = side_streams_for(tables.launches_of(stage).size(), mode_);
  while (side_streams_.size() < wanted) side_streams_.push_back(make_stream());
}

void RowLauncher::evaluate(const Buffers& buffers, int vectors) {
  make_room(buffers.sizes != nullptr, std::max(buffers.most_vectors, vectors));
  // Launches cost more than small kernels, so streams pay only inside a graph.
  const bool has_many = !side_streams_.empty() || (!split_.empty() && mode_ != Launch::Serial);
  if (mode_ == Launch::Streams || !has_many) return issue(buffers, vectors);
  Graph& graph = graphs_[{buffers.points, buffers.sizes, buffers.jacobians, vectors}];
  if (!graph) graph = capture(buffers, vectors);
  check(cuGraphLaunch(graph.get(), stream_), "launch a graph");
}

// The stages take turns with the scratch space.
void RowLauncher::make_room(bool with_jacobian, size_t vectors) {
  size_t size = 0;
  for (const auto& [stage, split] : split_)
    size = std::max(size, vectors * split.scratch_size(with_jacobian));
  if (size <= scratch_size_) return;
  wait_for(stream_);
  graphs_.clear();
  scratch_size_ = 0;
  scratch_ = {};
  scratch_ = {size, stream_};
  scratch_size_ = size;
}

void RowLauncher::issue(const Buffers& buffers, int vectors) {
  const auto stride = [&](Index size) {
    return buffers.lane_bits != 0 ? buffers.bundle_stride : size;
  };
  const device::Pass pass = whole_.with_tables({.active = active(),
                                                .points = buffers.points,
                                                .residuals = buffers.residuals,
                                                .sizes = buffers.sizes,
                                                .jacobians = buffers.jacobians,
                                                .point_size = stride(batch_.point_size()),
                                                .row_count = stride(batch_.size()),
                                                .entry_count = stride(batch_.entry_count()),
                                                .lane_bits = buffers.lane_bits,
                                                .bundles = buffers.bundles});
  for (Index stage = 0; !batch_.groups.empty() && stage <= batch_.groups.back().stage; ++stage) {
    launch_forms(whole_.launches_of(stage), pass, vectors);
    if (const auto split = split_.find(stage); split != split_.end())
      launch_split(split->second, pass, vectors, std::max(buffers.most_vectors, vectors));
  }
}

void RowLauncher::launch_forms(std::span<const FormTables::Stretch> stretches, device::Pass pass,
                               int vectors) {
  const auto sides = std::span(side_streams_).first(side_streams_for(stretches.size(), mode_));
  for (const Stream& side : sides) follow(stream_, side.get(), event_);
  for (size_t k = 0; k < stretches.size(); ++k) {
    const Kernels::Unit& unit = kernels_.unit(stretches[k].unit);
    pass.first_tile = stretches[k].first_tile;
    launch(pass.sizes == nullptr ? unit.residuals : unit.gradients, stretches[k].tiles, vectors,
           device::tile_size, sides.empty() ? stream_ : sides[k % sides.size()].get(), &pass);
  }
  for (const Stream& side : sides) follow(side.get(), stream_, event_);
}

void RowLauncher::launch_split(const TermTables& split, const device::Pass& whole, int vectors,
                               int most_vectors) {
  device::Terms argument = split.argument(whole, scratch_.data(), most_vectors);
  const auto launch_over = [&](CUfunction kernel, size_t items) {
    launch(kernel, (items + device::tile_size - 1) / device::tile_size, vectors, device::tile_size,
           stream_, &argument);
  };
  launch_forms(split.terms.launches_of(0), argument.terms.pass, vectors);
  launch_over(add_up_terms_, size_t(argument.point_size) + argument.sum_count);
  launch_forms(split.rests.launches_of(0), argument.rests.pass, vectors);
  launch_over(join_terms_, argument.rest_count);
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
