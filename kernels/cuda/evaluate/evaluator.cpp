#include "kernels/cuda/evaluate/evaluator.hpp"

#include <utility>

#include "kernels/cuda/linear/device_solver.hpp"

namespace qrcuda::gpu {

DeviceEvaluator::DeviceEvaluator(const Batch& batch, const Box& box, int most_candidates,
                                 const Environment& environment)
    : batch_(batch),
      kernels_(environment.kernels),
      context_(environment.context),
      box_(box),
      cpu_(environment.cpu),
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
  closing_.emplace(context_);
  finish();
}

void DeviceEvaluator::set_point(std::span<const double> point) {
  const CurrentContext current(context_);
  point_.upload(point, stream_.get());
  host_rows_.set_point(point);
  search_.set_bounds(box_);
  wait_for(stream_.get());
}

std::span<const double> DeviceEvaluator::point() {
  const CurrentContext current(context_);
  point_.download(stream_.get());
  wait_for(stream_.get());
  return point_.host();
}

RowValues DeviceEvaluator::linearize(const Flags& active) {
  const CurrentContext current(context_);
  evaluate(active);
  return download();
}

std::span<const double> DeviceEvaluator::residuals_at(std::span<double> point,
                                                      const Flags& active) {
  if (!on_cpu_) on_cpu_ = cpu_.make_evaluator(batch_, box_, 1);
  return on_cpu_->residuals_at(point, active);
}

void DeviceEvaluator::evaluate(const Flags& active) {
  rows_.set_active(active);
  rows_.evaluate({point_.device(), residual_.device(), size_.device(), jacobian_.device()}, 1);
  host_rows_.linearize(active);
  wait_for(stream_.get());
}

RowValues DeviceEvaluator::download() {
  for (auto* array : {&point_, &residual_, &size_, &jacobian_}) array->download(stream_.get());
  wait_for(stream_.get());
  host_rows_.copy_into({residual_.host(), size_.host(), jacobian_.host()});
  return {point_.host(), residual_.host(), size_.host(), jacobian_.host()};
}

void DeviceEvaluator::complete_on_device() {
  const std::vector<Index>& rows = host_rows_.rows();
  if (rows.empty()) return;
  if (parcels_.empty()) {
    std::vector<Index> entries;
    for (const Index row : rows) {
      for (Index k = batch_.row_start[row]; k < batch_.row_start[row + 1]; ++k)
        entries.push_back(k);
    }
    for (const auto* places : {&rows, &rows, &std::as_const(entries)}) {
      parcels_.emplace_back(*places, stream_.get());
    }
  }
  host_rows_.copy_into({residual_.host(), size_.host(), jacobian_.host()});
  send(parcels_[0], residual_);
  send(parcels_[1], size_);
  send(parcels_[2], jacobian_);
}

void DeviceEvaluator::send(Parcel& parcel, const MirroredArray<double>& array) {
  std::ranges::transform(parcel.places, parcel.values.host().begin(),
                         [&](Index place) { return array.host()[place]; });
  parcel.values.upload(stream_.get());
  const int count = static_cast<int>(parcel.places.size());
  StepKernels(kernels_.step_library(), stream_.get())
      .run(
          "scatter", count,
          device::Move{parcel.values.device(), parcel.device_places.data(), array.device(), count});
}

DeviceDirections::Parts DeviceEvaluator::parts() const {
  return {batch_,
          kernels_.step_library(),
          stream_.get(),
          point_.device(),
          residual_.device(),
          size_.device(),
          jacobian_.device(),
          search_.direction(),
          search_.weights()};
}

void DeviceEvaluator::set_direction(std::span<const double> direction,
                                    std::span<const double> weights) {
  const CurrentContext current(context_);
  set_direction(Flags(batch_.block_count(), 1), direction, weights);
}

void DeviceEvaluator::set_direction(const Flags& blocks, std::span<const double> direction,
                                    std::span<const double> weights) {
  search_.set_direction(blocks, direction, weights);
}

void DeviceEvaluator::try_steps(const Flags& active, Round round, std::span<const StepGoal> goals,
                                std::span<StepChoice> choices) {
  const CurrentContext current(context_);
  search_.run(active, round, goals, choices);
}

}  // namespace qrcuda::gpu
