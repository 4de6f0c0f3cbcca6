#pragma once

#include "hosts/session/cautions.hpp"
#include "hosts/sweep/inputs/case_table.hpp"
#include "hosts/sweep/inputs/samples.hpp"
#include "hosts/sweep/inputs/side.hpp"

namespace qrcuda::sweep {

// The scenarios of a sweep, in SI base units: every row of a table with every sample and every
// point of a grid, which are added in that order. What is added later changes faster. Mistakes are
// InputErrors.
class Cases {
 public:
  // The variables must be fixed in the model as it is now; a table and a side may also have
  // constants. The first may be used once, first.
  void add_table(Model& model, const std::string& file, std::string_view content);
  void add_samples(Model& model, const SampleChoice& choice);
  // "NAME=", and then a Side's text.
  void add_side(Model& model, std::string_view phrase);
  // With bare numbers in the units that the variable is shown in.
  void add_side(Model& model, std::string_view name, std::string_view values);

  // The same from numbers, which go row by row. A table's must outlive it.
  void borrow_table(std::vector<NamedValue> inputs, std::span<const double> numbers);
  void add_side(NamedValue input, std::vector<double> values);
  void add_samples(std::vector<NamedValue> inputs, statistics::Sampling sampling,
                   std::int64_t count);

  const std::vector<NamedValue>& inputs() const { return table_.inputs; }
  bool has_samples() const { return sampler_.has_value(); }
  // Of the last inputs.
  const std::vector<Side>& sides() const { return sides_; }
  const std::vector<std::string>& label_names() const { return table_.label_names; }
  const std::vector<std::string>& notes() const { return table_.notes; }
  std::int64_t count() const { return row_count_ * sample_count_ * grid_size_; }
  std::vector<InputRange> ranges() const;  // Of the variables.
  // The inputs of the scenarios from `first` on, for as many as there is room.
  void fill(std::int64_t first, std::span<double> values) const;
  std::span<const std::string> labels_of(std::int64_t scenario) const;
  // All that decides the inputs, or the labels, as text. A table is spelt out, or is a digest.
  std::string identity(bool spells_table) const;
  std::string identity_of_labels() const;

 private:
  void add(Side side);
  void note_bare_numbers(const NamedValue& input, std::string_view values);
  void make_room(std::int64_t factor) const;
  size_t table_width() const;
  std::span<const double> numbers() const { return borrowed_.empty() ? table_.numbers : borrowed_; }

  CaseTable table_;
  std::span<const double> borrowed_;
  std::vector<Side> sides_;
  std::optional<statistics::Sampler> sampler_;
  std::int64_t row_count_ = 1, sample_count_ = 1, grid_size_ = 1;
};

}  // namespace qrcuda::sweep
