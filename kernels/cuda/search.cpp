#include "kernels/cuda/search.hpp"

namespace qrcuda::gpu {

using device::search_threads;

DeviceSearch::DeviceSearch(const Batch& batch, int most_candidates, const Parts& parts)
    : parts_(parts),
      direction_(batch.size()),
      weights_(batch.size()),
      host_residuals_(most_candidates * parts.host_rows.rows().size()),
      goals_(batch.block_count()),
      choices_(batch.block_count()),
      lower_(batch.size()),
      upper_(batch.size()),
      candidates_(size_t(most_candidates) * batch.point_size()),
      residuals_(size_t(most_candidates) * batch.size()),
      host_rows_(parts.host_rows.rows(), parts.stream) {
  plan_chunks(batch);
  partial_norms_ = DeviceArray<double>(most_candidates * chunk_count_);
  choices_.upload(parts.stream);  // Downloads cover the inactive blocks too.
  argument_ = {.point = parts.point,
               .direction = direction_.device(),
               .lower = lower_.data(),
               .upper = upper_.data(),
               .weights = weights_.device(),
               .block_of_row = parts.rows.block_of_row(),
               .active = parts.rows.active(),
               .goals = goals_.device(),
               .choices = choices_.device(),
               .chunk_start = chunk_start_.data(),
               .chunks = chunks_.data(),
               .host_rows = host_rows_.data(),
               .candidates = candidates_.data(),
               .residuals = residuals_.data(),
               .partial_norms = partial_norms_.data(),
               .host_residuals = host_residuals_.device(),
               .point_size = batch.point_size(),
               .row_count = batch.size(),
               .chunk_count = static_cast<long long>(chunk_count_),
               .host_row_count = std::ssize(parts.host_rows.rows()),
               .block_count = batch.block_count()};
}

void DeviceSearch::set_bounds(const Box& box) {
  lower_.assign(box.lower, parts_.stream);
  upper_.assign(box.upper, parts_.stream);
}

void DeviceSearch::set_direction(std::span<const double> direction,
                                 std::span<const double> weights) {
  direction_.upload(direction, parts_.stream);
  weights_.upload(weights, parts_.stream);
}

void DeviceSearch::run(const Flags& active, Round round, std::span<const StepGoal> goals,
                       std::span<StepChoice> choices) {
  const Kernels::SearchKernels& kernels = parts_.kernels.search();
  argument_.first_halving = round.first;
  argument_.candidate_count = round.count;
  argument_.lowest_norm = round.lowest_norm ? 1 : 0;
  parts_.rows.set_active(active);
  goals_.upload(goals, parts_.stream);
  launch_over(kernels.form_candidates, argument_.point_size, round.count);
  parts_.rows.evaluate({candidates_.data(), residuals_.data()}, round.count);

  parts_.host_rows.evaluate_candidates(active, round, direction_.host(), host_residuals_.host());
  host_residuals_.upload(parts_.stream);
  launch_over(kernels.place_host_rows, argument_.host_row_count, round.count);

  launch_over(kernels.reduce_norms, chunk_count_ * search_threads, round.count);
  launch_over(kernels.pick_candidates, argument_.block_count, 1);
  launch_over(kernels.accept_candidates, argument_.row_count, 1);
  choices_.download(parts_.stream);
  wait_for(parts_.stream);

  for (size_t block = 0; block < active.size(); ++block) {
    if (active[block] != 0) choices[block] = choices_.host()[block];
  }
  parts_.host_rows.accept(active, direction_.host(), choices);
}

// Enough chunks to spread a large block over the device, few enough for one thread to add up.
void DeviceSearch::plan_chunks(const Batch& batch) {
  constexpr int least_rows = 8 * search_threads;
  constexpr int most_chunks = 64;
  std::vector<device::Chunk> chunks;
  std::vector<int> chunk_start{0};
  for (Index block = 0; block < batch.block_count(); ++block) {
    const Index first = batch.block_start[block];
    const Index last = batch.block_start[block + 1];
    const int rows = std::max(least_rows, (last - first) / most_chunks + 1);
    for (Index row = first; row < last; row += rows) {
      chunks.push_back({block, row, std::min(row + rows, last)});
    }
    chunk_start.push_back(static_cast<int>(chunks.size()));
  }
  chunk_count_ = chunks.size();
  chunks_ = {chunks, parts_.stream};
  chunk_start_ = {chunk_start, parts_.stream};
}

void DeviceSearch::launch_over(CUfunction kernel, size_t items, int vectors) const {
  launch(kernel, (items + search_threads - 1) / search_threads, vectors, search_threads,
         parts_.stream, &argument_);
}

}  // namespace qrcuda::gpu
