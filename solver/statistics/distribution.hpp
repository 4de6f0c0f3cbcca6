#pragma once

#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace qrcuda::statistics {

// As in "normal(MEAN,SD)", with the numbers in SI.
struct Distribution {
  std::string name;
  std::vector<double> parameters;
};

// What a parameter's units are: the variable's, those of a difference in it, or none.
enum class Measure { Value, Difference, Number };

// These throw InputError for a name that is unknown, or parameters that do not suit it.
std::vector<Measure> measures_of(std::string_view name, size_t parameter_count);
// The inverse of the distribution function, for shares strictly between 0 and 1.
using Quantile = std::function<double(double)>;
Quantile quantile_of(const Distribution& distribution);

// The standard normal distribution, both ways.
double normal_score(double share);
double normal_share(double score);

}  // namespace qrcuda::statistics
