#pragma once

#include <vector>

namespace qrcuda::statistics {

// The quantiles of any number of values in bounded memory: Dunning's merging t-digest. Boost's
// P-square would need them in random order, which the rows of a grid are not.
class Sketch {
 public:
  void add(double value) {
    waiting_.push_back(value);
    if (waiting_.size() == most_waiting) merge();
  }
  // The next two see only what has been merged.
  void merge();
  // As NumPy interpolates, and the same for up to a thousand values. NaN if there are none.
  double quantile(double share) const;
  double share_below(double value) const;

 private:
  static constexpr size_t most_waiting = 4096;

  struct Centroid {
    double mean, weight;
  };

  std::vector<double> waiting_;
  std::vector<Centroid> centroids_;  // Ascending. The first and last are single values.
  double count_ = 0;
};

}  // namespace qrcuda::statistics
