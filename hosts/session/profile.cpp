#include "hosts/session/profile.hpp"

#include <fmt/core.h>

#include <cmath>
#include <map>
#include <set>

#include "core/support/text.hpp"

namespace qrcuda::chart {
namespace {

struct Subscript {
  size_t start, size;
  double value;
};

// Also those of Pyomo's x[2,benzene] and T[0.5].
std::vector<Subscript> subscripts_of(const std::string& name) {
  std::vector<Subscript> found;
  for (size_t mark = name.find('['); mark != std::string::npos;
       mark = name.find_first_of("[,", mark + 1)) {
    const size_t size = name.find_first_of(",]", mark + 1) - mark - 1;
    if (const auto value = parse_number(std::string_view(name).substr(mark + 1, size)))
      found.push_back({mark + 1, size, *value});
  }
  std::erase_if(found, [](const Subscript& one) { return !std::isfinite(one.value); });
  return found;
}

std::string starred(std::string name, std::span<const Subscript> subscripts) {
  for (size_t k = subscripts.size(); k-- > 0;)
    name.replace(subscripts[k].start, subscripts[k].size, 1, '*');
  return name;
}

// For each array, which of its subscripts takes the most values. The others tell its curves apart.
std::map<std::string, size_t> choose_subscripts(std::span<const NamedValue> values) {
  std::map<std::string, std::vector<std::set<double>>> taken;
  for (const NamedValue& value : values) {
    const std::vector<Subscript> own = subscripts_of(value.name);
    std::vector<std::set<double>>& sets = taken[starred(value.name, own)];
    sets.resize(std::max(sets.size(), own.size()));
    for (size_t k = 0; k < own.size(); ++k) sets[k].insert(own[k].value);
  }
  std::map<std::string, size_t> chosen;
  for (const auto& [array, sets] : taken)
    chosen[array] = std::ranges::max_element(sets, {}, &std::set<double>::size) - sets.begin();
  return chosen;
}

}  // namespace

std::string profile_pattern(const std::string& name) {
  const std::vector<Subscript> all = subscripts_of(name);
  return all.empty() ? "" : starred(name, std::span(all).first(1));
}

Figure panels_by_dimension(std::span<const NamedValue> outputs,
                           FunctionRef<void(size_t, const Unit&, Chart&)> draw) {
  Figure figure;
  std::vector<Unit> units;
  size_t left_out = outputs.size();
  for (size_t k = 0; k < std::min(outputs.size(), most_panels * most_series); ++k) {
    Chart* panel = panel_for(outputs[k].unit, figure, units);
    if (panel == nullptr || panel->series.size() == most_series) continue;
    draw(k, units[panel - figure.data()], *panel);
    --left_out;
  }
  finish_panels(figure, units, left_out);
  return figure;
}

Chart* panel_for(const Unit& unit, Figure& figure, std::vector<Unit>& units) {
  // A difference of temperatures does not belong on a Celsius axis.
  const size_t number = std::ranges::find_if(units,
                                             [&](const Unit& own) {
                                               return own.dimension == unit.dimension &&
                                                      (own.offset == 0) == (unit.offset == 0);
                                             }) -
                        units.begin();
  if (number == most_panels) return nullptr;
  if (number == units.size()) {
    units.push_back(unit);
    figure.emplace_back();
  }
  return &figure[number];
}

void finish_panels(Figure& figure, std::span<const Unit> units, size_t curves_left_out) {
  for (size_t k = 0; k < figure.size(); ++k) {
    Chart& panel = figure[k];
    panel.y.label = panel.series.size() == 1 ? units[k].label(panel.series[0].name) : units[k].text;
  }
  if (curves_left_out > 0)
    figure[0].title =
        fmt::format("There is no room for {}", counted(curves_left_out, "more curve"));
}

Figure profile_of(std::span<const NamedValue> values) {
  const std::map<std::string, size_t> chosen = choose_subscripts(values);
  Figure figure;
  std::vector<Unit> units;
  std::set<std::string> left_out;
  for (const NamedValue& value : values) {
    const std::vector<Subscript> all = subscripts_of(value.name);
    if (all.empty()) continue;
    const Subscript along = all[std::min(chosen.at(starred(value.name, all)), all.size() - 1)];
    const std::string curve = starred(value.name, {&along, 1});
    Chart* panel = panel_for(value.unit, figure, units);
    const size_t number =
        panel == nullptr
            ? most_series
            : std::ranges::find(panel->series, curve, &Series::name) - panel->series.begin();
    if (number == most_series) {
      left_out.insert(curve);
      continue;
    }
    if (number == panel->series.size()) panel->series.push_back({curve});
    if (panel->x.label.empty()) panel->x = {.label = "subscript", .is_whole = true};
    if (along.value != std::floor(along.value)) panel->x.is_whole = false;
    panel->series[number].points.push_back(
        {along.value, units[panel - figure.data()].from_si(value.value)});
  }
  if (figure.empty())
    throw InputError("a profile needs the elements of an array with numbers, as in at[*].T");
  for (Chart& panel : figure) {
    for (Series& series : panel.series) std::ranges::stable_sort(series.points, {}, &Point::x);
  }
  finish_panels(figure, units, left_out.size());
  return figure;
}

}  // namespace qrcuda::chart
