#include "kernels/cuda/compile/form_plan.hpp"

#include <algorithm>

namespace qrcuda::gpu {
namespace {

std::vector<Index> rare_sums(const System& system) {
  constexpr Index warp = 32;
  std::vector<Index> numbers;
  for (Index number = 0; number < std::ssize(system.forms); ++number) {
    const Form& form = system.forms[number];
    if (form.instance_count() < warp && terms::has_sum(form)) numbers.push_back(number);
  }
  return numbers;
}

// Intermediates are assigned on the device, so what touches them has to run there too.
bool belongs_on_device(const System& system, const Form& form, Index least_instances) {
  if (form.callback) return false;
  return form.instance_count() >= least_instances ||
         std::ranges::any_of(form.variables, [&](Index v) { return system.is_intermediate(v); });
}

}  // namespace

FormPlan::FormPlan(const System& of, Index least_instances)
    : system(of), split(terms::split_forms(of, rare_sums(of))) {
  for (Index number = 0; number < form_count(); ++number) {
    const bool is_piece = number >= std::ssize(system.forms);
    if (is_piece || (!is_split(number) && belongs_on_device(system, form(number), least_instances)))
      compiled.push_back(number);
  }
}

const Form& FormPlan::form(Index number) const {
  const Index beyond = number - static_cast<Index>(system.forms.size());
  return beyond < 0 ? system.forms[number] : split->pieces.forms[beyond];
}

}  // namespace qrcuda::gpu
