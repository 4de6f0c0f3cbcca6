#pragma once

#include <deque>
#include <memory>
#include <span>
#include <vector>

#include "system/batch.hpp"

namespace qrcuda::parametric {

// A solved point of the batch with its tangents and its bend, as scenarios::Layout describes it.
using Start = std::shared_ptr<const std::vector<double>>;

// The first solved point and the latest ones. A thread works on its own copy, so that no result
// depends on which is quicker.
class Starts {
 public:
  explicit Starts(const Batch& batch) : batch_(batch) {}

  // Takes a point and its tangents. Derivatives that are not finite count as 0.
  void add(std::vector<double> start);
  // Those that a copy of `before` has gained since.
  void merge(const Starts& copy, const Starts& before);
  // Null if there is none.
  Start latest() const { return starts_.empty() ? nullptr : starts_.back(); }
  // The one from which these inputs move the unknowns least.
  const Start& nearest(std::span<const double> inputs) const;
  // Whether they are no further beyond that one than it is from the other end of its bend.
  bool is_within_bend(std::span<const double> inputs) const;

 private:
  void add_bend(std::vector<double>& start) const;
  // The next start beyond the other end of a bend, on its line, and its distance; or null.
  std::pair<const std::vector<double>*, double> next_behind(const std::vector<double>& start,
                                                            std::span<const double> way) const;
  void keep(Start start);

  const Batch& batch_;
  std::deque<Start> starts_;
  std::vector<double> weights_;  // By input; set with the first start.
};

}  // namespace qrcuda::parametric
