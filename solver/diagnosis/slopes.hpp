#pragma once

#include "core/system/point.hpp"
#include "solver/diagnosis/wording.hpp"

namespace qrcuda::diagnosis {

// Of the callbacks among these rows, the first whose slopes disagree with its own values.
std::vector<Finding> explain_wrong_slopes(const System& system, std::span<const Index> rows,
                                          const reference::SystemPoint& point,
                                          const Wording& wording);

}  // namespace qrcuda::diagnosis
