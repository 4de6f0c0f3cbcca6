#pragma once

#include <functional>
#include <map>

#include "core/system/calls.hpp"
#include "readers/ascend/compile/evaluator.hpp"

namespace qrcuda::ascend {

// The function that gives one of a black box's outputs, counted from 0; a plain call has one. Null
// if there is none by that name. It may throw InputError.
using FunctionLookup =
    std::function<Calls::Function(std::string_view name, Index output, Index outputs)>;

// Asks the host once for each function that a model calls.
class ImportedFunctions {
 public:
  explicit ImportedFunctions(FunctionLookup lookup) : lookup_(std::move(lookup)) {}

  // Null if it is not bound. Throws Error.
  Calls::Function find(Symbol name, Index output, Index outputs, Position use);

 private:
  FunctionLookup lookup_;
  std::map<std::tuple<Symbol, Index, Index>, Calls::Function> known_;
};

// Appends the reals, integers and symbols among the constants of a black box's DATA, in the order
// of their declaration. Throws Error.
void append_data(Evaluator& evaluator, const Name& data, std::vector<Calls::Argument>& arguments);

}  // namespace qrcuda::ascend
