#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "solver/report.hpp"

namespace qrcuda::sweep {

// Says which rows went round a fold, were reached by no path, or have a trivial or singular root.
// Its memory is bounded.
class RouteNotes {
 public:
  // Rows count from 0, and come in order.
  void add(std::int64_t first, std::span<const Status> statuses, std::span<const Route> routes);
  std::vector<std::string> notes() const;

 private:
  struct Rows {
    void add(std::int64_t row);
    // "3 rows (1, 7 to 8)".
    std::string text() const;

    std::int64_t count = 0;
    std::vector<std::array<std::int64_t, 2>> runs;  // The first few.
  };

  Rows folded_, searched_, failed_, trivial_, singular_;
};

}  // namespace qrcuda::sweep
