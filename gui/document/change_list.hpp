#pragma once

#include "gui/document/snapshot.hpp"

// Indented lines for the log.
namespace qrcuda::gui {

// What a step has written: changes to the specification first, and only so many.
std::string change_list(const Outline& outline, const Snapshot& before, const Snapshot& after);

std::string outcome_list(const Report& report);

}  // namespace qrcuda::gui
