#include "kernels/cuda/compile/kernels.hpp"

#include <fmt/core.h>

#include "core/support/digest.hpp"
#include "core/support/parallel.hpp"
#include "kernels/cuda/compile/compiler.hpp"
#include "kernels/cuda/compile/form_groups.hpp"
#include "kernels/cuda/compile/sources.hpp"

namespace qrcuda::gpu {
namespace {

// The cache has each binary under its source's digest and, under this key, where to find a form:
// that digest and the form's number there. So a model that was edited, or that needs more of its
// forms for a sweep, compiles only those that are new.
std::string key_of(const codegen::DeviceForm& form) { return codegen::cuda_source({&form, 1}); }

}  // namespace

Kernels::Kernels(const System& system, const Settings& settings, int capability,
                 const std::atomic<bool>& cancel, Startup& startup)
    : settings_(settings),
      capability_(capability),
      cache_(settings.cache_folder, compiler_identity(capability)),
      plan_(system, settings.least_instances),
      places_(plan_.form_count()) {
  std::vector<Index> numbers;
  std::vector<codegen::DeviceForm> forms;
  for (const Index number : plan_.compiled) {
    codegen::DeviceForm form(plan_.form(number));
    if (is_fused() && (places_[number] = find_in_cache(form)).unit >= 0) continue;
    numbers.push_back(number);
    forms.push_back(std::move(form));
  }
  startup.units_from_cache = static_cast<int>(units_.size());
  add_units(forms, numbers, cancel, startup);
  const auto find = [&](const char* name) { return find_kernel(search_library_, name); };
  search_ = {find("form_candidates"), find("place_host_rows"), find("reduce_norms"),
             find("pick_candidates"), find("accept_candidates")};
}

const Library& Kernels::step_library() const {
  return loaded(step_library_, [] { return step_source(); });
}

const Library& Kernels::term_library() const {
  return loaded(term_library_, [] { return term_source(); });
}

const Library& Kernels::scenario_library() const {
  return loaded(scenario_library_, [&] { return scenario_source(settings_.tiling.warps); });
}

const Library& Kernels::loaded(Library& library, FunctionRef<std::string()> source) const {
  Startup unused;  // A cache that cannot be written has been reported already.
  if (!library) library = std::move(load_all({source()}, false, unused)[0]);
  return library;
}

Kernels::Place Kernels::find_in_cache(const codegen::DeviceForm& form) {
  const std::string entry = cache_.find(key_of(form)).value_or("");
  const size_t space = entry.find(' ');
  if (space == std::string::npos) return {};
  const std::string name = entry.substr(0, space);
  auto unit = std::ranges::find(units_, name, &Unit::name);
  if (unit == units_.end()) {
    Library library = load_cached(name);
    if (!library) return {};
    add_unit(name, std::move(library));
    unit = units_.end() - 1;
  }
  return {static_cast<int>(unit - units_.begin()), std::stoi(entry.substr(space))};
}

// The search's kernels are compiled beside the forms.
void Kernels::add_units(std::span<const codegen::DeviceForm> forms, std::span<const Index> numbers,
                        const std::atomic<bool>& cancel, Startup& startup) {
  std::vector<std::vector<size_t>> groups;
  if (is_fused()) groups = group_forms(forms);
  for (size_t k = 0; k < forms.size() && !is_fused(); ++k) groups.push_back({k});
  std::vector<std::string> sources;
  for (const std::vector<size_t>& group : groups) sources.push_back(group_source(forms, group));
  sources.push_back(search_source());
  std::vector<Library> libraries = load_all(sources, cancel, startup);
  search_library_ = std::move(libraries.back());
  for (size_t k = 0; k < groups.size(); ++k) {
    add_unit(digest(sources[k]), std::move(libraries[k]));
    for (int function = 0; const size_t form : groups[k]) {
      places_[numbers[form]] = {static_cast<int>(units_.size()) - 1, function};
      if (is_fused()) {
        cache_.store(key_of(forms[form]), fmt::format("{} {}", units_.back().name, function));
      }
      ++function;
    }
  }
}

void Kernels::add_unit(std::string name, Library library) {
  CUfunction residuals = find_kernel(library, codegen::residual_kernel);
  CUfunction gradients = find_kernel(library, codegen::gradient_kernel);
  units_.push_back({std::move(name), std::move(library), residuals, gradients});
}

// Null if there is none, or if the driver will not have it.
Library Kernels::load_cached(const std::string& name) const {
  const std::optional<std::string> binary = cache_.find(name);
  try {
    return binary ? load_library(*binary) : nullptr;
  } catch (const Error&) {
    return nullptr;
  }
}

std::vector<Library> Kernels::load_all(const std::vector<std::string>& sources,
                                       const std::atomic<bool>& cancel, Startup& startup) const {
  std::vector<Library> libraries;
  std::vector<size_t> missing;
  for (const std::string& source : sources) {
    libraries.push_back(load_cached(digest(source)));
    if (!libraries.back()) missing.push_back(libraries.size() - 1);
  }
  std::vector<std::string> binaries(missing.size());
  std::vector<std::optional<std::string>> troubles(missing.size());
  parallel_for(missing.size(), settings_.threads, [&](size_t k) {
    if (cancel) throw Error("the compilation was cancelled");
    binaries[k] = compile(sources[missing[k]], capability_).code;
    troubles[k] = cache_.store(digest(sources[missing[k]]), binaries[k]);
  });
  for (size_t k = 0; k < missing.size(); ++k) {
    libraries[missing[k]] = load_library(binaries[k]);
    if (troubles[k] && startup.warnings.empty()) {
      startup.warnings.push_back("Compiled kernels were not cached: " + *troubles[k] + '.');
    }
  }
  startup.units_compiled += static_cast<int>(missing.size());
  startup.units_from_cache += static_cast<int>(sources.size() - missing.size());
  return libraries;
}

}  // namespace qrcuda::gpu
