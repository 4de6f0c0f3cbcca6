#pragma once

#include "core/system/system.hpp"

namespace qrcuda::plugin {

// Checks a system that has only its counts, forms and inequalities, and fills in its rows. Returns
// whether it can be solved as it stands: no form is empty or too long, and every slot is used and
// has a variable of its own. Throws InputError.
bool check_and_index(System& system, Index intermediate_count);

}  // namespace qrcuda::plugin
