#include "codegen/register_pressure.hpp"

#include <algorithm>
#include <utility>

namespace qrcuda::codegen {
namespace {

// Keeps the order of the builder, whose reverse sweep frees each term's values in turn, with two
// changes. A leaf is loaded when it is first needed, and a value that is the last use of an operand
// comes as soon as it can: it takes over that register.
class ListScheduler {
 public:
  explicit ListScheduler(const Program& program)
      : code_(program.code), users_(code_.size()), is_placed_(code_.size(), 0) {
    for (Value value = 0; value < std::ssize(code_); ++value) {
      for (const Value input : code_[value].operands()) {
        if (std::ranges::count(users_[input], value) == 0) users_[input].push_back(value);
      }
    }
  }

  Ordering run() && {
    for (Value value = 0; value < std::ssize(code_); ++value) {
      if (is_leaf(value) && !users_[value].empty()) continue;
      for (std::vector<Value> due{value}; !due.empty();) {
        const Value next = due.back();
        due.pop_back();
        if (is_placed_[next] == 0) place(next, due);
      }
    }
    return std::move(ordering_);
  }

 private:
  bool is_leaf(Value value) const { return code_[value].operands().empty(); }
  bool takes_register(Value value) const { return code_[value].op != Op::Literal; }

  bool frees_register(Value value) const {
    const std::span<const Value> inputs = code_[value].operands();
    const auto is_ready = [&](Value v) { return is_placed_[v] != 0 || !takes_register(v); };
    const auto ends = [&](Value v) { return takes_register(v) && users_[v].size() == 1; };
    return std::ranges::all_of(inputs, is_ready) && std::ranges::any_of(inputs, ends);
  }

  void append(Value value) {
    if (std::exchange(is_placed_[value], 1) != 0) return;
    ordering_.values.push_back(value);
    if (takes_register(value) && !users_[value].empty()) ++alive_;
    ordering_.most_alive = std::max(ordering_.most_alive, alive_);
  }

  void place(Value value, std::vector<Value>& due) {
    const auto offer_users_of = [&](Value used) {
      for (const Value user : users_[used]) {
        if (frees_register(user)) due.push_back(user);
      }
    };
    for (const Value input : code_[value].operands()) append(input);
    append(value);
    for (const Value input : code_[value].operands()) {
      if (std::erase(users_[input], value) == 0 || !takes_register(input)) continue;
      if (users_[input].empty()) --alive_;
      if (users_[input].size() == 1) offer_users_of(input);
    }
    offer_users_of(value);
  }

  const std::vector<Instruction>& code_;
  std::vector<std::vector<Value>> users_;  // Those that are not placed yet.
  Flags is_placed_;
  Ordering ordering_;
  int alive_ = 0;
};

}  // namespace

Ordering order_for_registers(const Program& program) { return ListScheduler(program).run(); }

}  // namespace qrcuda::codegen
