#pragma once

#include "hosts/session/session.hpp"
#include "hosts/studies/ranges.hpp"
#include "hosts/studies/tables.hpp"

namespace qrcuda::studies {

struct Goal {
  NamedValue objective;  // Its variable may be an intermediate, or none if it is an equation.
  bool is_maximized = false;
  Index equation = -1;
  std::vector<Range> decisions;
  std::vector<Range> limits;    // Which hold besides the variables' own bounds.
  std::int64_t structures = 0;  // Of which the model is the best, if it has been chosen so.
};

// The variable of this name or, for an empty one, the model's own objective. Throws InputError.
Goal goal_of(Model& model, std::string_view objective, bool is_maximized);

// A local optimum, as the programs show it.
class BestDesign {
 public:
  // Optimises from the model's present values, and leaves the model at the optimum. If it finds
  // none, the model is left as it was. Throws InputError.
  BestDesign(Session& session, const plugin::Controls& controls, Goal goal);

  const Optimum& result() const { return optimum_; }
  const Report& report() const { return optimum_.report; }
  bool is_optimal() const { return report().status == Status::Converged; }
  // "optimal", or the report's.
  std::string status() const;
  // By variable: the optimum, or else the last design. Empty if no design solved the equations.
  const std::vector<double>& point() const { return point_; }
  // The objective and the decisions, at that point.
  std::vector<NamedValue> values() const;

  // In the units that the variables are shown in: the binding limits with their prices.
  Table bindings() const;
  // "optimal: 2 decisions, after 14 trial points"
  std::string headline() const;
  // `shown` are further values of the model.
  std::string text(std::span<const NamedValue> shown) const;
  std::string json(std::span<const NamedValue> shown,
                   std::span<const std::string> notes = {}) const;

 private:
  void name_results(Model& model);
  std::vector<NamedValue> with_values(std::span<const NamedValue> shown) const;

  Goal goal_;
  Optimum optimum_;
  std::vector<double> point_;
  std::vector<NamedValue> decisions_, bound_;  // The latter by binding.
};

}  // namespace qrcuda::studies
