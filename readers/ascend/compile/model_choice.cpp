#include "readers/ascend/compile/model_choice.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/support/text.hpp"
#include "readers/ascend/parse/loader.hpp"

namespace qrcuda::ascend {
namespace {

bool is_model(const Type* type) { return type != nullptr && type->kind == Type::Kind::Model; }

bool has_arguments(const Type& model, std::span<const Given> given) {
  return std::ranges::all_of(model.parameters, [&](const Statement& parameter) {
    const Name& name = parameter.names[0];
    return name.size() > 1 || std::ranges::count(given, *name[0].id, &Given::name) > 0;
  });
}

bool takes_only_constants(const Type& model) {
  return std::ranges::all_of(model.parameters, [](const Statement& parameter) {
    return parameter.type->kind == Type::Kind::Constant;
  });
}

const Type* usual_model(Library& library, const SourceFile& source, std::span<const Given> given) {
  const Type* named =
      library.find(library.pool.symbol(std::filesystem::path(source.name).stem().string()));
  if (is_model(named) && takes_only_constants(*named) && has_arguments(*named, given)) return named;
  const Type *last = nullptr, *last_with_parameters = nullptr;
  for (const Type& type : library.types()) {
    if (!is_model(&type) || type.position.file != &source || !takes_only_constants(type)) continue;
    (type.parameters.empty() ? last : last_with_parameters) = &type;
  }
  return last != nullptr ? last : last_with_parameters;
}

}  // namespace

const Type& choose_model(Library& library, const std::filesystem::path& file,
                         const std::string& wanted, std::span<const Given> given) {
  const SourceFile& source = load(library, file);
  const Type* type = wanted.empty() ? usual_model(library, source, given)
                                    : library.find(library.pool.symbol(wanted));
  if (!is_model(type)) {
    if (wanted.empty() && library.stray_fault) throw Error(*library.stray_fault);
    std::vector<std::string> names;
    for (const Type& other : library.types()) {
      if (is_model(&other)) names.push_back(*other.name);
    }
    const std::string hint = library.warnings.empty() ? "" : '\n' + library.warnings.back();
    throw InputError({source.name, 1, 1},
                     (wanted.empty() ? "there is no model without parameters to solve"
                                     : fmt::format("there is no model {}{}", wanted,
                                                   suggestion(wanted, names))) +
                         hint);
  }
  if (type->fault) throw Error(*type->fault);
  if (takes_only_constants(*type)) return *type;
  throw Error(
      type->position,
      "this model has parts or variables for parameters, so it can only be part of another");
}

}  // namespace qrcuda::ascend
