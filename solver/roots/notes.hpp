#pragma once

#include "solver/diagnosis/wording.hpp"
#include "solver/rescue/rescuer.hpp"

namespace qrcuda {

std::string washout_note(std::span<const Index> variables, const diagnosis::Wording& wording);

// Lists the blocks that Newton alone did not solve, and notes the roots that deserve a second look.
void report_reviews(const std::map<Index, rescue::Review>& reviews, const Schedule& schedule,
                    const Names& names, const diagnosis::Wording& wording, Report& report);

}  // namespace qrcuda
