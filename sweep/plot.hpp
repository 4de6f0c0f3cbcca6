#pragma once

#include "session/chart.hpp"
#include "sweep/cases.hpp"
#include "sweep/results.hpp"

namespace qrcuda::sweep {

// The first outputs against the last input, in their own units. It keeps a bounded sample.
class Plot : public Sink {
 public:
  Plot(const Cases& cases, const Columns& columns);

  void add(const Row& row) override;
  const chart::Chart& chart() const { return chart_; }

 private:
  std::vector<double> factors_;  // The input's, and then each series'.
  std::int64_t run_length_, point_stride_, run_stride_;
  std::int64_t next_ = 0;
  chart::Chart chart_;
};

}  // namespace qrcuda::sweep
