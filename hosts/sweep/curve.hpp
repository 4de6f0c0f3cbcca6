#pragma once

#include "hosts/chart/chart.hpp"
#include "hosts/session/session.hpp"
#include "hosts/sweep/setup.hpp"

namespace qrcuda::sweep {

// A curve of roots over one input, as the programs show it.
class Curve {
 public:
  // Traces it. `range` is "FROM:TO" or "FROM:TO:COUNT", with bare numbers in SI, or else in the
  // units that the input is shown in. Throws InputError.
  Curve(Session& session, const plugin::Controls& controls, std::string_view input,
        std::string_view range, bool is_bare_si, const ColumnChoice& choice);

  const Columns& columns() const { return columns_; }
  const Report& report() const { return tracing_.report; }
  // The points in the order met, and the folds among them.
  size_t size() const { return tracing_.inputs.size(); }
  Row row(size_t point) const;
  bool is_fold(size_t point) const { return tracing_.is_fold[point] != 0; }

  // "41 points and 2 folds", and then a line for each fold.
  std::vector<std::string> summary() const;
  // Their rows leave the folds out.
  std::string csv() const;
  std::string json(std::span<const std::string> notes, bool has_rows = true) const;
  chart::Figure figure() const;

 private:
  Columns columns_;
  Tracing tracing_;
};

}  // namespace qrcuda::sweep
