#include "readers/nl/names.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/support/file.hpp"
#include "core/support/text.hpp"

namespace qrcuda::nl {
namespace fs = std::filesystem;

FileNames::FileNames(const fs::path& nl_file, const Header& header)
    : variables_{fs::path(nl_file).replace_extension(".col"), "_svar", header.variables,
                 header.defined_variables},
      equations_{fs::path(nl_file).replace_extension(".row"), "_scon", header.constraints,
                 header.objectives} {}

std::vector<std::string> FileNames::warnings() const {
  std::vector<std::string> warnings;
  for (const List* list : {&variables_, &equations_}) {
    if (!list->warning.empty()) warnings.push_back(list->warning);
  }
  return warnings;
}

std::string FileNames::List::at(Index index) const {
  std::call_once(loaded, [this] {
    try {
      load();
    } catch (const InputError& error) {
      names.clear();
      warning = fmt::format("{}; its names are not used.", error.what());
    }
  });
  return names.empty() ? fmt::format("{}[{}]", generic_name, index + 1) : names[index];
}

void FileNames::List::load() const {
  std::error_code absent;
  if (!fs::exists(path, absent)) return;
  const std::string content = read_file(path);
  std::string_view rest = trimmed(without_byte_order_mark(content));
  while (!rest.empty()) {
    const size_t end = std::min(rest.find('\n'), rest.size());
    names.emplace_back(trimmed(rest.substr(0, end)));
    rest.remove_prefix(std::min(end + 1, rest.size()));
  }
  if (std::ssize(names) < count || std::ssize(names) - count > optional_extras) {
    throw InputError({path.string()}, fmt::format("it has {} where the model has {}",
                                                  counted(names.size(), "name"), count));
  }
}

}  // namespace qrcuda::nl
