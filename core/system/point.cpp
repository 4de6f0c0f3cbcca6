#include "core/system/point.hpp"

#include <algorithm>

#include "core/support/parallel.hpp"
#include "core/system/structure/buckets.hpp"

namespace qrcuda::reference {
namespace {

// The definitions, so that each uses only those of earlier buckets, and form by form within one.
Buckets definitions_by_depth(const System& system) {
  std::vector<Index> depth(system.intermediate_count(), 0);
  for (Index k = 0; k < system.intermediate_count(); ++k) {
    for (const Index v : system.variables_of(system.equation_count + k).subspan(1)) {
      if (system.is_intermediate(v))
        depth[k] = std::max(depth[k], depth[v - system.variable_count] + 1);
    }
  }
  std::vector<Index> rows, keys;
  for (const Form& form : system.forms) {
    for (const Index row : form.rows) {
      if (!system.is_definition(row)) continue;
      rows.push_back(row);
      keys.push_back(depth[row - system.equation_count]);
    }
  }
  Buckets buckets = make_buckets(keys, std::ranges::max(depth) + 1);
  for (Index& item : buckets.items) item = rows[item];
  return buckets;
}

}  // namespace

void in_parts(const System& system, std::span<const Index> rows, int threads,
              FunctionRef<void(std::span<const Index>)> body) {
  constexpr size_t length = 256;
  if (rows.size() <= length || threads == 1) return body(rows);
  size_t nodes = 0;
  for (const Index row : rows) nodes += system.forms[system.rows[row].form].nodes.size();
  parallel_for((rows.size() + length - 1) / length, threads_for(nodes, threads), [&](size_t k) {
    body(rows.subspan(k * length, std::min(length, rows.size() - k * length)));
  });
}

SystemPoint::SystemPoint(const System& system, std::span<const double> variables, int threads)
    : system_(system), columns_(system.column_count()) {
  std::ranges::transform(variables.first(system.variable_count), columns_.begin(), plain);
  if (system.intermediate_count() == 0) return;
  const auto [start, definitions] = definitions_by_depth(system);
  for (size_t depth = 0; depth + 1 < start.size(); ++depth) {
    // Each intermediate is still 0 when its own row reads it.
    in_parts(system, {&definitions[start[depth]], size_t(start[depth + 1] - start[depth])}, threads,
             [&](std::span<const Index> part) {
               rows(part, [&](Index definition, Sized negated) { define(definition, negated); });
             });
  }
}

void SystemPoint::move(std::span<const Index> variables, std::span<const double> values,
                       std::span<const Index> definitions) {
  for (size_t k = 0; k < variables.size(); ++k) columns_[variables[k]] = plain(values[k]);
  RowEvaluator evaluator;
  for (const Index definition : definitions) define(definition, row(definition, evaluator));
}

// From its row's value with the intermediate taken as 0.
void SystemPoint::define(Index definition, Sized negated) {
  columns_[system_.defined_by(definition)] = {-negated.value, negated.size};
}

void SystemPoint::rows(std::span<const Index> rows, FunctionRef<void(Index, Sized)> take) const {
  RowEvaluator one;
  thread_local FormEvaluator several;
  std::array<Index, FormEvaluator::most_rows> instances{};
  for (size_t count = 0; !rows.empty(); rows = rows.subspan(count)) {
    const Index number = system_.rows[rows[0]].form;
    for (count = 0; count < std::min(rows.size(), instances.size()); ++count) {
      if (system_.rows[rows[count]].form != number) break;
      instances[count] = system_.rows[rows[count]].instance;
    }
    const Form& form = system_.forms[number];
    const auto values = form.callback
                            ? std::span<const Sized>{}
                            : several.values(form, std::span(instances).first(count), columns_);
    for (size_t k = 0; k < count; ++k) take(rows[k], form.callback ? row(rows[k], one) : values[k]);
  }
}

Sized SystemPoint::row(Index row, RowEvaluator& evaluator) const {
  thread_local std::vector<Sized> slots;
  slots.clear();
  for (const Index variable : system_.variables_of(row)) slots.push_back(columns_[variable]);
  if (system_.is_definition(row)) slots.front() = {};
  return evaluator.value(system_.forms[system_.rows[row].form], system_.rows[row].instance, slots);
}

std::optional<Fault> SystemPoint::fault(Index row) const {
  RowEvaluator evaluator;
  while (std::isnan(this->row(row, evaluator).value)) {
    if (const std::optional<Fault> own = evaluator.fault()) return own;
    const auto variables = system_.variables_of(row).subspan(system_.is_definition(row) ? 1 : 0);
    const auto undefined = std::ranges::find_if(variables, [&](Index variable) {
      return system_.is_intermediate(variable) && std::isnan(columns_[variable].value);
    });
    if (undefined == variables.end()) break;
    row = system_.definition_of(*undefined);
  }
  return std::nullopt;
}

}  // namespace qrcuda::reference
