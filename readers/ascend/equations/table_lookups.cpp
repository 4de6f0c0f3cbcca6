#include "readers/ascend/equations/table_lookups.hpp"

#include <fmt/core.h>

#include "readers/ascend/parse/loader.hpp"

namespace qrcuda::ascend {
namespace {

[[noreturn]] void fail_arguments(const Expr& call) {
  throw Error(call.position,
              fmt::format("write {0}('file.csv', 'column', input), with one input or two, or "
                          "{0}(knots, values, input) for arrays",
                          *call.called));
}

}  // namespace

TableLookups::Found TableLookups::find(const Expr& call) {
  const size_t count = call.operands.size();
  if (count < 3) fail_arguments(call);
  if (const Symbol file = evaluator_.symbol_in(call.operands[0])) return find_in_file(call, file);
  if (count != 3 && count != 5) fail_arguments(call);
  return add(samples_in_arrays(evaluator_, std::span(call.operands).first(count / 2 + 1)), call);
}

TableLookups::Found TableLookups::find_in_file(const Expr& call, Symbol file) {
  const size_t count = call.operands.size();
  const Symbol column = evaluator_.symbol_in(call.operands[1]);
  if (column == nullptr || count > 4) fail_arguments(call);
  const std::tuple key(call.position.file, file, column, call.op, count);
  if (const auto known = in_files_.find(key); known != in_files_.end()) return known->second;
  Library& library = evaluator_.library;
  // The equation may be in a library, and the file's name come from the user's own model.
  std::optional<std::filesystem::path> path = find_file(library, *file, call.position.file->name);
  if (!path) path = find_file(library, *file, library.files.front());
  if (!path) {
    throw Error(call.operands[0].position,
                fmt::format("cannot find {} beside the model, in the working folder or in "
                            "ASCENDLIBRARY",
                            *file));
  }
  return in_files_[key] = add(samples_in_file(library, *path, *column, count - 2), call);
}

TableLookups::Found TableLookups::add(Samples samples, const Expr& call) {
  Found found{-1, samples.name, samples.dimension};
  for (Samples::Axis& axis : samples.inputs) {
    const std::vector<double>& knots =
        found.inputs.empty() ? samples.table.first_knots : samples.table.second_knots;
    const double lower = axis.unit.from_si(knots.front()), upper = axis.unit.from_si(knots.back());
    const Symbol description = evaluator_.library.pool.symbol(
        fmt::format("the {} for the table {} ({:.6g} to {})", axis.name, samples.name, lower,
                    axis.unit.spell(knots.back(), 6)));
    found.inputs.push_back({std::move(axis), lower, upper, description});
  }
  samples.table.is_cubic = call.op == Operator::CubicTable;
  found.number = builder_.add_table(std::move(samples.table));
  return found;
}

}  // namespace qrcuda::ascend
