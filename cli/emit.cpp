#include <fmt/core.h>

#include <numeric>

#include "cli/commands.hpp"
#include "cli/terminal.hpp"
#include "codegen/cuda_source.hpp"
#include "session/session.hpp"
#include "support/text.hpp"

namespace qrcuda::cli {

int emit(const Arguments& arguments) {
  const std::unique_ptr<Model> model = open_model(arguments.file, arguments.model);
  if (const std::string reason = model->unsupported(); !reason.empty()) {
    print_message(reason);
    return exit_not_solved;
  }
  const System& system = model->system();
  std::vector<std::string> remarks;
  for (const Form& form : system.forms) {
    const Index row = form.rows.front();
    remarks.push_back(system.is_definition(row)
                          ? counted(form.rows.size(), "subexpression")
                          : fmt::format("{}, such as {}", counted(form.rows.size(), "equation"),
                                        model->names().equation(row)));
  }
  std::vector<Index> forms(system.forms.size());
  std::iota(forms.begin(), forms.end(), 0);
  print(codegen::cuda_source(system, forms, remarks));
  for (const std::string& warning : model->warnings()) print_message("Note: " + warning);
  return exit_solved;
}

}  // namespace qrcuda::cli
