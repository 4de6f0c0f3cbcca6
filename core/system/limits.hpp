#pragma once

#include "core/system/system.hpp"

namespace qrcuda {

// Gives products such as x*log(x) and 64/x * x^2 their limit of 0 where the variable is 0. Doing it
// twice changes nothing more.
void fill_in_limits(Form& form);

}  // namespace qrcuda
