#include "hosts/sweep/inputs/side.hpp"

#include <fmt/format.h>

#include "core/support/text.hpp"

namespace qrcuda::sweep {
namespace {

// 0.8 for 0.7999999999999999, and 0 for what is left of a cancellation.
double tidied(double value, double scale) {
  return std::fabs(value) < 1e-15 * scale ? 0 : rounded(value, 15);
}

}  // namespace

Side::Side(Model& model, const NamedValue& input, std::string_view text, const Unit* bare) {
  const std::vector<std::string_view> parts = split(text, ':');
  if ((parts.size() == 2 && input.variable >= 0) || parts.size() > 4 ||
      (parts.size() == 4 && trimmed(parts[3]) != "log"))
    throw InputError("expected NAME=FROM:TO:COUNT, NAME=FROM:TO:COUNT:log or NAME=A,B,C");
  const bool is_list = parts.size() == 1;
  const std::vector<std::string_view> values =
      is_list ? split(text, ',') : std::vector{parts[0], parts[1]};
  for (const std::string_view value : values)
    given_.push_back(read_quantity(model, input, value, bare != nullptr ? *bare : Unit{}));
  const auto is_bare = [](std::string_view value) { return Quantity(value).units.empty(); };
  if (bare == nullptr && std::ranges::any_of(values, is_bare) &&
      !std::ranges::all_of(values, is_bare)) {
    throw InputError(is_list ? "give units for every value or, for SI, for none"
                             : "give units for both ends or, for SI, for neither");
  }
  count_ = std::ssize(given_);
  if (!is_list) parts.size() == 2 ? count_whole_numbers() : read_range(parts);
}

void Side::count_whole_numbers() {
  const double count = std::fabs(given_[1] - given_[0]) + 1;
  if (given_[0] != std::floor(given_[0]) || given_[1] != std::floor(given_[1]) ||
      count > most_scenarios)
    throw InputError("expected whole numbers, or NAME=FROM:TO:COUNT");
  spacing_ = Spacing::Linear;
  count_ = static_cast<std::int64_t>(count);
}

void Side::read_range(std::span<const std::string_view> parts) {
  spacing_ = parts.size() == 4 ? Spacing::Logarithmic : Spacing::Linear;
  const double count = parse_number(trimmed(parts[2])).value_or(0);
  if (!(count >= 1 && count <= most_scenarios) || count != std::floor(count))
    throw InputError(fmt::format("the count must be whole, and from 1 to {:g}", most_scenarios));
  count_ = static_cast<std::int64_t>(count);
  if (is_logarithmic() && !(given_[0] > 0 && given_[1] > 0) && !(given_[0] < 0 && given_[1] < 0))
    throw InputError("a logarithmic range cannot reach or cross zero");
}

double Side::operator[](std::int64_t step) const {
  if (spacing_ == Spacing::Listed || step == 0) return given_[step];
  const double from = given_[0], to = given_[1], share = double(step) / double(count_ - 1);
  if (step == count_ - 1) return to;
  if (!is_logarithmic())
    return tidied(std::lerp(from, to, share), std::max(std::fabs(from), std::fabs(to)));
  const double order = std::lerp(std::log10(std::fabs(from)), std::log10(std::fabs(to)), share);
  return rounded(std::copysign(std::pow(10, order), from), 13);
}

std::string Side::identity() const {
  if (spacing_ == Spacing::Listed) return fmt::format("list {}", fmt::join(given_, ","));
  return fmt::format("{}:{}:{}{}", given_[0], given_[1], count_, is_logarithmic() ? ":log" : "");
}

}  // namespace qrcuda::sweep
