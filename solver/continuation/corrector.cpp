#include "solver/continuation/corrector.hpp"

#include <algorithm>
#include <tuple>
#include <utility>

namespace qrcuda::continuation {
namespace {

constexpr int most_corrections = 8;
// Of a step's length. What the last correction leaves is about the square of this.
constexpr double accuracy = 1e-2;
// Of the extent: corrections below this are rounding, and so is a bound that is crossed by less.
constexpr double noise = 1e-8;

}  // namespace

Corrector::Corrector(Curve& curve, const Vector& start)
    : curve_(curve),
      box_(curve.box()),
      size_(static_cast<Index>(start.size()) - 1),
      start_(start),
      scale_(box_.nominal.begin(), box_.nominal.begin() + size_),
      linear_{Vector(start.size()), Vector(start.size())} {
  scale_.push_back(1);
  note_reached(start);
}

double Corrector::norm(const Vector& move) const {
  double largest = 0;
  for (Index j = 0; j <= size_; ++j) largest = worse(largest, std::fabs(move[j]) / scale_[j]);
  return largest;
}

Index Corrector::leader(const Vector& move) const {
  Index best = size_;
  double largest = std::fabs(move[best]) / scale_[best];
  for (Index j = 0; j < size_; ++j) {
    if (const double part = std::fabs(move[j]) / scale_[j]; part > largest)
      std::tie(best, largest) = std::pair(j, part);
  }
  return best;
}

void Corrector::note_extent(double extent) {
  extent_ = std::clamp(std::max(extent_, extent), 1e-3, 1.0);
  scale_[size_] = t_range_ / extent_;
}

// A scale never shrinks, so a large variable passes through 0 in its stride.
void Corrector::note_reached(const Vector& y) {
  double distance = 0;
  for (Index j = 0; j < size_; ++j) {
    scale_[j] = variable_scale(y[j], scale_[j]);
    distance = std::max(distance, std::fabs(y[j] - start_[j]) / scale_[j]);
  }
  t_range_ = variable_scale(y[size_], t_range_);
  note_extent(distance);
}

Vector Corrector::moved(Vector y, const Vector& direction, double length) const {
  for (Index j = 0; j < size_; ++j)
    y[j] = bounded_step(y[j], length * direction[j], box_.lower[j], box_.upper[j]);
  y[size_] += length * direction[size_];
  return y;
}

std::optional<Blocker> Corrector::find_blocker(const Vector& y, const Vector& correction) const {
  std::optional<Blocker> worst;
  double excess = noise * extent_;
  for (Index j = 0; j < size_; ++j) {
    const double wanted = y[j] + correction[j];
    const double inside = std::min(std::max(wanted, box_.lower[j]), box_.upper[j]);
    if (!(std::fabs(wanted - inside) > excess * scale_[j])) continue;
    excess = std::fabs(wanted - inside) / scale_[j];
    worst = {j, inside, wanted};
  }
  return worst;
}

Corrector::Result Corrector::correct(Vector y, const Vector& direction, Index held, Limits limits) {
  Result result;
  Vector &correction = linear_.correction, &slope = linear_.slope;
  double last = limits.length;
  Pieces pieces = limits.minds_corners ? curve_.pieces(y) : Pieces{};
  bool has_crossed = false;
  for (int count = 0; count < most_corrections && curve_.may_go_on(); ++count) {
    const bool is_first = std::exchange(has_crossed, false) || count == 0;
    if (!curve_.linearize(y, linear_)) break;
    const double along = correction[held] / slope[held];
    for (Index j = 0; j <= size_; ++j) correction[j] -= along * slope[j];
    correction[held] = 0;
    const double size = norm(correction);
    result.blocker = find_blocker(y, correction);
    if (!(size <= noise * extent_)) {
      // The contraction grows as the square of the length.
      const double strain =
          is_first ? size / limits.deviation : std::sqrt(size / last / limits.contraction);
      result.strain = worse(result.strain, strain);
      if (!(strain <= 1)) break;
    }
    y = moved(std::move(y), correction, 1);
    if (limits.minds_corners && size > noise * extent_) {
      const Pieces before = std::exchange(pieces, curve_.pieces(y));
      has_crossed = before != pieces;
    }
    // On a line over many decades, a correction that is nothing to t may be all of an input.
    const bool has_t =
        std::fabs(correction[size_]) <= accuracy * std::fabs(y[size_] - limits.last_t) ||
        count >= most_corrections / 2;
    if (size <= std::max(accuracy * limits.length, noise * extent_) && has_t && !result.blocker &&
        !has_crossed) {
      result.point = {std::move(y), slope, linear_.sign,
                      size == 0 ? 0 : size * std::min(size / last, 1.0)};
      for (double& entry : result.point->tangent) entry *= direction[held] / slope[held];
      break;
    }
    last = size;
  }
  return result;
}

}  // namespace qrcuda::continuation
