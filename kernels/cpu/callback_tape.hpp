#pragma once

#include "codegen/tape.hpp"

// Tapes for a callback form, with the outputs of the programs in codegen/program.hpp.
namespace qrcuda::cpu {

codegen::Tape callback_residual(const Form& form);
codegen::Tape callback_gradient(const Form& form, const Flags& wanted_slots);
// For a form that defines its slot 0.
codegen::Tape callback_assignment(const Form& form);

}  // namespace qrcuda::cpu
