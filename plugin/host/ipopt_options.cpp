#include "plugin/host/ipopt_options.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "support/text.hpp"

namespace qrcuda::plugin {
namespace {

// clang-format off
constexpr auto without_effect = std::to_array<std::string_view>({
    "acceptable_*", "adaptive_mu_*", "alpha_*", "barrier_tol_factor", "bound_*", "check_derivatives_*",
    "compl_inf_tol", "constr_mult_*", "constr_viol_tol", "corrector_type", "derivative_test*",
    "diverging_iterates_tol", "dual_inf_tol", "expect_infeasible_problem*", "file_print_level",
    "fixed_*", "halt_on_ampl_error", "hessian_*", "honor_original_bounds", "hsllib", "inf_pr_output",
    "jac_*_constant", "jacobian_*", "least_square_init_*", "limited_memory_*", "line_search_method",
    "linear_scaling_on_demand", "linear_solver", "linear_system_scaling", "ma27_*", "ma57_*",
    "ma77_*", "ma86_*", "ma97_*", "max_refinement_steps", "max_resto_iter", "max_soc",
    "mehrotra_algorithm", "min_refinement_steps", "mu_*", "mumps_*", "neg_curv_test_*", "nlp_*",
    "obj_scaling_factor", "option_file_name", "outlev", "output_file", "pardiso*", "print_*",
    "recalc_y*", "required_infeasibility_reduction", "resto_*", "sb", "slack_bound_*",
    "soft_resto_*", "spral_*", "start_with_resto", "tiny_step_*", "warm_start_*", "watchdog_*",
    "accept_every_trial_step", "OF_*"});
// clang-format on

bool has_no_effect(std::string_view key) {
  return std::ranges::any_of(without_effect,
                             [&](auto pattern) { return matches_wildcard(pattern, key); });
}

// Empty if the option is not translated. A value that is no number is left for the solver to
// refuse.
std::optional<std::pair<std::string, std::string>> counterpart(const std::string& key,
                                                               const std::string& value) {
  const std::optional<double> number = parse_number(value);
  if (key == "tol") {
    // IPOPT's is absolute and ours is relative to the terms, so a loose one would mean much less.
    const bool is_fit = number && *number > 0;
    return {{"tolerance", is_fit ? fmt::to_string(std::clamp(*number, 1e-13, 1e-8)) : value}};
  }
  if (key == "max_iter") return {{"max_iterations", value}};
  if (key == "max_cpu_time" || key == "max_wall_time") return {{"time_limit", value}};
  return std::nullopt;
}

}  // namespace

std::vector<std::string> translate_ipopt_options(plugin::Settings& settings) {
  plugin::Settings translated;
  plugin::Settings own;
  std::vector<std::string> ignored;
  for (const auto& [key, value] : settings) {
    if (const auto setting = counterpart(key, value)) {
      translated.push_back(*setting);
    } else if (!has_no_effect(key)) {
      own.emplace_back(key, value);
    } else if (std::ranges::count(ignored, key) == 0) {
      ignored.push_back(key);
    }
  }
  settings = std::move(translated);  // First, so that ours overrule them.
  settings.insert(settings.end(), own.begin(), own.end());
  if (ignored.empty()) return {};
  return {fmt::format("These options of IPOPT have no effect here: {}.", fmt::join(ignored, ", "))};
}

}  // namespace qrcuda::plugin
