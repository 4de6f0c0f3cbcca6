#include "hosts/sweep/cases.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/support/digest.hpp"
#include "core/support/text.hpp"

namespace qrcuda::sweep {

void Cases::add_table(Model& model, const std::string& file, std::string_view content) {
  table_ = read_case_table(model, file, content);
  row_count_ = static_cast<std::int64_t>(table_.numbers.size() / inputs().size());
}

void Cases::add_side(Model& model, std::string_view phrase) {
  const size_t sign = phrase.rfind('=');
  if (sign == std::string_view::npos)
    throw InputError(fmt::format("a range is NAME=FROM:TO:COUNT, not {:?}", phrase));
  add_input(model, trimmed(phrase.substr(0, sign)), table_.inputs);
  try {
    add({model, inputs().back().variable, phrase.substr(sign + 1), nullptr});
  } catch (const InputError& error) {
    throw InputError(fmt::format("in {:?}: {}", phrase, error.what()));
  }
}

void Cases::add_side(Model& model, std::string_view name, std::string_view values) {
  add_input(model, name, table_.inputs);
  add({model, inputs().back().variable, values, &inputs().back().unit});
}

void Cases::borrow_table(std::vector<NamedValue> inputs, std::span<const double> numbers) {
  row_count_ = static_cast<std::int64_t>(numbers.size() / inputs.size());
  table_.inputs = std::move(inputs);
  borrowed_ = numbers;
}

void Cases::add_side(NamedValue input, std::vector<double> values) {
  table_.inputs.push_back(std::move(input));
  add(Side(std::move(values)));
}

void Cases::add(Side side) {
  if (double(side.count()) * double(count()) > most_scenarios)
    throw InputError(fmt::format("the count makes over {:g} scenarios in all", most_scenarios));
  grid_size_ *= side.count();
  sides_.push_back(std::move(side));
}

std::vector<InputRange> Cases::ranges() const {
  std::vector<InputRange> all;
  for (const NamedValue& input : inputs()) all.push_back({input.variable, infinity, -infinity});
  const auto widen = [&](size_t input, double value) {
    all[input].least = std::min(all[input].least, value);
    all[input].most = std::max(all[input].most, value);
  };
  const size_t columns = all.size() - sides_.size();
  const std::span<const double> table = numbers();
  // A stretch of rows stays in the cache while each column goes through it.
  for (size_t first = 0, stretch = 256 * columns; first < table.size(); first += stretch) {
    for (size_t k = 0; k < columns; ++k) {
      double least = infinity, most = -infinity;
      for (size_t i = first + k; i < std::min(first + stretch, table.size()); i += columns) {
        least = std::min(least, table[i]);
        most = std::max(most, table[i]);
      }
      widen(k, least);
      widen(k, most);
    }
  }
  for (size_t s = 0; s < sides_.size(); ++s) {
    for (const double value : sides_[s].given()) widen(columns + s, value);
  }
  return all;
}

void Cases::fill(std::int64_t first, std::span<double> values) const {
  const size_t width = inputs().size(), columns = width - sides_.size();
  if (sides_.empty()) {
    std::copy_n(numbers().data() + first * width, values.size(), values.begin());
    return;
  }
  for (size_t k = 0; k * width < values.size(); ++k) {
    const std::span<double> own = values.subspan(k * width, width);
    std::int64_t rest = first + static_cast<std::int64_t>(k);
    for (size_t s = sides_.size(); s-- > 0; rest /= sides_[s].count())
      own[columns + s] = sides_[s][rest % sides_[s].count()];
    std::copy_n(numbers().data() + rest * columns, columns, own.begin());
  }
}

std::span<const std::string> Cases::labels_of(std::int64_t scenario) const {
  const size_t width = label_names().size();
  return std::span(table_.labels).subspan(scenario / grid_size_ * width, width);
}

std::string Cases::identity(bool spells_table) const {
  const std::span<const double> table = numbers();
  std::string text =
      spells_table ? fmt::format("{}", fmt::join(table, ","))
                   : digest({reinterpret_cast<const char*>(table.data()), table.size_bytes()});
  for (const Side& side : sides_) text += ';' + side.identity();
  return text;
}

std::string Cases::identity_of_labels() const {
  return fmt::format("{}", fmt::join(table_.labels, "\n"));
}

}  // namespace qrcuda::sweep
