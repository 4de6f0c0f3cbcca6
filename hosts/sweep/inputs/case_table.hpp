#pragma once

#include "core/support/function_ref.hpp"
#include "hosts/session/model.hpp"

namespace qrcuda::sweep {

// A file of cases. Each has a row of numbers, in SI base units, and a row of labels.
struct CaseTable {
  std::vector<NamedValue> inputs;
  std::vector<double> numbers;
  std::vector<std::string> label_names, labels;
  std::vector<std::string> notes;

  // Of experiments: each also has a row of measurements, with NaN where it has none, and their
  // weights.
  std::vector<NamedValue> measured;
  std::vector<double> measurements, weights;
  bool has_deviations = false;
  // Gives a measurement this standard deviation. Throws InputError.
  void weigh(size_t measurement, double deviation);
};

// These throw InputError. An input must be fixed in the model as it is now.
CaseTable read_case_table(Model& model, const std::string& file, std::string_view content);
// A column that names a free variable has its measurements, and "sd(NAME)" their standard
// deviations. "weight" is that of a row.
CaseTable read_experiments(Model& model, const std::string& file, std::string_view content);
NamedValue one_variable(Model& model, std::string_view name);
void add_input(Model& model, std::string_view name, std::vector<NamedValue>& inputs);
void add_input_or_constant(Model& model, std::string_view name, std::vector<NamedValue>& inputs);
// Gives `read` both sides of "NAME=...", and puts the phrase into what it throws.
void read_phrase(std::string_view phrase, std::string_view form,
                 FunctionRef<void(std::string_view name, std::string_view rest)> read);

}  // namespace qrcuda::sweep
