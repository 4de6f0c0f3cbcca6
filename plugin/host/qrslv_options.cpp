#include "plugin/host/qrslv_options.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/support/text.hpp"
#include "solver/options.hpp"

namespace qrcuda::plugin {

std::span<const QrslvOption> qrslv_options() {
  using Type = QrslvOption::Type;
  constexpr Type flag = Type::Flag;
  constexpr Type whole = Type::Whole;
  constexpr Type real = Type::Real;
  // clang-format off
  static const std::vector<QrslvOption> options{
      {"feastol", real, 1e-8}, {"iterationlimit", whole, 30}, {"timelimit", whole, 20},
      {"autoresolve", flag, 1}, {"btrunc", flag, 0}, {"cncols", flag, 0}, {"exact", flag, 0},
      {"exactlinesearch", flag, 0}, {"ignorebounds", flag, 0}, {"lifds", flag, 0},
      {"lintime", flag, 0}, {"partition", flag, 1}, {"reduce", flag, 0}, {"relnomscale", flag, 1},
      {"safe_calc", flag, 1}, {"savlin", flag, 0}, {"showlessimportant", flag, 0},
      {"showmoreimportant", flag, 1},
      {"cutoff", whole, 500}, {"itscalelim", whole, 10}, {"maxminor", whole, 30},
      {"upjac", whole, 1}, {"upnom", whole, 1000}, {"uprelnom", whole, 5}, {"upwts", whole, 1},
      {"cnhigh", real, 100}, {"cnlow", real, 0.01}, {"detzero", real, 1e-8},
      {"itscaletol", real, 0.99999}, {"maxcoef", real, 0.99999}, {"mincoef", real, 0.05},
      {"pivottol", real, 0.5}, {"posdef", real, 0.01}, {"prngmin", real, 1e-12}, {"rho", real, 100},
      {"singtol", real, 1e-12}, {"stattol", real, 1e-6}, {"steperrmax", real, 1e-4},
      {"termtol", real, 1e-12}, {"tobnds", real, 0.95}, {"toosmall", real, 1e-8},
      {"convopt", Type::Word, 0, {"ABSOLUTE", "RELNOM_SCALE"}},
      {"scaleopt", Type::Word, 0, {"ROW_2NORM", "NONE", "RELNOM"}},
      {"reorder", Type::Word, 0, {"SPK1", "TEAR_DROP", "OVER_TEAR"}},
      {"bppivoting", Type::Word, 0, {"Fastest-SPK1/MR-RANKI", "SPK1/RANKI", "SPK1/RANKI+ROW",
                                     "Fast-SPK1/RANKI", "Fast-SPK1/RANKI+ROW", "CondQR", "CPQR"}}};
  // clang-format on
  return options;
}

Meaning translate_qrslv_option(std::string_view name, std::string_view value) {
  const auto as = [&](std::string_view key) {
    return Meaning{std::pair{std::string(key), std::string(value)}};
  };
  if (name == "feastol") return as("tolerance");
  if (name == "timelimit") return as("time_limit");
  if (name == "iterationlimit") {
    // QRSlv's default is 30, so anything above that asks for more patience, never for less.
    const double limit = parse_number(value).value_or(0);
    return limit < 30 || limit > Options{}.max_iterations ? as("max_iterations") : Meaning{};
  }
  if (std::ranges::count(qrslv_options(), name, &QrslvOption::name) == 0) return as(name);
  if (name == "convopt") return {};  // Convergence is always judged relative to the terms.
  return {.note = fmt::format("QRSlv's option {} has no effect in qrcuda.", name)};
}

}  // namespace qrcuda::plugin
