#pragma once

#include "kernels/cuda/driver.hpp"

namespace qrcuda::gpu {

// A system's kernels, compiled or taken from the cache, and loaded.
class Kernels {
 public:
  // Forms that were compiled together, and share their two kernels.
  struct Unit {
    std::vector<Index> forms;
    CUfunction residuals = nullptr;
    CUfunction gradients = nullptr;
  };
  struct Place {
    int unit = -1;  // -1 for a form that is left to the CPU.
    int function = 0;
  };
  struct SearchKernels {
    CUfunction form_candidates, place_host_rows, reduce_norms, pick_candidates, accept_candidates;
  };

  Kernels(const System& system, const Settings& settings, int capability,
          const std::atomic<bool>& cancel, Startup& startup);

  const Unit& unit(int number) const { return units_[number]; }
  Place place_of(Index form) const { return places_[form]; }
  bool has(Index form) const { return places_[form].unit >= 0; }
  const SearchKernels& search() const { return search_; }
  // Each is compiled when first needed.
  const Library& step_library() const;
  const Library& scenario_library() const;

 private:
  const Library& loaded(Library& library, std::string (*source)()) const;
  void choose_units(const System& system, const Settings& settings);

  Settings settings_;
  int capability_;
  mutable Library step_library_, scenario_library_;
  std::vector<Unit> units_;
  std::vector<Place> places_;
  std::vector<Library> libraries_;
  SearchKernels search_{};
};

}  // namespace qrcuda::gpu
