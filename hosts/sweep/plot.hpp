#pragma once

#include "hosts/chart/chart.hpp"
#include "hosts/sweep/inputs/cases.hpp"
#include "hosts/sweep/sink.hpp"

namespace qrcuda::sweep {

// The outputs against the last input, in the units that they are shown in. It keeps a bounded
// sample.
class Plot : public Sink {
 public:
  // For two inputs. Left to itself, it draws curves if they are few enough to tell apart.
  enum class Style { Automatic, Curves, Contours };

  Plot(const Cases& cases, const Columns& columns);

  void add(const Row& row) override;
  chart::Figure figure(Style style = Style::Automatic) const;

 private:
  // Scenarios that differ only in the last input; or all those of a table without a grid.
  struct Run {
    std::string name;
    double first_input;
    std::vector<double> x;
    std::vector<std::vector<double>> outputs;  // In SI base units.
  };

  std::string name_of_run(const Row& row) const;
  void add_failure(const Row& row);
  chart::Series curve(const Run& run, size_t output, const Unit& unit, std::string name) const;
  std::string omissions(bool has_contours) const;
  chart::Figure by_dimension() const;
  chart::Chart family(size_t output) const;
  chart::Chart contours(size_t output) const;

  std::vector<NamedValue> inputs_, outputs_;
  chart::Axis x_, y_;
  bool has_grid_;
  std::int64_t run_length_, run_count_, next_ = 0;
  std::vector<Run> runs_;
  std::vector<chart::Point> failures_;  // By the last input and the first.
  std::int64_t failure_count_ = 0, failure_stride_ = 1;
};

}  // namespace qrcuda::sweep
