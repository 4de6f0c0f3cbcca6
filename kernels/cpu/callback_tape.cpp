#include "kernels/cpu/callback_tape.hpp"

#include <algorithm>
#include <numeric>

namespace qrcuda::cpu {
namespace {

using codegen::Tape;
using Numbers = std::vector<double>;

// `evaluate` turns one lane's slots into its outputs.
template <class Evaluate>
Tape make_tape(const Form& form, Index outputs, Evaluate evaluate) {
  const Index inputs = form.variable_slots + form.constant_slots;
  Tape tape{.registers = inputs + outputs, .outputs = std::vector<Index>(outputs)};
  std::iota(tape.outputs.begin(), tape.outputs.end(), inputs);
  tape.call = [=](double* const* registers, int lanes) {
    Numbers slots(inputs);
    Numbers results(outputs);
    for (int lane = 0; lane < lanes; ++lane) {
      for (Index k = 0; k < inputs; ++k) slots[k] = registers[k][lane];
      evaluate(slots, results);
      for (Index k = 0; k < outputs; ++k) registers[inputs + k][lane] = results[k];
    }
  };
  return tape;
}

}  // namespace

Tape callback_residual(const Form& form) {
  return make_tape(form, 1, [&form](const Numbers& slots, Numbers& results) {
    results[0] = form.callback->evaluate(slots, {}, nullptr);
  });
}

Tape callback_gradient(const Form& form, const Flags& wanted_slots) {
  const auto outputs = static_cast<Index>(2 + std::ranges::count(wanted_slots, 1));
  return make_tape(form, outputs, [&form, wanted_slots](const Numbers& slots, Numbers& results) {
    Numbers slopes(form.variable_slots, not_a_number);
    results[0] = form.callback->evaluate(slots, slopes, nullptr);
    results[1] = callback_size(results[0], slots, slopes);
    for (Index slot = 0, next = 2; slot < form.variable_slots; ++slot) {
      if (wanted_slots[slot] != 0) results[next++] = slopes[slot];
    }
  });
}

Tape callback_assignment(const Form& form) {
  return make_tape(form, 1, [&form](Numbers& slots, Numbers& results) {
    slots[0] = 0;
    results[0] = -form.callback->evaluate(slots, {}, nullptr);
  });
}

}  // namespace qrcuda::cpu
