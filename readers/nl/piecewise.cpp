#include "readers/nl/piecewise.hpp"

#include <algorithm>
#include <cmath>

namespace qrcuda::nl {
namespace {

double read_constant(Scanner& scanner) {
  const char kind = scanner.letter();
  if (kind != 'n' && kind != 's' && kind != 'l') scanner.fail("expected a slope or a breakpoint");
  const double number = kind == 'n'   ? scanner.real()
                        : kind == 's' ? scanner.short_integer()
                                      : scanner.integer();
  if (!std::isfinite(number)) scanner.fail("this slope or breakpoint is infinite");
  scanner.end_line();
  return number;
}

// With 0 among them, and one more at each end, from which the table takes its outer slopes.
std::vector<double> knots_of(std::vector<double> points) {
  points.insert(std::ranges::lower_bound(points, 0), 0);
  points.erase(std::unique(points.begin(), points.end()), points.end());
  const double margin = std::max(points.back() - points.front(), 1.0);
  points.insert(points.begin(), points.front() - margin);
  points.push_back(points.back() + margin);
  return points;
}

}  // namespace

Table read_piecewise_term(Scanner& scanner) {
  const Index count = scanner.count("slopes");
  if (count == 0) scanner.fail("a piecewise-linear term needs a slope");
  scanner.end_line();
  std::vector<double> slopes{read_constant(scanner)}, breakpoints;
  while (std::ssize(slopes) < count) {
    breakpoints.push_back(read_constant(scanner));
    if (slopes.size() > 1 && breakpoints.back() < breakpoints[slopes.size() - 2])
      scanner.fail("the breakpoint before this slope is less than the one before it");
    slopes.push_back(read_constant(scanner));
  }
  Table table{knots_of(breakpoints)};
  const std::vector<double>& x = table.first_knots;
  const auto rise_after = [&](size_t k) {
    return slopes[std::ranges::upper_bound(breakpoints, x[k]) - breakpoints.begin()] *
           (x[k + 1] - x[k]);
  };
  std::vector<double>& y = table.values;
  y.assign(x.size(), 0);
  const size_t zero = std::ranges::find(x, 0) - x.begin();
  for (size_t k = zero; k + 1 < x.size(); ++k) y[k + 1] = y[k] + rise_after(k);
  for (size_t k = zero; k-- > 0;) y[k] = y[k + 1] - rise_after(k);
  if (const std::string fault = fault_of(table); !fault.empty()) scanner.fail(fault);
  return table;
}

}  // namespace qrcuda::nl
