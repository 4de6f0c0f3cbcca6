#pragma once

#include "hosts/chart/chart.hpp"
#include "hosts/session/session.hpp"
#include "hosts/studies/ranges.hpp"
#include "hosts/studies/tables.hpp"
#include "hosts/sweep/inputs/case_table.hpp"

namespace qrcuda::studies {

// Least squares, as the programs show it.
class Fit {
 public:
  // Fits from the model's present solution. If that converges, the model is left solved with the
  // estimates, and otherwise as it was. Throws InputError.
  Fit(Session& session, const plugin::Controls& controls, std::vector<Range> parameters,
      sweep::CaseTable experiments);

  const Fitting& result() const { return fitting_; }
  const Report& report() const { return fitting_.report; }

  // In the units that the variables are shown in: the estimates with their standard errors, and
  // their correlations.
  Table table() const;
  Table correlations() const;
  // "converged: 12 measurements, sum of squares 0.5"
  std::string headline() const;
  std::string text() const;
  // `shown` are values of the fitted model.
  std::string json(std::span<const NamedValue> shown = {},
                   std::span<const std::string> notes = {}) const;
  // A row for each experiment, with what was measured and what is computed.
  std::string csv(bool has_model_units) const;
  chart::Figure figure() const;

 private:
  void adopt_estimates(Session& session, const plugin::Controls& controls);
  void caution_of_scales();
  chart::Chart panel(size_t output, bool is_parity) const;

  std::vector<Range> parameters_;
  sweep::CaseTable experiments_;
  Fitting fitting_;
};

// Gives each measurement of a variable a standard deviation, such as "0.5{K}" or "2%"; and the same
// by phrases "NAME=2%". A bare number is in SI, or else in the units shown. These throw InputError.
void add_deviation(Model& model, size_t column, std::string_view text, sweep::CaseTable& table,
                   bool is_bare_si = true);
void add_deviations(Model& model, std::span<const std::string> phrases, sweep::CaseTable& table,
                    bool is_bare_si = true);

}  // namespace qrcuda::studies
