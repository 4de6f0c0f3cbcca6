#pragma once

#include <memory>
#include <optional>

#include "kernels/evaluator.hpp"
#include "solver/report.hpp"

namespace qrcuda::parametric {

// A root whose path from the base case is known, and from which others are predicted.
struct Anchor {
  std::span<const double> inputs(const Batch& batch) const {
    return std::span(point).subspan(batch.size(), batch.input_count);
  }

  std::vector<double> point;     // Of the batch.
  std::vector<double> tangents;  // The unknowns' derivatives, input by input. Empty for all 0.
  Route route;
  int sign = 0;       // Of the determinant; 0 if it is not known.
  double margin = 1;  // The part of its line that lies beyond the last of its folds.
};
using AnchorPointer = std::shared_ptr<const Anchor>;

// The way from one anchor to another, in the scales of the unknowns.
struct Chord {
  double length;
  // The most by which their tangents miss it, as a part of what they may on one smooth sheet of
  // roots.
  double strain;
};
Chord chord_between(const Anchor& a, const Anchor& b, const Batch& batch, const Box& box);

// How far the tangents take the unknowns for this change of the inputs, in their scales.
double reach_of(const Anchor& anchor, std::span<const double> change, const Batch& batch,
                const Box& box);

// The same for a unit of each input.
std::vector<double> effects_at(const Anchor& anchor, const Batch& batch, const Box& box);

// The same for the differences between two anchors' tangents.
std::vector<double> changes_of_effects(const Anchor& a, const Anchor& b, const Batch& batch,
                                       const Box& box);

// A Predictor's Hermite polynomial, from one anchor to another. The third, which may be null, is on
// their line.
std::vector<double> hermite_between(const Anchor& from, const Anchor& to, const Anchor* third,
                                    const Batch& batch);

// The s for which `inputs` is `origin + s * (goal - origin)`, if there is one.
std::optional<double> place_on_line(std::span<const double> origin, std::span<const double> goal,
                                    std::span<const double> inputs);

}  // namespace qrcuda::parametric
