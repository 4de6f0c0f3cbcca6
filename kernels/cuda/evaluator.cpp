#include "kernels/cuda/evaluator.hpp"

namespace qrcuda::gpu {

DeviceEvaluator::DeviceEvaluator(const Batch& batch, const Box& box, int most_candidates,
                                 const Environment& environment)
    : context_(environment.context),
      box_(box),
      stream_(make_stream()),
      point_(batch.point_size()),
      residual_(batch.size()),
      size_(batch.size()),
      jacobian_(batch.entry_count()),
      rows_(batch, environment.kernels, environment.launch, stream_.get()),
      host_rows_(batch, box, environment.kernels, environment.cpu),
      search_(batch, most_candidates,
              {environment.kernels, rows_, host_rows_, point_.device(), stream_.get()}) {
  // Downloads also cover entries that no kernel writes.
  for (auto* array : {&residual_, &size_, &jacobian_}) array->upload(stream_.get());
  wait_for(stream_.get());
}

DeviceEvaluator::~DeviceEvaluator() {
  context_.enter();
  cuStreamSynchronize(stream_.get());
}

void DeviceEvaluator::set_point(std::span<const double> point) {
  context_.enter();
  point_.upload(point, stream_.get());
  host_rows_.set_point(point);
  search_.set_bounds(box_);
  wait_for(stream_.get());
}

std::span<const double> DeviceEvaluator::point() {
  context_.enter();
  point_.download(stream_.get());
  wait_for(stream_.get());
  return point_.host();
}

Linearization DeviceEvaluator::linearize(const Flags& active) {
  context_.enter();
  rows_.set_active(active);
  rows_.evaluate({point_.device(), residual_.device(), size_.device(), jacobian_.device()}, 1);
  for (auto* array : {&point_, &residual_, &size_, &jacobian_}) array->download(stream_.get());
  host_rows_.linearize(active);
  wait_for(stream_.get());
  host_rows_.copy_into({residual_.host(), size_.host(), jacobian_.host()});
  return {point_.host(), residual_.host(), size_.host(), jacobian_.host()};
}

void DeviceEvaluator::set_direction(std::span<const double> direction,
                                    std::span<const double> weights) {
  context_.enter();
  search_.set_direction(direction, weights);
}

void DeviceEvaluator::try_steps(const Flags& active, Round round, std::span<const StepGoal> goals,
                                std::span<StepChoice> choices) {
  context_.enter();
  search_.run(active, round, goals, choices);
}

}  // namespace qrcuda::gpu
