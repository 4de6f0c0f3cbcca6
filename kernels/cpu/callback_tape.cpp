#include "kernels/cpu/callback_tape.hpp"

#include <algorithm>
#include <numeric>

namespace qrcuda::cpu {
namespace {

using codegen::Tape;
using Numbers = std::vector<double>;

// A tile's numbers, row after row.
struct CallbackTile {
  CallbackTile(const Form& form, double* const* registers, int lanes, bool wants_slopes)
      : each(form.variable_slots + form.constant_slots),
        slots(each * lanes),
        residuals(lanes),
        slopes(wants_slopes ? size_t(form.variable_slots) * lanes : 0, not_a_number) {
    for (size_t k = 0; k < slots.size(); ++k) slots[k] = registers[k % each][k / each];
  }

  size_t each;
  Numbers slots, residuals, slopes;
};

// `evaluate` is given the tile, and the registers of the outputs.
template <class Evaluate>
Tape make_tape(const Form& form, Index outputs, Evaluate evaluate) {
  const Index inputs = form.variable_slots + form.constant_slots;
  Tape tape{.registers = inputs + outputs, .outputs = std::vector<Index>(outputs)};
  std::iota(tape.outputs.begin(), tape.outputs.end(), inputs);
  tape.call = [=, &form](double* const* registers, int lanes) {
    CallbackTile tile(form, registers, lanes, outputs > 1);
    evaluate(tile, registers + inputs);
  };
  return tape;
}

}  // namespace

Tape callback_residual(const Form& form) {
  return make_tape(form, 1, [&form](CallbackTile& tile, double* const* results) {
    form.callback->evaluate_tile(tile.slots, {results[0], tile.residuals.size()}, {});
  });
}

Tape callback_gradient(const Form& form, const Flags& wanted_slots) {
  const auto outputs = static_cast<Index>(2 + std::ranges::count(wanted_slots, 1));
  return make_tape(
      form, outputs, [&form, wanted_slots](CallbackTile& tile, double* const* results) {
        form.callback->evaluate_tile(tile.slots, tile.residuals, tile.slopes);
        for (size_t lane = 0; lane < tile.residuals.size(); ++lane) {
          const auto slots = std::span(tile.slots).subspan(lane * tile.each, tile.each);
          const auto slopes =
              std::span(tile.slopes).subspan(lane * form.variable_slots, form.variable_slots);
          results[0][lane] = tile.residuals[lane];
          results[1][lane] = callback_size(tile.residuals[lane], slots, slopes);
          for (Index slot = 0, next = 2; slot < form.variable_slots; ++slot) {
            if (wanted_slots[slot] != 0) results[next++][lane] = slopes[slot];
          }
        }
      });
}

Tape callback_assignment(const Form& form) {
  return make_tape(form, 1, [&form](CallbackTile& tile, double* const* results) {
    for (size_t k = 0; k < tile.slots.size(); k += tile.each) tile.slots[k] = 0;
    form.callback->evaluate_tile(tile.slots, tile.residuals, {});
    std::ranges::transform(tile.residuals, results[0], std::negate());
  });
}

}  // namespace qrcuda::cpu
