#pragma once

#include "core/support/stopwatch.hpp"
#include "hosts/session/session.hpp"
#include "hosts/sweep/plot.hpp"

namespace qrcuda::gui {

// One sweep of the window, with all its rows. It is made on the worker, and never changes after.
class SweepRun : private sweep::Sink {
 public:
  struct Wish {
    std::vector<std::pair<std::string, std::string>> sides;  // Each a name, and its values as text.
    std::vector<std::string> outputs;
  };
  using ShowPlot = std::function<void(const sweep::Plot&)>;

  // Shows the plot from time to time. Throws InputError.
  SweepRun(const Wish& wish, Session& session, const plugin::Controls& controls, ShowPlot show);

  const sweep::Columns& columns() const { return columns_; }
  const sweep::Summary& summary() const { return summary_; }
  const sweep::Plot& plot() const { return plot_; }
  sweep::Row row(size_t number) const;
  std::string csv() const;

  // Puts the model back as it was swept, and solves it for a row's inputs.
  Report load(size_t number, Session& session, const plugin::Controls& controls) const;

 private:
  void add(const sweep::Row& row) override;
  void flush() override;

  sweep::Cases cases_;
  sweep::Columns columns_;
  sweep::Plot plot_;
  Model::Image base_;
  sweep::Summary summary_;
  std::vector<double> inputs_, results_;
  std::vector<Status> statuses_;
  std::vector<Route> routes_;
  ShowPlot show_;
  Stopwatch since_shown_;
};

}  // namespace qrcuda::gui
