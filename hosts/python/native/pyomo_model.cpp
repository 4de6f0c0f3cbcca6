#include "hosts/python/native/pyomo_model.hpp"

#include <algorithm>

#include "core/system/structure/schedule.hpp"

namespace qrcuda::python {
namespace {

std::string name_in(const nanobind::list& components, Index number) {
  const nanobind::gil_scoped_acquire gil;
  return nanobind::str(components[number].attr("name")).c_str();
}

}  // namespace

std::vector<Index> PyomoModel::include(const std::vector<Index>& equations,
                                       const std::vector<Index>& objectives) {
  State& now = state() = State(system().variable_count, system().equation_count);
  std::ranges::fill(now.fixed, 1);
  std::ranges::fill(now.included, 0);
  for (const Index equation : equations) now.included.at(equation) = 1;
  std::vector<Index> rows = equations;
  rows.insert(rows.end(), objectives.begin(), objectives.end());
  in_objective_ = part_behind(system(), objectives).variables;
  used_ = part_behind(system(), std::move(rows)).variables;
  std::ranges::sort(used_);
  return used_;
}

void PyomoModel::set_variables(const std::vector<double>& values, const Flags& fixed,
                               const std::vector<double>& lower, const std::vector<double>& upper,
                               const std::vector<double>& nominal) {
  State& now = state();
  for (size_t k = 0; k < used_.size(); ++k) {
    const Index v = used_[k];
    now.lower[v] = lower.at(k);
    now.upper[v] = upper.at(k);
    now.value[v] =
        fixed.at(k) != 0 ? values.at(k) : std::min(std::max(values.at(k), lower[k]), upper[k]);
    now.nominal[v] = nominal.at(k);
    now.fixed[v] = fixed.at(k) != 0 || lower[k] == upper[k] ? 1 : 0;
  }
  std::vector<Index> decisions = in_objective_;
  std::erase_if(decisions, [&](Index v) { return now.fixed[v] != 0; });
  set_objective(std::move(decisions));
}

std::string PyomoModel::variable(Index variable) const { return name_in(variables_, variable); }

std::string PyomoModel::equation(Index equation) const { return name_in(equations_, equation); }

}  // namespace qrcuda::python
