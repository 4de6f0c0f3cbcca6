#pragma once

#include <qrcuda.h>

#include "core/system/names.hpp"
#include "solver/report.hpp"

namespace qrcuda::plugin {

// A report in the C interface's terms, with all that it points to.
class ReportRecord {
 public:
  explicit ReportRecord(Report report);
  ReportRecord(const ReportRecord&) = delete;
  ReportRecord& operator=(const ReportRecord&) = delete;

  const qrcuda_report* get() const { return &record_; }

 private:
  Report report_;
  std::vector<qrcuda_finding> findings_;
  std::vector<const char*> notes_;
  std::vector<qrcuda_tally> factorizations_;
  std::vector<qrcuda_rescue> rescues_;
  std::vector<qrcuda_block> blocks_;
  std::vector<const double*> roots_;
  qrcuda_report record_{};
};

Report read_report(const qrcuda_report* record, const Names& names, Index variable_count);

// One that this version does not know is still no solution.
inline Status read_status(int32_t status) {
  return status >= 0 && status <= QRCUDA_INTERRUPTED ? static_cast<Status>(status)
                                                     : Status::Stalled;
}

inline qrcuda_route route_record(const Route& route) {
  return {route.folds, route.is_trivial, route.is_singular};
}
inline Route read_route(const qrcuda_route& record) {
  return {std::max(record.folds, Route::no_path), record.is_trivial != 0, record.is_singular != 0};
}

}  // namespace qrcuda::plugin
