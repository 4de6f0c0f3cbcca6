#pragma once

#include <cstdint>

#include "solver/statistics/distribution.hpp"

namespace qrcuda::statistics {

struct Sampling {
  std::vector<Distribution> distributions;
  std::vector<double> correlations;  // Of the normal scores, by two inputs. Empty for none.
  std::uint64_t seed = 0;
  bool is_sobol = false;
};

// Draws a sample from its number alone, so no thread, rank or chunk changes it.
class Sampler {
 public:
  // Throws InputError.
  explicit Sampler(Sampling sampling);

  size_t width() const { return quantiles_.size(); }
  // The samples from `first` on, one after another, for as many as there is room.
  void draw(std::int64_t first, std::span<double> values) const;
  // All that decides them. Stored sweeps have its digest, so it never changes.
  std::string identity() const;

 private:
  void draw_shares(std::int64_t first, std::span<double> shares) const;
  void correlate(std::span<double> shares) const;

  Sampling sampling_;
  std::vector<Quantile> quantiles_;
  std::vector<std::uint64_t> streams_;  // By input.
  std::vector<double> factor_;          // Cholesky's, of the correlations.
};

}  // namespace qrcuda::statistics
