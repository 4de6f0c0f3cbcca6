#pragma once

#include "hosts/session/model.hpp"

namespace qrcuda::sweep {

// A file of cases. Each has a row of numbers, in SI base units, and a row of labels.
struct CaseTable {
  std::vector<NamedValue> inputs;
  std::vector<double> numbers;
  std::vector<std::string> label_names, labels;
  std::vector<std::string> notes;
};

// These throw InputError. An input must be fixed in the model as it is now.
CaseTable read_case_table(Model& model, const std::string& file, std::string_view content);
void add_input(Model& model, std::string_view name, std::vector<NamedValue>& inputs);

}  // namespace qrcuda::sweep
