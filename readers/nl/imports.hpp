#pragma once

#include "readers/nl/function_libraries.hpp"
#include "readers/nl/scanner.hpp"

namespace qrcuda::nl {

// A well-formed file that asks for something that qrcuda does not solve.
struct Unsupported {
  std::string reason;
};

// The functions that a file imports: those that are given, or else those of the libraries in
// $ampl_funclibs or $AMPLFUNC.
class Imports {
 public:
  Imports(Scanner& scanner, SystemBuilder& builder, FunctionFinder given)
      : scanner_(scanner), calls_(builder), given_(std::move(given)) {}

  // Reads an F segment. Throws Unsupported if no library has the function.
  void read_declaration();
  // Reads a function's number in a call, and checks that it was declared.
  Index read_function();
  // Returns the intermediate that holds the call's value.
  Index add(Index function, std::span<const Calls::Argument> arguments);

 private:
  Scanner& scanner_;
  Calls calls_;
  FunctionFinder given_;
  std::map<Index, Calls::Function> functions_;
};

}  // namespace qrcuda::nl
