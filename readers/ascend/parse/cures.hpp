#pragma once

#include "readers/ascend/parse/lexer.hpp"

// What users who come from other languages most likely meant.
namespace qrcuda::ascend {

inline constexpr std::string_view no_integration =
    "qrcuda does not integrate, so for a steady state write 0 in place of the derivative";

// For a token that does not fit: "; " and advice, or nothing.
std::string cure_at(const Tokens& tokens, std::string_view expected);

// For a function or a variable that does not exist. Likewise.
std::string cure_of_function(std::string_view name);
std::string cure_of_name(std::string_view name);
// For units that are given to a temperature, but are a coulomb, say.
std::string cure_of_temperature(std::string_view units);

}  // namespace qrcuda::ascend
