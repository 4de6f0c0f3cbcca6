#pragma once

#include <cmath>
#include <numeric>
#include <span>
#include <vector>

namespace qrcuda::linear {

// Anderson's acceleration of an iteration for A x = b that begins at 0: of all its iterates, it
// takes the combination with the least remainder.
class Acceleration {
 public:
  explicit Acceleration(std::span<const double> right_side)
      : last_{Vector(right_side.size(), 0), {right_side.begin(), right_side.end()}} {}

  // Replaces the next iterate and its remainder.
  void improve(std::vector<double>& solution, std::vector<double>& remainder) {
    Pair now{std::move(solution), std::move(remainder)};
    last_.subtract(1, now);
    for (const Pair& move : moves_) last_.remove(move);
    moves_.push_back(std::move(last_));
    for (const Pair& move : moves_) now.remove(move);
    last_ = now;
    solution = std::move(now.solution);
    remainder = std::move(now.remainder);
  }

 private:
  using Vector = std::vector<double>;

  struct Pair {
    void subtract(double factor, const Pair& other) {
      for (size_t k = 0; k < solution.size(); ++k) {
        solution[k] -= factor * other.solution[k];
        remainder[k] -= factor * other.remainder[k];
      }
    }
    // Its part along a move. The squares of tiny remainders underflow, and those are left alone.
    void remove(const Pair& move) {
      const Vector& way = move.remainder;
      const double length = std::inner_product(way.begin(), way.end(), way.begin(), 0.0);
      const double share =
          std::inner_product(way.begin(), way.end(), remainder.begin(), 0.0) / length;
      if (std::isnormal(length) && std::isfinite(share)) subtract(share, move);
    }

    Vector solution, remainder;
  };

  Pair last_;
  std::vector<Pair> moves_;  // Between iterates, with orthogonal remainders.
};

}  // namespace qrcuda::linear
