#include "hosts/sweep/inputs/cases.hpp"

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
  read_phrase(phrase, "NAME=FROM:TO:COUNT", [&](std::string_view name, std::string_view values) {
    add_input_or_constant(model, name, table_.inputs);
    add({model, inputs().back(), values, nullptr});
    note_bare_numbers(inputs().back(), values);
  });
}

void Cases::add_side(Model& model, std::string_view name, std::string_view values) {
  add_input_or_constant(model, name, table_.inputs);
  add({model, inputs().back(), values, &inputs().back().unit});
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

void Cases::add_samples(Model& model, const SampleChoice& choice) {
  statistics::Sampling sampling = read_sampling(model, choice, table_.inputs);
  add_samples({}, std::move(sampling), choice.count);
  const auto drawn = std::span(inputs()).last(choice.phrases.size());
  for (size_t k = 0; k < drawn.size() && choice.is_bare_si; ++k)
    note_bare_numbers(drawn[k],
                      std::string_view(choice.phrases[k]).substr(choice.phrases[k].rfind('=')));
}

// Where a variable is shown in other units than SI, its user may have meant those.
void Cases::note_bare_numbers(const NamedValue& input, std::string_view values) {
  if (input.unit.factor == 1 && input.unit.offset == 0) return;
  if (values.starts_with('=')) values.remove_prefix(values.find('(') + 1);
  for (int k = 0; k < 2; ++k) {
    const std::string_view first = values.substr(0, values.find_first_of(":,)"));
    const std::optional<double> number = parse_number(trimmed(first));
    if (!number) return;
    if (*number != 0) {
      return table_.notes.push_back(
          fmt::format("{} is given without units, so {} is taken in SI, as {}.", input.name,
                      trimmed(first), input.unit.spell(*number, 7)));
    }
    values.remove_prefix(std::min(values.size(), first.size() + 1));
  }
}

void Cases::add_samples(std::vector<NamedValue> inputs, statistics::Sampling sampling,
                        std::int64_t count) {
  if (count < 1) throw InputError("there must be at least one sample");
  make_room(count);
  std::ranges::move(inputs, std::back_inserter(table_.inputs));
  sampler_.emplace(std::move(sampling));
  sample_count_ = count;
}

void Cases::make_room(std::int64_t factor) const {
  if (double(factor) * double(count()) > most_scenarios)
    throw InputError(fmt::format("the count makes over {:g} scenarios in all", most_scenarios));
}

size_t Cases::table_width() const {
  return inputs().size() - sides_.size() - (sampler_ ? sampler_->width() : 0);
}

void Cases::add(Side side) {
  make_room(side.count());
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
  const size_t columns = table_width();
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
  if (sampler_) {  // The first ones stand for all.
    std::vector<double> drawn(std::min<std::int64_t>(sample_count_, 10'000) * sampler_->width());
    sampler_->draw(0, drawn);
    for (size_t i = 0; i < drawn.size(); ++i) widen(columns + i % sampler_->width(), drawn[i]);
  }
  for (size_t s = 0; s < sides_.size(); ++s) {
    for (const double value : sides_[s].given()) widen(all.size() - sides_.size() + s, value);
  }
  std::erase_if(all, [](const InputRange& range) { return range.variable < 0; });
  return all;
}

void Cases::fill(std::int64_t first, std::span<double> values) const {
  const size_t width = inputs().size(), columns = table_width(), first_side = width - sides_.size();
  if (sides_.empty() && columns == 0 && sampler_) return sampler_->draw(first, values);
  if (sides_.empty() && !sampler_) {
    std::copy_n(numbers().data() + first * width, values.size(), values.begin());
    return;
  }
  for (size_t k = 0; k * width < values.size(); ++k) {
    const std::span<double> own = values.subspan(k * width, width);
    std::int64_t rest = first + static_cast<std::int64_t>(k);
    for (size_t s = sides_.size(); s-- > 0; rest /= sides_[s].count())
      own[first_side + s] = sides_[s][rest % sides_[s].count()];
    if (sampler_) sampler_->draw(rest % sample_count_, own.subspan(columns, sampler_->width()));
    std::copy_n(numbers().data() + rest / sample_count_ * columns, columns, own.begin());
  }
}

std::span<const std::string> Cases::labels_of(std::int64_t scenario) const {
  const size_t width = label_names().size();
  return std::span(table_.labels).subspan(scenario / grid_size_ / sample_count_ * width, width);
}

std::string Cases::identity(bool spells_table) const {
  const std::span<const double> table = numbers();
  std::string text =
      spells_table ? fmt::format("{}", fmt::join(table, ","))
                   : digest({reinterpret_cast<const char*>(table.data()), table.size_bytes()});
  if (sampler_) text += fmt::format(";{} {}", sample_count_, sampler_->identity());
  for (const Side& side : sides_) text += ';' + side.identity();
  return text;
}

std::string Cases::identity_of_labels() const {
  return fmt::format("{}", fmt::join(table_.labels, "\n"));
}

}  // namespace qrcuda::sweep
