#pragma once

#include <algorithm>
#include <numeric>
#include <vector>

#include "core/support/parallel.hpp"
#include "core/support/simd.hpp"
#include "core/system/operator.hpp"

namespace qrcuda::linear {

// Runs of rows that threads share. They depend on the size alone, and so do the results.
class RowPartition {
 public:
  RowPartition(Index size, int threads) : RowPartition(0, size, threads) {}
  RowPartition(Index start, Index end, int threads)
      : start_(start),
        end_(end),
        length_(std::clamp((end - start) / 8 + 1, 4096, 65536)),
        threads_(threads_for(10 * size_t(end - start), threads)) {}

  // The first and last of the row's own.
  std::pair<Index, Index> around(Index row) const {
    const Index first = row - (row - start_) % length_;
    return {first, first + std::min(length_, end_ - first)};
  }

  // Calls body(first, last).
  void each(FunctionRef<void(Index, Index)> body) const {
    parallel_for(count(), threads_, [&](size_t k) {
      const auto [first, last] = around(start_ + static_cast<Index>(k * length_));
      body(first, last);
    });
  }

  template <class Body>
  void each_row(const Body& body) const {
    const auto run = [&](Index first, Index last) {
      for (Index i = first; i < last; ++i) body(i);
    };
    threads_ > 1 ? each(run) : run(start_, end_);
  }

  // For a body without loops of its own, which vectors can take.
  template <class Body>
  void each_in_vectors(const Body& body) const {
    const auto run = [&](Index first, Index last) {
      simd::vectorised([first, last, body] {
#pragma omp simd
        for (Index i = first; i < last; ++i) body(i);
      });
    };
    threads_ > 1 ? each(run) : run(start_, end_);
  }

  // The greatest that such a body returns, or 0; endless if any is NaN.
  template <class Body>
  double greatest(const Body& body) const {
    const auto run = [&](Index first, Index last) {
      return simd::vectorised([first, last, body] {
        double most = 0;
#pragma omp simd reduction(max : most)
        for (Index i = first; i < last; ++i) {
          const double own = body(i);
          most = simd::greater(most, std::isnan(own) ? infinity : own);
        }
        return most;
      });
    };
    return reduce(run, [](double a, double b) { return std::max(a, b); });
  }

  // Combines what body(first, last) returns for each, in their order.
  template <class Body, class Combine = std::plus<>>
  auto reduce(const Body& body, const Combine& combine = {}) const {
    if (end_ - start_ <= length_) return body(start_, end_);
    std::vector<decltype(body(0, 0))> results(count());
    each([&](Index first, Index last) { results[(first - start_) / length_] = body(first, last); });
    return std::accumulate(results.begin() + 1, results.end(), results.front(), combine);
  }

 private:
  size_t count() const { return (size_t(end_ - start_) + length_ - 1) / length_; }

  Index start_, end_, length_;
  int threads_;
};

}  // namespace qrcuda::linear
