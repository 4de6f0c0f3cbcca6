#include "solver/measure/benchmarks.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/support/error.hpp"
#include "core/support/function_ref.hpp"
#include "core/support/text.hpp"
#include "kernels/host_stepper.hpp"
#include "solver/measure/passes.hpp"

namespace qrcuda::measure {
namespace {

Json saturation(Passes& passes) {
  constexpr int most_vectors = 4096;
  constexpr double most_bytes = 1 << 30, longest_pass = 0.05;
  const auto device = passes.open_gpu(passes.work.options.gpu_launch);
  const double bytes = double(sizeof(double)) * (passes.batch.point_size() + passes.batch.size());
  Json curve = Json::array();
  int point = 1;
  double for_one = 0;
  for (int vectors = 1; vectors <= most_vectors; vectors *= 2) {
    const gpu::PassTimes times =
        device ? passes.on_gpu(*device, vectors, false)
               : gpu::PassTimes{passes.on_cpu(passes.work.threads, vectors, false)};
    curve.push_back({{"vectors", vectors}});
    curve.back().update(json_of(times.kernels));
    curve.back()["transfer_seconds"] = times.transfers.median;
    // A plain line search waits for each candidate before the next. The CPU's curve is that
    // already.
    if (device)
      curve.back()["one_at_a_time_seconds"] =
          passes.on_gpu(*device, 1, false, vectors).kernels.median;
    if (vectors == 1) for_one = times.kernels.median;
    if (gpu::is_unsaturated(times.kernels.median, for_one)) point = vectors;
    const bool has_enough = times.kernels.median > longest_pass && vectors >= 4 * point;
    if (has_enough || 2 * vectors * bytes > most_bytes || passes.work.stop_reason()) break;
  }
  Json json = passes.describe(device.get());
  json.update(
      {{"saturation_point", point}, {"tolerance", gpu::saturation_tolerance}, {"curve", curve}});
  return json;
}

class Evaluation {
 public:
  explicit Evaluation(Passes& passes) : passes_(passes), options_(passes.work.options) {}

  Json run() && {
    add_passes("reference", [&](int n, bool slopes) { return passes_.on_reference(n, slopes); });
    for (const int threads : std::set{1, passes_.work.threads}) {
      add_passes("CPU, " + counted(threads, "thread"),
                 [&](int n, bool slopes) { return passes_.on_cpu(threads, n, slopes); });
    }
    const Batch block = largest_block();
    const Box box = passes_.work.box_of(block);
    HostStepper on_cpu(block, box, passes_.cpu, options_.stepping());
    add_step("CPU", block, on_cpu);
    const auto device = passes_.open_gpu(gpu::Launch::Fused);
    Json bandwidth;
    if (device) {
      add_launches(*device);
      add_device_steps(*device, block, box);
      bandwidth = measure_bandwidth(*device);
    }
    Json json = passes_.describe(device.get());
    json.update({{"candidates", options_.candidates},
                 {"largest_block", block.size()},
                 {"measurements", measurements_}});
    if (device) json["bytes_per_second"] = bandwidth;
    return json;
  }

 private:
  void add(std::string_view work, std::string_view place, const Timing& timing) {
    measurements_.push_back({{"work", work}, {"place", place}});
    measurements_.back().update(json_of(timing));
  }

  void add_passes(std::string_view place, FunctionRef<Timing(int, bool)> time) {
    if (passes_.work.stop_reason()) return;
    add("residuals", place, time(1, false));
    add("jacobian", place, time(1, true));
    add("candidates", place, time(options_.candidates, false));
  }

  void add_launches(gpu::DeviceBackend& fused) {
    const auto add_device = [&](std::string_view place, gpu::DeviceBackend* device) {
      if (device == nullptr) return;
      add_passes(place,
                 [&](int n, bool slopes) { return passes_.on_gpu(*device, n, slopes).kernels; });
    };
    add_device("GPU, fused", &fused);
    add_device("GPU, graph", passes_.open_gpu(gpu::Launch::Graph).get());
    add_device("GPU, streams", passes_.open_gpu(gpu::Launch::Streams).get());
    add_device("GPU, one by one", passes_.open_gpu(gpu::Launch::Serial).get());
  }

  Batch largest_block() const {
    const Schedule& schedule = passes_.analysis.schedule;
    Index largest = 0;
    for (Index block = 0; block < schedule.block_count(); ++block) {
      if (schedule.size_of(block) > schedule.size_of(largest)) largest = block;
    }
    return BatchPacker(passes_.work.system).pack(schedule, {&largest, 1});
  }

  // The first step includes the analysis. Each is checked by its backward error.
  void add_step(const std::string& place, const Batch& block, Stepper& stepper) {
    const std::vector<double> point = passes_.work.point_of(block);
    std::vector<Direction> directions(1);
    const auto step = [&] {
      stepper.start(point);
      stepper.find_directions({1}, directions);
    };
    const Stopwatch clock;
    step();
    const double first = clock.seconds();
    const Timing later = time_runs(step);
    std::string name = place;
    for (const auto& [method, count] : stepper.effort().factorizations) name += ", " + method;
    add("first direction", name, {first, first, first});
    add("direction", name, later);
  }

  void add_device_steps(gpu::DeviceBackend& device, const Batch& block, const Box& box) {
    for (const DeviceLinear linear : {DeviceLinear::Host, DeviceLinear::Cudss}) {
      Stepping stepping = options_.stepping();
      stepping.device_linear = linear;
      add_step("GPU", block, *device.make_stepper(block, box, stepping));
    }
  }

  Json measure_bandwidth(gpu::DeviceBackend& device) {
    const gpu::CopyRates rates = device.time_copies();
    const double pass = passes_.on_gpu(device, options_.candidates, false).kernels.median;
    return {{"pinned", rates.pinned},
            {"pageable", rates.pageable},
            {"ceiling", rates.on_device},
            {"achieved", options_.candidates * passes_.bytes_per_pass() / pass}};
  }

  Passes& passes_;
  const Options& options_;
  Json measurements_ = Json::array();
};

}  // namespace

std::string run(std::string_view benchmark, const System& system, const State& state,
                const Options& options, const Monitor& monitor) {
  if (benchmark != "saturation" && benchmark != "evaluate") {
    throw InputError(fmt::format("there is no benchmark {:?}", benchmark));
  }
  Passes passes(system, state, options, monitor);
  Json json{{"benchmark", benchmark}};
  json.update(benchmark == "saturation" ? saturation(passes) : Evaluation(passes).run());
  json["is_complete"] = !passes.work.stop_reason();
  return json.dump(2, ' ', false, Json::error_handler_t::replace);
}

}  // namespace qrcuda::measure
