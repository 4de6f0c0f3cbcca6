#include "solver/studies/quadratic_program.hpp"

#include <cmath>

#include "solver/studies/libraries/libraries.hpp"

namespace qrcuda::studies {
namespace {

// Goldfarb and Idnani's dual method, on rows of length 1.
class DualActiveSet {
 public:
  DualActiveSet(std::span<const double> target, const Dense& rows, std::span<const double> room)
      : target_(target),
        rows_(rows),
        room_(room),
        result_{{target.begin(), target.end()}, Vector(rows.rows, 0)} {
    for (size_t i = 0; i < rows.rows; ++i) lengths_.push_back(norm(rows[i]));
  }

  std::optional<Projection> run() && {
    for (size_t count = 0; count < 50 * (rows_.columns + 1); ++count) {
      const std::optional<size_t> worst = most_violated();
      if (worst && !activate(*worst)) break;
      if (worst) continue;
      for (const size_t i : active_) result_.multipliers[i] /= lengths_[i];
      return std::move(result_);
    }
    return std::nullopt;
  }

 private:
  double excess(size_t i) const { return (dot(rows_[i], result_.point) - room_[i]) / lengths_[i]; }
  Vector normal(size_t i) const { return scaled(1 / lengths_[i], rows_[i]); }

  std::optional<size_t> most_violated() const {
    std::optional<size_t> worst;
    double most = 0;
    for (size_t i = 0; i < rows_.rows; ++i) {
      if (lengths_[i] == 0 || result_.multipliers[i] > 0 || !(excess(i) > most)) continue;
      double size = 0;
      for (size_t j = 0; j < rows_.columns; ++j)
        size += std::fabs(rows_(i, j)) * (std::fabs(target_[j]) + std::fabs(result_.point[j]));
      if (excess(i) * lengths_[i] <= 1e-15 * size) continue;
      most = excess(i);
      worst = i;
    }
    return worst;
  }

  // Moves to the row's plane, and releases each active row whose multiplier reaches 0 on the way.
  bool activate(size_t row) {
    for (Vector& multipliers = result_.multipliers;;) {
      Dense normals(0, rows_.columns);
      for (const size_t i : active_) normals.add_row(normal(i));
      Vector across = normal(row);
      const Vector shares = libraries().nearest_combination(normals, across);
      add_multiple(across, -1, combination(normals, shares));
      double length = norm(across) > 1e-11 ? excess(row) / dot(across, across) : HUGE_VAL;
      std::optional<size_t> released;
      for (size_t k = 0; k < active_.size(); ++k) {
        if (!(shares[k] > 1e-13 && multipliers[active_[k]] < length * shares[k])) continue;
        length = multipliers[active_[k]] / shares[k];
        released = k;
      }
      if (!std::isfinite(length)) return false;
      add_multiple(result_.point, -length, across);
      multipliers[row] += length;
      for (size_t k = 0; k < active_.size(); ++k) multipliers[active_[k]] -= length * shares[k];
      if (!released) break;
      multipliers[active_[*released]] = 0;
      active_.erase(active_.begin() + std::ptrdiff_t(*released));
    }
    active_.push_back(row);
    return true;
  }

  std::span<const double> target_;
  const Dense& rows_;
  std::span<const double> room_;
  Projection result_;
  Vector lengths_;
  std::vector<size_t> active_;
};

}  // namespace

std::optional<Projection> project(std::span<const double> target, const Dense& rows,
                                  std::span<const double> room) {
  return DualActiveSet(target, rows, room).run();
}

}  // namespace qrcuda::studies
