#include "hosts/session/opening.hpp"

#include <fmt/core.h>

#include "core/support/text.hpp"
#include "hosts/session/nl_model.hpp"
#include "readers/nl/function_libraries.hpp"

namespace qrcuda {
namespace {

Calls::Function find_function(std::span<const std::string> libraries, std::string_view name) try {
  for (const std::string& library : libraries) {
    if (Calls::Function function = nl::find_library_function(library, name)) return function;
  }
  return nullptr;
} catch (const std::runtime_error& error) {
  throw InputError(error.what());
}

}  // namespace

std::unique_ptr<Model> open_model(const std::filesystem::path& file, const std::string& model_name,
                                  const AscendOptions& options) {
  const std::string extension = lower_case(file.extension().string());
  if (extension == ".a4c" || extension == ".a4l")
    return open_ascend_model(file, model_name, options);
  if (extension != ".nl") throw InputError({file.string()}, "expected an .a4c, .a4l or .nl file");
  if (!model_name.empty()) throw InputError("an .nl file holds one model, so it needs no --model");
  if (!options.variation.structure.empty())
    throw InputError("an .nl file has no constants that could be given");
  return std::make_unique<NlModel>(file, [&](std::string_view name) {
    return options.functions ? options.functions(name, 0, 1) : nullptr;
  });
}

ascend::FunctionLookup functions_in(std::vector<std::string> libraries) {
  find_function(libraries, "");
  return [all = std::move(libraries)](std::string_view name, Index output, Index outputs) {
    if (outputs == 1 || all.empty()) return find_function(all, name);
    const std::string own = fmt::format("{}_{}", name, output + 1);
    if (Calls::Function function = find_function(all, own)) return function;
    throw InputError(
        fmt::format("a library's function has one result, so output {} of {} needs "
                    "a function {}",
                    output + 1, name, own));
  };
}

}  // namespace qrcuda
