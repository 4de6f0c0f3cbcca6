#include "kernels/cuda/newton/search.hpp"

#include <utility>

#include "kernels/cuda/evaluate/chunks.hpp"

namespace qrcuda::gpu {

using device::search_threads;

DeviceSearch::DeviceSearch(const Batch& batch, int most_candidates, const Parts& parts)
    : batch_(batch),
      parts_(parts),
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
  const Chunks plan = plan_chunks(batch);
  chunk_count_ = plan.chunks.size();
  chunks_ = {plan.chunks, parts.stream};
  chunk_start_ = {plan.start, parts.stream};
  direction_.upload(parts.stream);
  weights_.upload(parts.stream);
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

void DeviceSearch::set_direction(const Flags& blocks, std::span<const double> direction,
                                 std::span<const double> weights) {
  update_host();
  for (Index block = 0; block < batch_.block_count(); ++block) {
    const Index first = batch_.block_start[block];
    const Index size = blocks[block] != 0 ? batch_.block_start[block + 1] - first : 0;
    std::ranges::copy(direction.subspan(first, size), direction_.host().begin() + first);
    std::ranges::copy(weights.subspan(first, size), weights_.host().begin() + first);
  }
  direction_.upload(parts_.stream);
  weights_.upload(parts_.stream);
}

void DeviceSearch::update_host() {
  if (!std::exchange(host_is_behind_, false)) return;
  direction_.download(parts_.stream);
  weights_.download(parts_.stream);
  wait_for(parts_.stream);
}

int DeviceSearch::saturation_point(int most) {
  parts_.rows.set_active(Flags(batch_.block_count(), 1));
  const auto seconds_for = [&](int count) {
    const auto pass = [&] {
      launch_over(parts_.kernels.search().form_candidates, argument_.point_size, count);
      parts_.rows.evaluate({candidates_.data(), residuals_.data()}, count);
      wait_for(parts_.stream);
    };
    return time_runs(pass, 0).median;
  };
  const double for_one = seconds_for(1);
  int count = 1;
  while (2 * count <= most && is_unsaturated(seconds_for(2 * count), for_one)) count *= 2;
  return count;
}

void DeviceSearch::run(const Flags& active, Round round, std::span<const StepGoal> goals,
                       std::span<StepChoice> choices) {
  const Kernels::SearchKernels& kernels = parts_.kernels.search();
  if (argument_.host_row_count > 0) update_host();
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

void DeviceSearch::launch_over(CUfunction kernel, size_t items, int vectors) const {
  launch(kernel, (items + search_threads - 1) / search_threads, vectors, search_threads,
         parts_.stream, &argument_);
}

}  // namespace qrcuda::gpu
