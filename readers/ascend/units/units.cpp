#include "readers/ascend/units/units.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <cmath>

#include "core/support/text.hpp"

namespace qrcuda::ascend {
namespace {

// Exponents are stored in parts of this, which covers every fraction in use.
constexpr int whole = 2520;
constexpr double largest_exponent = 1000;

constexpr std::array<std::string_view, 10> base_units{"kg",  "mol", "m",  "s",   "K",
                                                      "USD", "A",   "cd", "rad", "sr"};
constexpr std::array<std::string_view, 10> base_dimensions{"M", "Q", "L",   "T", "TMP",
                                                           "C", "E", "LUM", "P", "S"};

}  // namespace

// product = power (('*' | '/') power)*;  power = factor ('^' exponent)?
class Units::Reader {
 public:
  Reader(Units& units, const Table& names, std::string_view text, Position position)
      : units_(units), names_(names), rest_(text), position_(position) {}

  Unit read() {
    if (trimmed(rest_).empty()) return {};
    if (trimmed(rest_) == "?" || trimmed(rest_) == "*") return {"", 1, any_dimension};
    Unit unit = product(0);
    if (!trimmed(rest_).empty())
      fail(fmt::format("unexpected \"{}\" in units; units are joined by * or /", trimmed(rest_)));
    return unit;
  }

 private:
  [[noreturn]] void fail(const std::string& reason) const { throw Error(position_, reason); }

  bool accept(char letter) {
    rest_ = trimmed(rest_);
    if (!rest_.starts_with(letter)) return false;
    rest_.remove_prefix(1);
    return true;
  }

  Unit product(int depth) {
    if (depth > 50) fail("these units are nested too deeply");
    Unit result = power(depth);
    for (bool times = accept('*'); times || accept('/'); times = accept('*')) {
      const Unit next = power(depth);
      result.factor = times ? result.factor * next.factor : result.factor / next.factor;
      result.dimension = units_.product(result.dimension, next.dimension, times ? 1 : -1);
    }
    return result;
  }

  Unit power(int depth) {
    Unit base = factor(depth);
    if (!accept('^')) return base;
    const Unit exponent = factor(depth);
    const std::optional<Dimension> dimension = units_.power(base.dimension, exponent.factor);
    if (!dimension || exponent.dimension != dimensionless) fail("this is no exponent for units");
    return {"", std::pow(base.factor, exponent.factor), *dimension};
  }

  Unit factor(int depth) {
    if (accept('(')) {
      Unit inner = product(depth + 1);
      if (!accept(')')) fail("expected ')' in units");
      return inner;
    }
    if (rest_.starts_with("°")) refuse_offset(find_offset_scale(rest_.substr(0, 3)));
    if (!rest_.empty() && std::isalpha(static_cast<unsigned char>(rest_[0])) != 0) return name();
    accept('+');
    Unit number;
    const auto [end, error] =
        std::from_chars(rest_.data(), rest_.data() + rest_.size(), number.factor);
    if (error != std::errc{}) fail("expected a unit or a number");
    rest_.remove_prefix(end - rest_.data());
    return number;
  }

  Unit name() {
    const auto* end = std::ranges::find_if(
        rest_, [](unsigned char letter) { return std::isalnum(letter) == 0 && letter != '_'; });
    const std::string_view word(rest_.begin(), end);
    rest_.remove_prefix(word.size());
    if (const auto found = names_.find(word); found != names_.end()) return found->second;
    refuse_offset(find_offset_scale(word));
    if (names_.size() == base_units.size() && &names_ == &units_.named_)
      throw for_lack_of_library(position_, fmt::format("there is no unit {}", word));
    std::vector<std::string> known{"degC", "degF", "barg", "psig"};
    for (const auto& entry : names_) known.push_back(entry.first);
    const std::string_view stem = word.substr(0, word.size() - 1);
    const bool is_power = std::isdigit(word.back()) != 0 && names_.contains(stem);
    const std::string reason = fmt::format(
        "there is no unit {}{}", word,
        is_power ? fmt::format("; write {}^{}", stem, word.back()) : suggestion(word, known));
    throw caused_by(reason, Error(position_, reason));
  }

  void refuse_offset(const OffsetScale* scale) const {
    if (scale == nullptr) return;
    fail(fmt::format(
        "{} does not start at the absolute zero, and here a difference could be meant; write {}, "
        "or give a variable just this one value with :=",
        scale->name, scale->step));
  }

  Units& units_;
  const Table& names_;
  std::string_view rest_;
  Position position_;
};

Units::Units() : dimensions_(2), dimension_numbers_{{{}, dimensionless}}, units_(1) {
  for (size_t k = 0; k < base_units.size(); ++k) {
    Exponents exponents{};
    exponents[k] = whole;
    const Unit unit{"", 1, intern(exponents)};
    named_.emplace(base_units[k], unit);
    base_dimensions_.emplace(base_dimensions[k], unit);
  }
  angle_ = named_["rad"].dimension;
}

UnitNumber Units::parse(std::string_view text, Position position) {
  text = trimmed(text);
  const auto found = unit_numbers_.find(text);
  if (found != unit_numbers_.end() && units_[found->second].scale == nullptr) return found->second;
  return add(Reader(*this, named_, text, position).read(), text, position);
}

UnitNumber Units::parse_any(std::string_view text, Position position) {
  const OffsetScale* scale = offset_scale(text);
  if (scale == nullptr) return parse(text, position);
  if (const auto found = unit_numbers_.find(scale->name); found != unit_numbers_.end())
    return found->second;
  const Dimension dimension = units_[parse(scale->dimension, position)].dimension;
  return add({"", scale->factor, dimension, scale}, scale->name, position);
}

const OffsetScale* Units::offset_scale(std::string_view text) const {
  const OffsetScale* scale = find_offset_scale(trimmed(text));
  return scale == nullptr || named_.contains(scale->name) ? nullptr : scale;
}

UnitNumber Units::add(Unit unit, std::string_view text, Position position) {
  if (units_.size() > UINT16_MAX) throw Error(position, "there are too many different units");
  unit.text = text;
  units_.push_back(std::move(unit));
  return unit_numbers_[std::string(text)] = static_cast<UnitNumber>(units_.size() - 1);
}

bool Units::define(const std::string& name, UnitNumber meaning) {
  const Unit& known = named_.try_emplace(name, units_[meaning]).first->second;
  return known.dimension == units_[meaning].dimension &&
         std::fabs(known.factor / units_[meaning].factor - 1) < 1e-12;
}

Dimension Units::parse_dimension(std::string_view text, Position position) {
  return Reader(*this, base_dimensions_, text, position).read().dimension;
}

Dimension Units::product(Dimension a, Dimension b, int sign) {
  if (a == any_dimension || b == any_dimension) return any_dimension;
  if (b == dimensionless) return a;
  Exponents sum = dimensions_[a];
  for (size_t k = 0; k < sum.size(); ++k) {
    sum[k] += sign * dimensions_[b][k];
    if (std::abs(sum[k]) > largest_exponent * whole) return any_dimension;
  }
  return intern(sum);
}

std::optional<Dimension> Units::power(Dimension base, double exponent) {
  if (base == dimensionless || base == any_dimension) return base;
  Exponents result = dimensions_[base];
  for (int& part : result) {
    const double scaled = part * exponent;
    if (!(std::fabs(scaled - std::round(scaled)) < 1e-6) ||
        std::fabs(scaled) > largest_exponent * whole) {
      return std::nullopt;
    }
    part = static_cast<int>(std::lround(scaled));
  }
  return intern(result);
}

std::string Units::spell(Dimension dimension) const {
  std::string above;
  std::string below;
  for (size_t k = 0; k < base_units.size(); ++k) {
    const int part = dimensions_[dimension][k];
    if (part == 0) continue;
    std::string& side = part > 0 ? above : below;
    side += fmt::format("{}{}", part < 0 ? "/" : side.empty() ? "" : "*", base_units[k]);
    if (std::abs(part) != whole) side += fmt::format("^{:.4g}", double(std::abs(part)) / whole);
  }
  return (above.empty() && !below.empty() ? "1" : above) + below;
}

std::string Units::as_written(Dimension dimension) const {
  const bool is_known =
      dimension > any_dimension && dimension < written_.size() && written_[dimension] != 0;
  return is_known ? units_[written_[dimension]].text : spell(dimension);
}

void Units::note_written(UnitNumber unit) {
  written_.resize(dimensions_.size());
  written_[units_[unit].dimension] = unit;
}

Dimension Units::intern(const Exponents& exponents) {
  const auto [entry, is_new] =
      dimension_numbers_.try_emplace(exponents, static_cast<Dimension>(dimensions_.size()));
  if (is_new) dimensions_.push_back(exponents);
  return entry->second;
}

}  // namespace qrcuda::ascend
