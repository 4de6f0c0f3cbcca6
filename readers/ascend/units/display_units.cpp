#include "readers/ascend/units/display_units.hpp"

#include <fmt/core.h>

#include "readers/ascend/parse/loader.hpp"

namespace qrcuda::ascend {

UnitNumber DisplayUnits::number_of(std::string_view text) {
  const SourceFile source{"", std::string(text)};
  try {
    return table_.parse_any(source.text, {&source});
  } catch (const Error& error) {
    throw InputError(error.reason());
  }
}

const std::string& DisplayUnits::spelling(Dimension dimension) const {
  const auto [entry, is_new] = spellings_.try_emplace(dimension);
  if (is_new) entry->second = table_.spell(dimension);
  return entry->second;
}

Unit DisplayUnits::unit_of(UnitNumber number) const {
  const Units::Unit& unit = table_[number];
  return {unit.text, unit.factor, unit.scale != nullptr ? unit.scale->offset : 0,
          spelling(unit.dimension)};
}

std::vector<std::string> DisplayUnits::prefer(std::span<const std::string> texts) {
  std::vector<std::string> faults;
  preferred_.clear();
  for (const std::string& text : texts) {
    try {
      const UnitNumber number = number_of(text);
      preferred_[table_[number].dimension] = number;
    } catch (const InputError&) {
      faults.push_back(
          fmt::format("Nothing is shown in {}, which this model's library does not know.", text));
    }
  }
  return faults;
}

const std::string& DisplayUnits::assigned(Ref ref) const {
  const Value value = ref.value();
  const bool has_own = value.dimension > any_dimension &&  //
                       table_[value.unit].dimension == value.dimension;
  return has_own ? table_[value.unit].text : spelling(value.dimension);
}

Unit DisplayUnits::shown(Ref ref, NameOf name) const {
  const Value value = ref.value();
  if (value.dimension <= any_dimension) return {};
  const auto preferred = preferred_.find(value.dimension);
  const UnitNumber number = preferred != preferred_.end() ? preferred->second : value.unit;
  if (table_[number].dimension != value.dimension)
    return {.text = spelling(value.dimension), .dimension = spelling(value.dimension)};
  Unit unit = unit_of(number);
  const OffsetScale* scale = table_[number].scale;
  if (scale != nullptr && may_be_difference(*ref.instance->type, name())) {
    unit.text = scale->step;
    unit.offset = 0;
  }
  return unit;
}

Unit DisplayUnits::typed(Ref ref, std::string_view text, NameOf name) {
  const UnitNumber number = number_of(text);
  const Dimension wanted = ref.value().dimension;
  if (!Units::agree(table_[number].dimension, wanted)) {
    const bool means_degrees = spelling(wanted) == "K" && (text == "C" || text == "F");
    throw InputError(fmt::format("{} is {}{}, so it cannot be given in {}{}", name(),
                                 wanted == dimensionless ? "dimensionless" : "measured in ",
                                 spelling(wanted), text,
                                 means_degrees ? fmt::format("; did you mean deg{}?", text) : ""));
  }
  const OffsetScale* scale = table_[number].scale;
  if (scale != nullptr && may_be_difference(*ref.instance->type, name()))
    throw InputError(refusal_of_difference(name(), *scale));
  return unit_of(number);
}

void DisplayUnits::assign(Ref ref, std::string_view text, NameOf name) {
  typed(ref, text, name);
  ref.value().unit = number_of(text);
}

Unit parse_builtin_unit(std::string_view text) {
  Library library({});
  load_builtin(library, "measures.a4l");
  return DisplayUnits(library.pool.units).parse(text);
}

}  // namespace qrcuda::ascend
