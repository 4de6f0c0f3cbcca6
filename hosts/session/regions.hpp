#pragma once

#include "core/support/function_ref.hpp"
#include "core/system/state.hpp"
#include "plugin/host/solver.hpp"

namespace qrcuda {

class Model;

// A conditional model's booleans, which choose its equations and have to agree with its values.
class Regions {
 public:
  virtual ~Regions() = default;

  virtual Flags region() const = 0;
  virtual void set_region(const Flags& region) = 0;
  virtual bool is_fixed(size_t boolean) const = 0;
  // Makes the booleans agree with the present values, as far as it can.
  virtual void settle() = 0;
  // The logical relations that do not hold, each with its place.
  virtual std::vector<std::string> denied() = 0;
};

// Solves with the present region's equations, with these settings after the user's.
using SolveRegion = FunctionRef<Report(const plugin::Settings&)>;

// Solves in one region after another, until a solution lies in the region whose equations it
// solves. Otherwise the model is left at the first solution, or else at the first failure.
Report solve_regions(Model& model, Regions& regions, SolveRegion solve);

}  // namespace qrcuda
