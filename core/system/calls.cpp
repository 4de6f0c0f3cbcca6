#include "core/system/calls.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/support/text.hpp"

namespace qrcuda {

// The row `slot 0 - function(arguments)`.
class Calls::Call : public Callback {
 public:
  Call(Function function, const Layout& layout, Index variable_slots)
      : function_(std::move(function)), layout_(layout), has_variables_(variable_slots > 1) {
    for (const auto& source : layout_) {
      if (const auto* text = std::get_if<std::string>(&source)) {
        strings_.push_back(text->c_str());
        order_.push_back(-static_cast<int>(strings_.size()));
      } else {
        order_.push_back(static_cast<int>(slots_.size()));
        slots_.push_back(std::get<Index>(source));
        is_constant_.push_back(slots_.back() >= variable_slots ? 1 : 0);
      }
    }
  }

  double evaluate(std::span<const double> slots, std::span<double> slopes,
                  std::string* fault) override {
    std::vector<double> numbers;
    numbers.reserve(slots_.size());
    for (const Index slot : slots_) numbers.push_back(slots[slot]);
    // Property packages may loop for ever on NaN.
    if (!std::ranges::all_of(numbers, [](double x) { return std::isfinite(x); })) {
      return not_a_number;
    }
    std::vector<double> derivatives(slopes.empty() || !has_variables_ ? 0 : numbers.size());
    std::string reason;
    const auto call = [&](std::span<double> wanted) {
      return function_->call({order_, numbers, strings_, is_constant_}, wanted, reason);
    };
    double value = call(derivatives);
    if (reason.starts_with('\'')) {  // Only the derivatives failed.
      std::ranges::fill(derivatives, not_a_number);
      value = call({});
    }
    if (!std::isfinite(value) && fault != nullptr) {
      *fault = fmt::format("{}({:.6g}) is undefined{}{}", function_->name, fmt::join(numbers, ", "),
                           reason.empty() ? "" : ": ", trimmed(reason));
    }
    if (!slopes.empty()) chain(derivatives, slopes);
    return slots[0] - value;
  }

  void evaluate_tile(std::span<const double> slots, std::span<double> residuals,
                     std::span<double> slopes) override {
    const auto calls = [&] { Callback::evaluate_tile(slots, residuals, slopes); };
    std::ranges::fill(residuals, not_a_number);
    function_->visit ? function_->visit(calls) : calls();
  }

 private:
  void chain(std::span<const double> derivatives, std::span<double> slopes) const {
    std::ranges::fill(slopes, 0);
    slopes[0] = 1;
    for (size_t k = 0; k < slots_.size(); ++k) {
      if (is_constant_[k] == 0) slopes[slots_[k]] -= derivatives[k];
    }
  }

  Function function_;
  Layout layout_;
  bool has_variables_;
  std::vector<int> order_;
  std::vector<Index> slots_;       // By number.
  std::vector<char> is_constant_;  // Likewise.
  std::vector<const char*> strings_;
};

Index Calls::add(const Function& function, std::span<const Argument> arguments) {
  std::vector<Index> variables;
  std::vector<double> constants;
  Layout layout;
  for (const Argument& argument : arguments) {
    const auto* number = std::get_if<Expression>(&argument);
    if (number == nullptr) {
      layout.emplace_back(std::get<std::string>(argument));
    } else if (number->nodes().back().op == Op::Constant) {
      constants.push_back(number->constants().back());
      layout.emplace_back(-static_cast<Index>(constants.size()));
    } else {
      const Index variable = variable_for(*number);
      const auto place = std::ranges::find(variables, variable) - variables.begin();
      if (place == std::ssize(variables)) variables.push_back(variable);
      layout.emplace_back(static_cast<Index>(place + 1));
    }
  }
  for (auto& source : layout) {  // The constants' slots follow the variables'.
    Index* slot = std::get_if<Index>(&source);
    if (slot != nullptr && *slot < 0) *slot = static_cast<Index>(variables.size()) - *slot;
  }
  const auto variable_slots = static_cast<Index>(variables.size() + 1);
  std::shared_ptr<Callback>& callback = callbacks_[{function, layout, variable_slots}];
  if (!callback) callback = std::make_shared<Call>(function, layout, variable_slots);
  const auto [entry, is_new] = made_.try_emplace({callback.get(), variables, constants});
  if (is_new) entry->second = builder_.define(callback, variables, constants);
  return entry->second;
}

std::string Calls::fault_of(const ExternalFunction& function, std::span<const Argument> arguments) {
  const int wanted = function.argument_count;
  if (wanted >= 0 ? std::ssize(arguments) != wanted : std::ssize(arguments) < -(wanted + 1)) {
    return fmt::format("{} takes {}{}, not {}", function.name, wanted < 0 ? "at least " : "",
                       counted(wanted < 0 ? -(wanted + 1) : wanted, "argument"), arguments.size());
  }
  const auto is_text = [](const Argument& argument) { return argument.index() == 1; };
  if (!function.takes_strings && std::ranges::any_of(arguments, is_text)) {
    return function.name + " takes no strings";
  }
  return "";
}

Index Calls::variable_for(const Expression& argument) {
  const Node last = argument.nodes().back();
  return last.op == Op::Variable ? last.argument : builder_.define(argument);
}

}  // namespace qrcuda
