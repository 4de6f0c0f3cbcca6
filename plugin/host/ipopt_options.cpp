#include "plugin/host/ipopt_options.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "core/support/text.hpp"

namespace qrcuda::plugin {
namespace {

// All that IPOPT 3.14 has besides those of counterpart(), and Pyomo's OF_ for its option file.
// clang-format off
constexpr auto without_effect = std::to_array<std::string_view>({
    "accept_after_max_steps", "accept_every_trial_step", "acceptable_*", "adaptive_mu_*", "alpha_*",
    "barrier_tol_factor", "bound_*", "check_derivatives_*", "chi_cup", "chi_hat", "chi_tilde",
    "compl_inf_tol", "constr_mult_*", "constr_viol_tol", "constraint_violation_norm_type",
    "corrector_compl_avrg_red_fact", "corrector_type", "debug_print_level", "delta", "delta_y_max",
    "dependency_detection_with_rhs", "dependency_detector", "derivative_test*",
    "diverging_iterates_tol", "dual_inf_tol", "epsilon_c", "eta_min", "eta_penalty", "eta_phi",
    "evaluate_orig_obj_at_resto_trial", "expect_infeasible_problem*", "fast_des_fact",
    "fast_step_computation", "file_append", "file_print_level", "filter_margin_fact",
    "filter_max_margin", "filter_reset_trigger", "findiff_perturbation",
    "first_hessian_perturbation", "fixed_*", "flexible_penalty_function", "gamma_hat", "gamma_phi",
    "gamma_theta", "gamma_tilde", "grad_f_constant", "gradient_approximation", "halt_on_ampl_error",
    "hessian_*", "honor_original_bounds", "hsllib", "inexact_algorithm",
    "inexact_decomposition_activate_tol", "inexact_decomposition_inactivate_tol",
    "inexact_desired_pd_residual", "inexact_desired_pd_residual_iter",
    "inexact_linear_system_scaling", "inexact_normal_max_iter", "inexact_normal_tol",
    "inexact_regularization_ls_count_trigger", "inexact_step_decomposition", "inf_pr_output",
    "jac_*_constant", "jacobian_*", "kappa_d", "kappa_sigma", "kappa_soc", "kappa_x_dis",
    "kappa_y_dis", "least_square_init_*", "limited_memory_*", "line_search_method",
    "linear_scaling_on_demand", "linear_solver", "linear_system_scaling", "local_inf_Ac_tol",
    "ma27_*", "ma28_pivtol", "ma57_*", "ma77_*", "ma86_*", "ma97_*", "magic_steps",
    "max_filter_resets", "max_hessian_perturbation", "max_refinement_steps", "max_resto_iter",
    "max_soc", "max_soft_resto_iters", "mehrotra_algorithm", "min_alpha_primal",
    "min_hessian_perturbation", "min_refinement_steps", "modify_hessian_with_slacks", "mu_*",
    "mult_diverg_feasibility_tol", "mult_diverg_y_tol", "mumps_*", "neg_curv_test_*",
    "never_use_fact_cgpen_direction", "never_use_piecewise_penalty_ls", "nlp_*", "nu_inc",
    "nu_init", "nu_low_fact", "nu_low_init", "nu_update_inf_skip_tol", "num_linear_variables",
    "obj_max_inc", "obj_scaling_factor", "OF_*", "omega_init", "omega_max", "option_file_name",
    "outlev", "output_file", "pardiso*", "pen_des_fact", "pen_init_fac", "pen_theta_max_fact",
    "penalty_init_max", "penalty_init_min", "penalty_max", "penalty_update_compl_tol",
    "penalty_update_infeasibility_tol", "perturb_always_cd", "perturb_dec_fact", "perturb_inc_fact",
    "perturb_inc_fact_first", "piecewisepenalty_gamma_infeasi", "piecewisepenalty_gamma_obj",
    "point_perturbation_radius", "print_*", "quality_function_balancing_term",
    "quality_function_centrality", "quality_function_max_section_steps",
    "quality_function_norm_type", "quality_function_section_qf_tol",
    "quality_function_section_sigma_tol", "recalc_y*", "replace_bounds",
    "required_infeasibility_reduction", "residual_improvement_factor", "residual_ratio_max",
    "residual_ratio_singular", "resto_*", "rho", "s_max", "s_phi", "s_theta", "sb", "sigma_max",
    "sigma_min", "skip_corr_if_neg_curv", "skip_corr_in_monotone_mode",
    "skip_finalize_solution_call", "slack_bound_*", "slack_move", "slack_scale_max", "soc_method",
    "soft_resto_*", "spral_*", "start_with_resto", "suppress_all_output", "tau_min", "tcc_psi",
    "tcc_theta", "tcc_theta_mu_exponent", "tcc_zeta", "theta_max_fact", "theta_min",
    "theta_min_fact", "timing_statistics", "tiny_step_*", "tt_eps2", "tt_eps3", "tt_kappa1",
    "tt_kappa2", "vartheta", "warm_start_*", "watchdog_*", "wsmp_inexact_droptol",
    "wsmp_inexact_fillin_limit", "wsmp_iterative", "wsmp_max_iter", "wsmp_no_pivoting",
    "wsmp_num_threads", "wsmp_ordering_option", "wsmp_ordering_option2", "wsmp_pivtol",
    "wsmp_pivtolmax", "wsmp_scaling", "wsmp_singularity_threshold", "wsmp_skip_inertia_check",
    "wsmp_write_matrix_iteration"});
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
  if (key == "max_iter" || key == "maxit") return {{"max_iterations", value}};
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
