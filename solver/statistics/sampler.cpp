#include "solver/statistics/sampler.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <boost/random/sobol.hpp>
#include <cmath>
#include <optional>

#include "core/support/error.hpp"

namespace qrcuda::statistics {
namespace {

constexpr size_t most_sobol_inputs = 3667;  // Of Joe and Kuo's table in Boost.
constexpr double least_share = 0x1p-53;

// SplitMix64, which can be asked for any of its numbers.
std::uint64_t random_bits(std::uint64_t stream, std::uint64_t number) {
  std::uint64_t bits = stream + (number + 1) * 0x9E3779B97F4A7C15;
  bits = (bits ^ (bits >> 30)) * 0xBF58476D1CE4E5B9;
  bits = (bits ^ (bits >> 27)) * 0x94D049BB133111EB;
  return bits ^ (bits >> 31);
}

double share_of(std::uint64_t bits) { return double(bits >> 11 | 1) * least_share; }

std::vector<double> cholesky(const std::vector<double>& matrix, size_t size) {
  std::vector<double> factor(matrix.size(), 0);
  for (size_t i = 0; i < size; ++i) {
    for (size_t j = 0; j <= i; ++j) {
      double rest = matrix[i * size + j];
      if (rest != matrix[j * size + i] || (i == j && rest != 1))
        throw InputError("the correlations must be symmetric, with 1 on the diagonal");
      for (size_t k = 0; k < j; ++k) rest -= factor[i * size + k] * factor[j * size + k];
      if (i == j && !(rest > 0)) throw InputError("these correlations cannot all hold at once");
      factor[i * size + j] = i == j ? std::sqrt(rest) : rest / factor[j * size + j];
    }
  }
  return factor;
}

}  // namespace

Sampler::Sampler(Sampling sampling) : sampling_(std::move(sampling)) {
  for (const Distribution& distribution : sampling_.distributions) {
    streams_.push_back(random_bits(random_bits(sampling_.seed, 0), streams_.size()));
    quantiles_.push_back(quantile_of(distribution));
  }
  if (width() == 0) throw InputError("a sample needs an input");
  if (sampling_.is_sobol && width() > most_sobol_inputs)
    throw InputError(fmt::format("Sobol points serve at most {} inputs", most_sobol_inputs));
  if (!sampling_.correlations.empty()) factor_ = cholesky(sampling_.correlations, width());
}

void Sampler::draw(std::int64_t first, std::span<double> values) const {
  draw_shares(first, values);
  for (size_t start = 0; start < values.size(); start += width()) {
    const std::span<double> own = values.subspan(start, width());
    if (!factor_.empty()) correlate(own);
    for (size_t k = 0; k < own.size(); ++k) own[k] = quantiles_[k](own[k]);
  }
}

// A digital shift keeps Sobol points evenly spread. Boost leaves out their first, the origin.
void Sampler::draw_shares(std::int64_t first, std::span<double> shares) const {
  std::optional<boost::random::sobol> points;
  if (sampling_.is_sobol) points.emplace(width()).seed(std::max<std::int64_t>(first - 1, 0));
  auto share = shares.begin();
  for (std::uint64_t number = first; share != shares.end(); ++number) {
    for (const std::uint64_t stream : streams_) {
      *share++ = share_of(!points      ? random_bits(stream, number)
                          : number > 0 ? stream ^ (*points)()
                                       : stream);
    }
  }
}

// A Gaussian copula.
void Sampler::correlate(std::span<double> shares) const {
  for (double& share : shares) share = normal_score(share);
  for (size_t i = width(); i-- > 0;) {
    double score = 0;
    for (size_t k = 0; k <= i; ++k) score += factor_[i * width() + k] * shares[k];
    shares[i] = std::clamp(normal_share(score), least_share, 1 - least_share);
  }
}

std::string Sampler::identity() const {
  std::string text = fmt::format("{} {}", sampling_.is_sobol ? "sobol" : "random", sampling_.seed);
  for (const auto& [name, parameters] : sampling_.distributions)
    text += fmt::format(" {}({})", name, fmt::join(parameters, ","));
  return fmt::format("{} {}", text, fmt::join(sampling_.correlations, ","));
}

}  // namespace qrcuda::statistics
