#include "kernels/cuda/timings.hpp"

#include "kernels/cuda/evaluate/row_launcher.hpp"

namespace qrcuda::gpu {
namespace {

template <class Work>
Timing time_on(const Stream& stream, const Work& work) {
  return time_runs([&] {
    work();
    wait_for(stream.get());
  });
}

}  // namespace

PassTimes time_pass(const Batch& batch, const Kernels& kernels, Launch launch,
                    std::span<const double> points, PassOutputs& outputs, int turns) {
  MirroredArray<double> at(points.size());
  MirroredArray<double> residuals(outputs.residuals.size());
  MirroredArray<double> jacobians(outputs.jacobians.size());
  const DeviceArray<double> sizes(outputs.jacobians.empty() ? 0 : outputs.residuals.size());
  const Stream stream = make_stream();
  RowLauncher rows(batch, kernels, launch, stream.get());
  rows.set_active(Flags(batch.block_count(), 1));
  at.upload(points, stream.get());
  const auto vectors = static_cast<int>(points.size() / batch.point_size());
  PassTimes times;
  times.kernels = time_runs([&] {
    for (int turn = 0; turn < turns; ++turn) {
      rows.evaluate({at.device(), residuals.device(), sizes.data(), jacobians.device()}, vectors);
      wait_for(stream.get());
    }
  });
  times.transfers = time_on(stream, [&] {
    at.upload(stream.get());
    residuals.download(stream.get());
    jacobians.download(stream.get());
  });
  std::ranges::copy(residuals.host(), outputs.residuals.begin());
  std::ranges::copy(jacobians.host(), outputs.jacobians.begin());
  return times;
}

CopyRates time_copies() {
  // Well above any cache of the device.
  const size_t bytes = std::min<size_t>(256 << 20, free_memory() / 32);
  MirroredArray<char> pinned(bytes);
  const DeviceArray<char> target(bytes);
  const std::vector<char> pageable(bytes, 1);
  const Stream stream = make_stream();
  const auto rate = [&](const auto& copy) { return double(bytes) / time_on(stream, copy).median; };
  CopyRates rates;
  rates.pinned = rate([&] { pinned.upload(stream.get()); });
  rates.pageable =
      rate([&] { copy_to_device(target.data(), pageable.data(), bytes, stream.get()); });
  // Each byte is both read and written.
  rates.on_device =
      2 * rate([&] { copy_on_device(target.data(), pinned.device(), bytes, stream.get()); });
  return rates;
}

}  // namespace qrcuda::gpu
