#include "readers/nl/imports.hpp"

#include <fmt/format.h>

#include <cstdlib>

#include "core/support/text.hpp"
#include "readers/nl/function_libraries.hpp"

namespace qrcuda::nl {
namespace {

// A path is in quotes, or else it is the rest of its line.
std::vector<std::string_view> paths_in(std::string_view list) {
  std::vector<std::string_view> paths;
  for (list = trimmed(list); !list.empty(); list = trimmed(list)) {
    const bool is_quoted = list.front() == '"' || list.front() == '\'';
    const size_t end = std::min(list.find(is_quoted ? list.front() : '\n', 1), list.size());
    paths.push_back(is_quoted ? list.substr(1, end - 1) : trimmed(list.substr(0, end)));
    list.remove_prefix(std::min(end + 1, list.size()));
  }
  return paths;
}

// Throws std::runtime_error with the end of a sentence.
Calls::Function find_import(std::string_view name) {
  const char* list = std::getenv("ampl_funclibs");
  if (list == nullptr) list = std::getenv("AMPLFUNC");
  if (list == nullptr || trimmed(list).empty())
    throw std::runtime_error("AMPLFUNC names no function library");
  for (const std::string_view path : paths_in(list)) {
    if (Calls::Function function = find_library_function(path, name)) return function;
  }
  throw std::runtime_error("no library in AMPLFUNC has it");
}

}  // namespace

void Imports::read_declaration() {
  const Index number = scanner_.integer();
  scanner_.integer();  // Its kind and argument count, which the library knows better.
  scanner_.integer();
  const std::string_view name = scanner_.name();
  if (functions_.contains(number)) scanner_.fail("this function is declared twice");
  try {
    const Calls::Function own = given_ ? given_(name) : nullptr;
    functions_[number] = own ? own : find_import(name);
  } catch (const std::runtime_error& error) {
    throw Unsupported{
        fmt::format("The model calls the imported function {}, but {}.", name, error.what())};
  }
  scanner_.end_line();
}

Index Imports::read_function() {
  const Index number = scanner_.integer();
  if (!functions_.contains(number)) scanner_.fail("this function has no F segment before it");
  return number;
}

Index Imports::add(Index function, std::span<const Calls::Argument> arguments) {
  const std::string fault = Calls::fault_of(*functions_.at(function), arguments);
  if (!fault.empty()) scanner_.fail(fault);
  return calls_.add(functions_.at(function), arguments);
}

}  // namespace qrcuda::nl
