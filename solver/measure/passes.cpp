#include "solver/measure/passes.hpp"

#include <fmt/core.h>

#include <set>

#include "core/support/error.hpp"
#include "kernels/hardware.hpp"
#include "kernels/reference/backend.hpp"

namespace qrcuda::measure {
namespace {

Batch whole_model(const System& system, const Analysis& analysis) {
  if (analysis.status != Status::Converged || analysis.incidence.rows.empty()) {
    throw InputError("a benchmark needs a square model with some unknowns; try `qrcuda diagnose`");
  }
  return BatchPacker(system).pack(analysis.incidence.rows, analysis.incidence.unknowns);
}

template <class Numbers>
auto stretch(Numbers& all, size_t size, int vector) {
  return std::span(all).subspan(all.empty() ? 0 : size * vector, all.empty() ? 0 : size);
}

// Where the reference is undefined, anything will do.
double difference(double got, double wanted, double scale) {
  if (got == wanted || !std::isfinite(wanted + scale)) return 0;
  return std::isfinite(got) ? std::fabs(got - wanted) / scale : infinity;
}

}  // namespace

Passes::Passes(const System& system, const State& state, const Options& options,
               const Monitor& monitor)
    : analysis(system, state),
      work(system, state, analysis.incidence, options, monitor),
      batch(whole_model(system, analysis)),
      cpu(system, 1) {}

Timing Passes::on_reference(int vectors, bool with_jacobian) {
  return on_host(*reference::make_kernels(batch), vectors, with_jacobian);
}

Timing Passes::on_cpu(int threads, int vectors, bool with_jacobian) {
  cpu.set_threads(threads);
  return on_host(*cpu.make_kernels(batch), vectors, with_jacobian);
}

Timing Passes::on_host(RowKernels& kernels, int vectors, bool with_jacobian) {
  std::vector<double> at = points(vectors);
  gpu::PassOutputs got(batch, vectors, with_jacobian);
  std::vector<double> sizes(with_jacobian ? batch.size() : 0);
  const Flags all{1};
  const Timing timing = time_runs([&] {
    for (int k = 0; k < vectors; ++k) {
      kernels.evaluate(stretch(at, batch.point_size(), k), all,
                       {stretch(got.residuals, batch.size(), k), sizes,
                        stretch(got.jacobians, batch.entry_count(), k)});
    }
  });
  check(at, got, vectors);
  return timing;
}

gpu::PassTimes Passes::on_gpu(gpu::DeviceBackend& device, int vectors, bool with_jacobian,
                              int turns) {
  const std::vector<double> at = points(vectors);
  gpu::PassOutputs got(batch, vectors, with_jacobian);
  const gpu::PassTimes times = device.time_pass(batch, at, got, turns);
  check(at, got, vectors);
  return times;
}

std::unique_ptr<gpu::DeviceBackend> Passes::open_gpu(gpu::Launch launch) {
  if (work.options.backend == BackendChoice::Cpu) return nullptr;
  gpu::Settings settings = work.options.gpu_settings();
  settings.launch = launch;
  settings.least_instances = 1;
  try {
    if (std::ranges::any_of(work.system.forms, [](const Form& f) { return bool(f.callback); })) {
      throw gpu::Error("the model has rows that only the CPU can evaluate");
    }
    return gpu::load_module().open(work.system, settings, false);
  } catch (const gpu::Error& error) {
    if (work.options.backend == BackendChoice::Cuda) throw;
    notes_.push_back(fmt::format("The GPU is not measured: {}.", error.what()));
    return nullptr;
  }
}

double Passes::bytes_per_pass() const {
  size_t bytes = sizeof(double) * (size_t(batch.point_size()) + batch.size());
  for (const Group& group : batch.groups) {
    bytes += sizeof(Index) * (group.variables.size() + group.rows.size()) +
             sizeof(double) * group.constants.size();
  }
  return static_cast<double>(bytes);
}

Json Passes::describe(const gpu::DeviceBackend* device) const {
  Report counts;
  analysis.describe(counts);
  const Hardware hardware = describe_cpu();
  Json json{{"backend", device != nullptr ? "cuda" : "cpu"},
            {"equations", counts.equations},
            {"forms", counts.forms},
            {"hardware",
             {{"cpu", hardware.cpu_name}, {"threads", work.threads}, {"simd", hardware.simd}}},
            {"largest_difference", worst_difference_},
            {"notes", notes_}};
  if (device != nullptr) json["hardware"]["gpu"] = device->startup().device_name;
  return json;
}

// All different, so that a mix-up of vectors shows.
std::vector<double> Passes::points(int vectors) const {
  const std::vector<double> point = work.point_of(batch);
  std::vector<double> all;
  all.reserve(point.size() * vectors);
  for (int k = 0; k < vectors; ++k) {
    for (Index j = 0; j < batch.point_size(); ++j) {
      all.push_back(j < batch.size() ? point[j] * (1 - 1e-3 * k / vectors) : point[j]);
    }
  }
  return all;
}

void Passes::check(std::span<const double> points, const gpu::PassOutputs& got, int vectors) {
  constexpr double largest_difference = 1e-9;
  const auto kernels = reference::make_kernels(batch);
  std::vector<double> residual(batch.size());
  std::vector<double> size(batch.size());
  std::vector<double> jacobian(batch.entry_count());
  for (const int k : std::set{0, vectors / 2, vectors - 1}) {
    const auto at = stretch(points, batch.point_size(), k);
    std::vector<double> point(at.begin(), at.end());
    kernels->evaluate(point, {1}, {residual, size, jacobian});
    const auto slopes = stretch(got.jacobians, batch.entry_count(), k);
    for (Index row = 0; row < batch.size(); ++row) {
      double worst =
          difference(stretch(got.residuals, batch.size(), k)[row], residual[row], size[row]);
      for (Index e = batch.row_start[row]; e < batch.row_start[row + 1] && !slopes.empty(); ++e) {
        const double scale = size[row] / variable_scale(point[batch.columns[e]], 1e-300);
        worst = std::max(worst, difference(slopes[e], jacobian[e], std::fabs(jacobian[e]) + scale));
      }
      worst_difference_ = std::max(worst_difference_, worst);
      if (worst <= largest_difference) continue;
      throw std::runtime_error(fmt::format(
          "row {} of vector {} differs from the reference by {:.1e}", batch.rows[row], k, worst));
    }
  }
}

Json json_of(const Timing& timing) {
  return {
      {"seconds", timing.median}, {"lower_quartile", timing.low}, {"upper_quartile", timing.high}};
}

}  // namespace qrcuda::measure
