#include <fmt/core.h>

#include <algorithm>
#include <numeric>

#include "core/support/text.hpp"
#include "readers/ascend/equations/samples.hpp"

namespace qrcuda::ascend {
namespace {

// The real constants that an argument names: a whole array, or some of its elements.
struct Constants {
  const Instance* array = nullptr;  // If it is whole.
  std::vector<double> numbers;
  Samples::Axis axis{.dimension = any_dimension};
};

void add_number(Units& units, const Expr& argument, const Instance* element, Constants& into) {
  if (element == nullptr || element->kind != Instance::Kind::Constant ||
      !element->values[0].is_number()) {
    throw Error(argument.position,
                spell(argument.name) + " must be an array of constants that all have values");
  }
  const Value value = element->values[0];
  into.numbers.push_back(value.number());
  if (value.number() == 0) return;
  if (!Units::agree(into.axis.dimension, value.dimension))
    throw Error(argument.position, spell(argument.name) + " has values of different dimensions");
  into.axis.dimension = value.dimension;
  into.axis.unit = units[value.unit].dimension == value.dimension
                       ? Unit{units[value.unit].text, units[value.unit].factor}
                       : Unit{units.spell(value.dimension)};
}

// `depth` is how many subscripts a whole array takes.
Constants constants_of(Evaluator& evaluator, const Expr& argument, size_t depth) {
  if (argument.kind != Expr::Kind::Reference)
    throw Error(argument.position, "expected a file's name in single quotes, or an array's name");
  std::vector<Ref> refs;
  if (!evaluator.collect(argument.name, refs)) evaluator.fail_blocked();
  Constants found;
  found.axis.name = spell(argument.name);
  if (refs.size() == 1 && refs[0].instance->kind == Instance::Kind::Array)
    found.array = refs[0].instance;
  const auto add = [&](const auto& self, const Instance* at, size_t levels) -> void {
    if (levels == 0 || at == nullptr || at->kind != Instance::Kind::Array)
      return add_number(evaluator.library.pool.units, argument, at, found);
    for (size_t k = 0; k < at->size; ++k) self(self, at->child(k), levels - 1);
  };
  for (const Ref ref : refs) add(add, ref.instance, found.array != nullptr ? depth : 0);
  return found;
}

bool is_grid(const Instance* values, const Instance* rows, const Instance* columns) {
  if (values == nullptr || rows == nullptr || columns == nullptr) return false;
  for (size_t k = 0; k < values->size; ++k) {
    const Instance& row = *values->child(k);
    if (row.kind != Instance::Kind::Array || !have_same_subscripts(row, *columns)) return false;
  }
  return have_same_subscripts(*values, *rows);
}

std::vector<size_t> rising_order(const std::vector<double>& knots) {
  std::vector<size_t> order(knots.size());
  std::iota(order.begin(), order.end(), 0);
  if (std::ranges::all_of(knots, [](double x) { return std::isfinite(x); }))
    std::ranges::sort(order, {}, [&](size_t k) { return knots[k]; });
  return order;
}

Table sorted(const Table& given) {
  Table table{{}, {}};
  const std::vector<size_t> columns = rising_order(given.second_knots);
  for (const size_t j : columns) table.second_knots.push_back(given.second_knots[j]);
  for (const size_t i : rising_order(given.first_knots)) {
    table.first_knots.push_back(given.first_knots[i]);
    for (const size_t j : columns) table.values.push_back(given.values[i * columns.size() + j]);
  }
  return table;
}

}  // namespace

Samples samples_in_arrays(Evaluator& evaluator, std::span<const Expr> arrays) {
  const size_t inputs = arrays.size() - 1;
  const Constants first = constants_of(evaluator, arrays[0], 1);
  const Constants second =
      inputs == 2 ? constants_of(evaluator, arrays[1], 1) : Constants{.numbers = {0}};
  const Constants values = constants_of(evaluator, arrays.back(), inputs);
  const Position position = arrays.back().position;
  if (inputs == 2 && !is_grid(values.array, first.array, second.array)) {
    throw Error(position,
                "with two inputs, name whole arrays x, y and z, where there is a "
                "z[i][j] for each x[i] and y[j]");
  }
  if (inputs == 1 && values.numbers.size() != first.numbers.size()) {
    throw Error(position, fmt::format("{} has {}, but {} has {}", values.axis.name,
                                      counted(values.numbers.size(), "value"), first.axis.name,
                                      first.numbers.size()));
  }
  Samples samples{values.axis.name,
                  {first.axis},
                  values.axis.dimension,
                  sorted({first.numbers, second.numbers, values.numbers})};
  if (inputs == 2) samples.inputs.push_back(second.axis);
  const std::string fault = inputs == 2 && second.numbers.size() < 2
                                ? "a table needs at least two points"
                                : fault_of(samples.table);
  if (!fault.empty()) throw Error(arrays[0].position, fault);
  return samples;
}

}  // namespace qrcuda::ascend
