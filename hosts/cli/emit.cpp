#include <fmt/core.h>

#include "codegen/cuda_source.hpp"
#include "core/support/text.hpp"
#include "hosts/cli/commands.hpp"
#include "hosts/cli/terminal.hpp"
#include "hosts/session/session.hpp"

namespace qrcuda::cli {

int emit(const Arguments& arguments) {
  const std::unique_ptr<Model> model =
      open_model(arguments.file, arguments.model, {.functions = functions_in(arguments.functions)});
  if (const std::string reason = model->unsupported(); !reason.empty()) {
    print_message(reason);
    return exit_not_solved;
  }
  const System& system = model->system();
  std::vector<codegen::DeviceForm> forms;
  for (const Form& form : system.forms) {
    if (form.callback) continue;  // Its host evaluates it.
    const Index row = form.rows.front();
    forms.emplace_back(form).remark =
        system.is_definition(row)
            ? counted(form.rows.size(), "subexpression")
            : fmt::format("{}, such as {}", counted(form.rows.size(), "equation"),
                          model->names().equation(row));
  }
  print(codegen::cuda_source(forms));
  for (const std::string& warning : model->warnings()) print_message("Note: " + warning);
  return exit_solved;
}

}  // namespace qrcuda::cli
