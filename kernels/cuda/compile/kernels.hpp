#pragma once

#include "codegen/cuda_source.hpp"
#include "core/support/function_ref.hpp"
#include "kernels/cuda/compile/form_plan.hpp"
#include "kernels/cuda/compile/kernel_cache.hpp"
#include "kernels/cuda/driver.hpp"

namespace qrcuda::gpu {

// A system's kernels, compiled or taken from the cache, and loaded.
class Kernels {
 public:
  // Forms that were compiled together, and share their two kernels.
  struct Unit {
    std::string name;  // In the cache.
    Library library;
    CUfunction residuals = nullptr;
    CUfunction gradients = nullptr;
  };
  struct Place {
    int unit = -1;  // -1 for a form that is split, or left to the CPU.
    int function = 0;
  };
  struct SearchKernels {
    CUfunction form_candidates, place_host_rows, reduce_norms, pick_candidates, accept_candidates;
  };

  Kernels(const System& system, const Settings& settings, int capability,
          const std::atomic<bool>& cancel, Startup& startup);

  const Unit& unit(int number) const { return units_[number]; }
  const Settings& settings() const { return settings_; }
  const FormPlan& plan() const { return plan_; }
  // Of a form of the system, or of the plan's pieces.
  Place place_of(const System& owner, Index form) const {
    return places_[plan_.number_of(owner, form)];
  }
  // Whole or in pieces.
  bool has(Index form) const { return places_[form].unit >= 0 || plan_.is_split(form); }
  const SearchKernels& search() const { return search_; }
  // Each is compiled when first needed.
  const Library& step_library() const;
  const Library& scenario_library() const;
  const Library& term_library() const;

 private:
  const Library& loaded(Library& library, FunctionRef<std::string()> source) const;
  bool is_fused() const { return settings_.launch == Launch::Fused; }
  Place find_in_cache(const codegen::DeviceForm& form);
  void add_units(std::span<const codegen::DeviceForm> forms, std::span<const Index> numbers,
                 const std::atomic<bool>& cancel, Startup& startup);
  void add_unit(std::string name, Library library);
  Library load_cached(const std::string& name) const;
  std::vector<Library> load_all(const std::vector<std::string>& sources,
                                const std::atomic<bool>& cancel, Startup& startup) const;

  Settings settings_;
  int capability_;
  KernelCache cache_;
  mutable Library step_library_, scenario_library_, term_library_;
  FormPlan plan_;
  std::vector<Unit> units_;
  std::vector<Place> places_;
  Library search_library_;
  SearchKernels search_{};
};

}  // namespace qrcuda::gpu
