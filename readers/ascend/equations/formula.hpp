#pragma once

#include "readers/ascend/equations/residual_writer.hpp"

// Expressions that the user writes over a model's variables, such as "D/F". Their arithmetic is an
// equation's, but their dimensions have to agree.
namespace qrcuda::ascend {

// With the system's own numbers for the variables. Throws InputError.
const Residuals& write_formula(ResidualWriter& writer, const Expr& formula);

// At the values that the atoms have now. Throws InputError.
Value value_of_formula(Library& library, Instance& root, std::span<Instance* const> variables,
                       const FunctionLookup& functions, const Expr& formula);

// Straight from a row's form: a method may ask before there is a solver.
double value_of_row(const System& system, Index row, std::span<Instance* const> variables);

}  // namespace qrcuda::ascend
