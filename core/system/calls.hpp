#pragma once

#include <functional>
#include <map>
#include <variant>

#include "core/support/function_ref.hpp"
#include "core/system/builder.hpp"

namespace qrcuda {

// A function that only its library or its host can evaluate.
struct ExternalFunction {
  // In AMPL's layout: order[k] is the place of argument k among the numbers or, if negative,
  // -1 - its place among the strings.
  struct Arguments {
    std::span<const int> order;
    std::span<double> numbers;
    std::span<const char* const> strings;
    std::span<const char> is_constant;  // By number: its slope is not used.
  };

  std::string name;
  // `slopes` is empty, or has a place for each number. NaN if the function reports `fault`, which
  // begins with an apostrophe if only the slopes failed.
  std::function<double(const Arguments&, std::span<double> slopes, std::string& fault)> call;
  bool takes_strings = true;
  int argument_count = -1;  // If negative, at least -(count + 1).
  // If it is dear to reach, as in another thread: runs many calls in one visit, or none of them.
  std::function<void(FunctionRef<void()> calls)> visit;
};

// Turns calls of external functions into intermediates that callback rows define.
class Calls {
 public:
  using Function = std::shared_ptr<const ExternalFunction>;
  using Argument = std::variant<Expression, std::string>;

  explicit Calls(SystemBuilder& builder) : builder_(builder) {}

  // Why the function cannot take these arguments; empty if it can.
  static std::string fault_of(const ExternalFunction& function,
                              std::span<const Argument> arguments);
  // Returns the intermediate that holds the call's value.
  Index add(const Function& function, std::span<const Argument> arguments);

 private:
  // Which slot each argument comes from, or its text.
  using Layout = std::vector<std::variant<Index, std::string>>;
  class Call;

  Index variable_for(const Expression& argument);

  SystemBuilder& builder_;
  // The last of the key is how many slots are variables, the result among them.
  std::map<std::tuple<Function, Layout, Index>, std::shared_ptr<Callback>> callbacks_;
  // Writers spell out a call each time that it is used.
  std::map<std::tuple<const Callback*, std::vector<Index>, std::vector<double>>, Index> made_;
};

}  // namespace qrcuda
