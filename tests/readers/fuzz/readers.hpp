#pragma once

#include <string_view>

// Each reads some bytes as one format, and uses the result. Each returns whether they were
// accepted; a refusal must be an InputError.
namespace qrcuda::test {

bool read_as_ascend(std::string_view bytes);
bool read_as_nl(std::string_view bytes);
// As a saved case, or a table of cases, for a model with the fixed variables T, P and z['a'].
bool read_as_case(std::string_view bytes);
bool read_as_csv(std::string_view bytes);

}  // namespace qrcuda::test
