#pragma once

#include "hosts/chart/chart.hpp"
#include "hosts/studies/tables.hpp"
#include "hosts/sweep/sink.hpp"
#include "solver/statistics/summariser.hpp"

namespace qrcuda::studies {

// The statistics of a sweep's outputs, in bounded memory. Give it the rows as to any sink.
class Uncertainty : public sweep::Sink {
 public:
  Uncertainty(const sweep::Cases& cases, const sweep::Columns& columns);

  void add(const sweep::Row& row) override {
    summariser_.add(row.inputs, row.status, row.route, row.results);
  }

  // In the units that the variables are shown in: a row for each output; and one for each input,
  // the most influential first, with the share of each output's variance that it explains.
  Table table();
  Table ranking() const;
  // What share of the rows failed, or went round a fold. Empty if none did.
  std::vector<std::string> remarks() const;
  std::string text();
  // The members `summary`, `failed_share` and `folded_share`, in SI.
  nlohmann::ordered_json json();
  // A histogram of each of the first outputs, and the ranking of its inputs.
  chart::Figure figure();

 private:
  // The inputs by their influence on this output, the greatest first.
  static std::vector<size_t> ranked(std::span<const double> influences);
  chart::Chart histogram(size_t output);
  chart::Chart influences(size_t output) const;

  std::vector<NamedValue> inputs_, outputs_;
  statistics::Summariser summariser_;
};

}  // namespace qrcuda::studies
