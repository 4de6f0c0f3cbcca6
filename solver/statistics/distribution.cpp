#include "solver/statistics/distribution.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <boost/math/distributions/beta.hpp>
#include <boost/math/distributions/exponential.hpp>
#include <boost/math/distributions/gamma.hpp>
#include <boost/math/distributions/lognormal.hpp>
#include <boost/math/distributions/normal.hpp>
#include <boost/math/distributions/triangular.hpp>
#include <boost/math/distributions/weibull.hpp>

#include "core/support/error.hpp"
#include "core/support/text.hpp"

namespace qrcuda::statistics {
namespace {

namespace math = boost::math;
using Policy =
    math::policies::policy<math::policies::promote_double<false>,
                           math::policies::overflow_error<math::policies::ignore_error>,
                           math::policies::evaluation_error<math::policies::ignore_error>>;
using Normal = math::normal_distribution<double, Policy>;
using Numbers = std::span<const double>;

template <template <class, class> class Family, class... Parameters>
Quantile inverse_of(Parameters... parameters) {
  return [own = Family<double, Policy>(parameters...)](double share) {
    return math::quantile(own, share);
  };
}

// Far in the upper tail the shares would all round to 1, so that is mirrored.
Quantile truncated_normal(Numbers p) {
  const double mean = p[0], low = p[2], high = p[3], sd = low > mean ? -p[1] : p[1];
  const double from = normal_share((low - mean) / sd), to = normal_share((high - mean) / sd);
  if (!(std::fabs(to - from) > 1e-250)) throw InputError("the range lies too far from the mean");
  return [=](double share) {
    return std::clamp(mean + sd * normal_score(std::lerp(from, to, share)), low, high);
  };
}

Quantile lognormal(Numbers p) {
  const double variance = std::log1p(std::pow(p[1] / p[0], 2));
  if (!std::isnormal(variance)) throw InputError("SD is too small or too large beside MEAN");
  return inverse_of<math::lognormal_distribution>(std::log(p[0]) - variance / 2,
                                                  std::sqrt(variance));
}

Quantile uniform(double low, double high) {
  return [=](double share) { return std::lerp(low, high, share); };
}

Quantile loguniform(Numbers p) {
  return [low = std::log(p[0]), high = std::log(p[1])](double share) {
    return std::exp(std::lerp(low, high, share));
  };
}

Quantile beta(double a, double b, double low, double high) {
  return [=, unit = inverse_of<math::beta_distribution>(a, b)](double share) {
    return std::lerp(low, high, unit(share));
  };
}

struct Family {
  std::string_view name, parameters;
  Quantile (*make)(Numbers);
  bool is_positive = false;  // Whether all its values are.
};

constexpr std::array families{
    Family{"normal", "MEAN,SD",
           [](Numbers p) { return inverse_of<math::normal_distribution>(p[0], p[1]); }},
    Family{"normal", "MEAN,SD,LOW,HIGH", truncated_normal},
    Family{"uniform", "LOW,HIGH", [](Numbers p) { return uniform(p[0], p[1]); }},
    Family{"triangular", "LOW,MODE,HIGH",
           [](Numbers p) { return inverse_of<math::triangular_distribution>(p[0], p[1], p[2]); }},
    Family{"lognormal", "MEAN,SD", lognormal, true},
    Family{"loguniform", "LOW,HIGH", loguniform, true},
    Family{"exponential", "MEAN",
           [](Numbers p) { return inverse_of<math::exponential_distribution>(1 / p[0]); }, true},
    Family{"gamma", "SHAPE,SCALE",
           [](Numbers p) { return inverse_of<math::gamma_distribution>(p[0], p[1]); }, true},
    Family{"weibull", "SHAPE,SCALE",
           [](Numbers p) { return inverse_of<math::weibull_distribution>(p[0], p[1]); }, true},
    Family{"beta", "ALPHA,BETA", [](Numbers p) { return beta(p[0], p[1], 0, 1); }},
    Family{"beta", "ALPHA,BETA,LOW,HIGH", [](Numbers p) { return beta(p[0], p[1], p[2], p[3]); }},
};

const Family& find_family(std::string_view name, size_t parameter_count) {
  std::vector<std::string> names, forms;
  for (const Family& family : families) {
    if (names.empty() || names.back() != family.name) names.emplace_back(family.name);
    if (family.name != name) continue;
    if (split(family.parameters, ',').size() == parameter_count) return family;
    forms.push_back(fmt::format("{}({})", name, family.parameters));
  }
  if (!forms.empty()) throw InputError(fmt::format("expected {}", fmt::join(forms, " or ")));
  const std::string near = suggestion(name, names);
  throw InputError(
      fmt::format("there is no distribution {:?}{}", name,
                  near.empty() ? fmt::format("; there are {}", fmt::join(names, ", ")) : near));
}

Measure measure_of(std::string_view parameter) {
  if (parameter == "SD" || parameter == "SCALE") return Measure::Difference;
  const bool is_shape = parameter == "SHAPE" || parameter == "ALPHA" || parameter == "BETA";
  return is_shape ? Measure::Number : Measure::Value;
}

void check(const Family& family, Numbers numbers) {
  const std::vector<std::string_view> names = split(family.parameters, ',');
  double low = 0;
  for (size_t k = 0; k < names.size(); ++k) {
    const double number = numbers[k];
    if (!std::isfinite(number)) throw InputError(fmt::format("{} must be finite", names[k]));
    if ((family.is_positive || measure_of(names[k]) != Measure::Value) && !(number > 1e-300))
      throw InputError(fmt::format("{} must be above 0", names[k]));
    if (names[k] == "LOW") low = number;
    if (names[k] == "HIGH" && number <= low) throw InputError("HIGH must be above LOW");
    if (names[k] == "MODE" && !(number >= low && number <= numbers[k + 1]))
      throw InputError("MODE must lie from LOW to HIGH");
  }
}

}  // namespace

std::vector<Measure> measures_of(std::string_view name, size_t parameter_count) {
  std::vector<Measure> measures;
  for (const std::string_view parameter : split(find_family(name, parameter_count).parameters, ','))
    measures.push_back(measure_of(parameter));
  return measures;
}

Quantile quantile_of(const Distribution& distribution) {
  const Family& family = find_family(distribution.name, distribution.parameters.size());
  check(family, distribution.parameters);
  return family.make(distribution.parameters);
}

double normal_score(double share) { return math::quantile(Normal(), share); }
double normal_share(double score) { return math::cdf(Normal(), score); }

}  // namespace qrcuda::statistics
