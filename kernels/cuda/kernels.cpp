#include "kernels/cuda/kernels.hpp"

#include "codegen/cuda_source.hpp"
#include "kernels/cuda/compiler.hpp"
#include "kernels/cuda/kernel_cache.hpp"
#include "kernels/cuda/sources.hpp"
#include "support/parallel.hpp"

namespace qrcuda::gpu {
namespace {

// NVRTC's time grows faster than a unit's size, and separate units compile in parallel.
constexpr size_t most_nodes_per_unit = 20'000;

// Intermediates are assigned on the device, so what touches them has to run there too.
bool belongs_on_device(const System& system, const Form& form, const Settings& settings) {
  if (form.callback) return false;
  return form.instance_count() >= settings.least_instances ||
         std::ranges::any_of(form.variables, [&](Index v) { return system.is_intermediate(v); });
}

// Null if there is none, or if the driver will not have it.
Library load_cached(const KernelCache& cache, const std::string& source) {
  const std::optional<std::string> binary = cache.find(source);
  try {
    return binary ? load_library(*binary) : nullptr;
  } catch (const Error&) {
    return nullptr;
  }
}

std::vector<Library> load_all(const std::vector<std::string>& sources, const Settings& settings,
                              int capability, const std::atomic<bool>& cancel, Startup& startup) {
  const KernelCache cache(settings.cache_folder, compiler_identity(capability));
  std::vector<Library> libraries;
  std::vector<size_t> missing;
  for (const std::string& source : sources) {
    libraries.push_back(load_cached(cache, source));
    if (!libraries.back()) missing.push_back(libraries.size() - 1);
  }
  std::vector<std::string> binaries(missing.size());
  std::vector<std::optional<std::string>> troubles(missing.size());
  parallel_for(missing.size(), settings.threads, [&](size_t k) {
    if (cancel) throw Error("the compilation was cancelled");
    binaries[k] = compile(sources[missing[k]], capability);
    troubles[k] = cache.store(sources[missing[k]], binaries[k]);
  });
  for (size_t k = 0; k < missing.size(); ++k) {
    libraries[missing[k]] = load_library(binaries[k]);
    if (troubles[k] && startup.warnings.empty()) {
      startup.warnings.push_back("Compiled kernels were not cached: " + *troubles[k] + '.');
    }
  }
  startup.units_compiled = static_cast<int>(missing.size());
  startup.units_from_cache = static_cast<int>(sources.size() - missing.size());
  return libraries;
}

}  // namespace

Kernels::Kernels(const System& system, const Settings& settings, int capability,
                 const std::atomic<bool>& cancel, Startup& startup)
    : settings_(settings), capability_(capability), places_(system.forms.size()) {
  choose_units(system, settings);
  std::vector<std::string> sources;
  for (const Unit& unit : units_) sources.push_back(codegen::cuda_source(system, unit.forms));
  sources.push_back(search_source());
  libraries_ = load_all(sources, settings, capability, cancel, startup);
  for (size_t k = 0; k < units_.size(); ++k) {
    units_[k].residuals = find_kernel(libraries_[k], codegen::residual_kernel);
    units_[k].gradients = find_kernel(libraries_[k], codegen::gradient_kernel);
  }
  const auto find = [&](const char* name) { return find_kernel(libraries_.back(), name); };
  search_ = {find("form_candidates"), find("place_host_rows"), find("reduce_norms"),
             find("pick_candidates"), find("accept_candidates")};
}

const Library& Kernels::step_library() const { return loaded(step_library_, step_source); }

const Library& Kernels::scenario_library() const {
  return loaded(scenario_library_, scenario_source);
}

const Library& Kernels::loaded(Library& library, std::string (*source)()) const {
  Startup unused;  // A cache that cannot be written has been reported already.
  if (!library) library = std::move(load_all({source()}, settings_, capability_, false, unused)[0]);
  return library;
}

void Kernels::choose_units(const System& system, const Settings& settings) {
  size_t nodes = 0;
  for (Index number = 0; number < std::ssize(system.forms); ++number) {
    const Form& form = system.forms[number];
    if (!belongs_on_device(system, form, settings)) continue;
    nodes += form.nodes.size();
    if (units_.empty() || settings.launch != Launch::Fused || nodes > most_nodes_per_unit) {
      units_.emplace_back();
      nodes = form.nodes.size();
    }
    places_[number] = {static_cast<int>(units_.size()) - 1,
                       static_cast<int>(units_.back().forms.size())};
    units_.back().forms.push_back(number);
  }
}

}  // namespace qrcuda::gpu
