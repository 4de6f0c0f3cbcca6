#include "solver/rescue/starts.hpp"

#include <algorithm>

namespace qrcuda::rescue {
namespace {

// Not the standard distributions, whose numbers differ between libraries.
double uniform(std::mt19937& random) { return double(random()) / std::mt19937::max(); }

double scattered_value(const Block& block, Index j, double value, double spread,
                       std::mt19937& random) {
  const double lower = block.box.lower[j];
  const double upper = block.box.upper[j];
  const double scale = variable_scale(value, block.box.nominal[j]);
  const double radius = std::min(spread * scale, upper - lower);
  const double low = std::max(lower, value - radius);
  return low + uniform(random) * (std::min(upper, value + radius) - low);
}

// The free variables that undefined rows use, directly or through intermediates.
std::vector<Index> suspects(const Block& block, std::span<const double> residual) {
  Flags used(block.size(), 0);
  const auto mark = [&](Index row) {
    for (Index k = block.batch.row_start[row]; k < block.batch.row_start[row + 1]; ++k) {
      used[block.batch.columns[k]] = 1;
    }
  };
  for (Index row = 0; row < block.free_size(); ++row) {
    if (!std::isfinite(residual[row])) mark(row);
  }
  for (Index row = block.size() - 1; row >= block.free_size(); --row) {
    if (used[row] != 0) mark(row);
  }
  std::vector<Index> variables;
  for (Index j = 0; j < block.free_size(); ++j) {
    if (used[j] != 0) variables.push_back(j);
  }
  return variables;
}

// Whether the slopes of the other variables change with it, and its own do not.
bool is_factor(Block& block, const Vector& start, const Vector& slopes, Index j) {
  if (!block.linearize(inoculated(block, start, {&j, 1}, 1)).defined) return false;
  bool multiplies = false;
  for (size_t k = 0; k < slopes.size(); ++k) {
    if (block.linear.at.jacobian[k] == slopes[k]) continue;
    if (block.batch.columns[k] == j) return false;
    multiplies = true;
  }
  return multiplies;
}

}  // namespace

std::vector<Index> find_faint_factors(Block& block, const Vector& start) {
  if (!block.linearize(start).defined) return {};
  const Vector slopes(block.linear.at.jacobian.begin(), block.linear.at.jacobian.end());
  std::vector<Index> factors;
  for (Index j = 0; j < block.free_size() && block.may_go_on(); ++j) {
    const bool is_trace = block.box.lower[j] >= 0 && start[j] > 0 &&
                          start[j] <= negligible_start * block.box.nominal[j];
    if (is_trace && is_factor(block, start, slopes, j)) factors.push_back(j);
  }
  return factors;
}

Vector inoculated(const Block& block, Vector x, std::span<const Index> factors, double nominals) {
  for (const Index j : factors)
    x[j] = std::min(nominals * block.box.nominal[j], (x[j] + block.box.upper[j]) / 2);
  return x;
}

Vector pushed_inside(const Block& block, Vector x) {
  for (Index j = 0; j < block.free_size(); ++j) {
    const double lower = block.box.lower[j];
    const double upper = block.box.upper[j];
    const double margin =
        0.01 * std::min(variable_scale(x[j], block.box.nominal[j]), upper - lower);
    x[j] = std::clamp(x[j], lower + margin, upper - margin);
  }
  return x;
}

Vector scattered(const Block& block, Vector x, double spread, std::mt19937& random) {
  for (Index j = 0; j < block.free_size(); ++j) {
    x[j] = scattered_value(block, j, x[j], spread, random);
  }
  return x;
}

// Variables of rows that have come right are left alone, so rows are mended independently.
bool repair(Block& block, Vector& x, std::mt19937& random) {
  const Vector start = x;
  for (int round = 0; round < 400 && block.may_go_on(); ++round) {
    const std::span<const double> residual = block.evaluate(x);
    if (std::ranges::all_of(residual, [](double r) { return std::isfinite(r); })) return true;
    const double spread = std::pow(10.0, -2 + (round % 200) / 25.0);
    for (const Index j : suspects(block, residual)) {
      // Smaller values too, which cure an overflow.
      const double centre = round % 4 == 3 ? std::clamp(start[j] * uniform(random),
                                                        block.box.lower[j], block.box.upper[j])
                                           : start[j];
      x[j] = scattered_value(block, j, centre, spread, random);
    }
  }
  return false;
}

}  // namespace qrcuda::rescue
