#pragma once

#include <map>
#include <variant>

#include "readers/nl/function_libraries.hpp"
#include "readers/nl/scanner.hpp"
#include "system/builder.hpp"

namespace qrcuda::nl {

// A well-formed file that asks for something that qrcuda does not solve.
struct Unsupported {
  std::string reason;
};

// Turns calls of imported functions into intermediates that callback rows define.
class Calls {
 public:
  using Argument = std::variant<Expression, std::string>;

  Calls(Scanner& scanner, SystemBuilder& builder) : scanner_(scanner), builder_(builder) {}

  // Reads an F segment. Throws Unsupported if no library has the function.
  void read_declaration();
  // Reads a function's number in a call, and checks that it was declared.
  Index read_function();
  // Returns the intermediate that holds the call's value.
  Index add(Index function, std::span<const Argument> arguments);

 private:
  // Which slot each argument comes from, or its text.
  using Layout = std::vector<std::variant<Index, std::string>>;
  class Call;

  void check(const FunctionLibraries::Function& function,
             std::span<const Argument> arguments) const;
  Index variable_for(const Expression& argument);

  Scanner& scanner_;
  SystemBuilder& builder_;
  std::shared_ptr<FunctionLibraries> libraries_;
  std::map<Index, const FunctionLibraries::Function*> functions_;
  std::map<std::pair<Index, Layout>, std::shared_ptr<Callback>> callbacks_;
  // Writers spell out a call each time that it is used.
  std::map<std::tuple<const Callback*, std::vector<Index>, std::vector<double>>, Index> made_;
};

}  // namespace qrcuda::nl
