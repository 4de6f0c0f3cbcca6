#pragma once

#include "hosts/session/model.hpp"
#include "solver/statistics/sampler.hpp"

namespace qrcuda::sweep {

// Random scenarios, as the user writes them.
struct SampleChoice {
  std::vector<std::string> phrases;       // "P=normal(2{bar},5%)"
  std::vector<std::string> correlations;  // "P,T=0.8"
  std::int64_t count = 1000;
  std::uint64_t seed = 0;
  bool is_sobol = false;
  bool is_bare_si = true;  // Or else a bare number is in the units that its variable is shown in.
};

// These throw InputError. The first adds the variables to `inputs`.
statistics::Sampling read_sampling(Model& model, const SampleChoice& choice,
                                   std::vector<NamedValue>& inputs);
// "normal(MEAN,SD)". Without `bare`, bare numbers are in SI, and may not stand beside others that
// have units.
statistics::Distribution read_distribution(Model& model, Index variable, std::string_view text,
                                           const Unit* bare = nullptr);
// In SI base units: a difference of the variable, so that 2{degC} is 2 K.
double read_difference(Model& model, Index variable, std::string_view text, const Unit& bare = {});

}  // namespace qrcuda::sweep
