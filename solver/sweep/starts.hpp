#pragma once

#include <deque>
#include <memory>
#include <mutex>
#include <span>
#include <vector>

#include "system/batch.hpp"

namespace qrcuda::sweep {

// A solved point of the batch, followed by the derivatives of its unknowns for each input.
using Start = std::shared_ptr<const std::vector<double>>;

// The first solved point and the latest ones. Any thread may use it.
class Starts {
 public:
  explicit Starts(const Batch& batch) : batch_(batch) {}

  // Derivatives that are not finite count as 0.
  void add(std::vector<double> start);
  // Null if there is none.
  Start latest() const;
  std::vector<Start> all() const;

  // Of `starts`: the one from which these inputs move the unknowns least.
  size_t nearest(std::span<const Start> starts, std::span<const double> inputs) const;

 private:
  const Batch& batch_;
  mutable std::mutex mutex_;
  std::deque<Start> starts_;
  std::vector<double> weights_;  // By input; set with the first start.
};

}  // namespace qrcuda::sweep
