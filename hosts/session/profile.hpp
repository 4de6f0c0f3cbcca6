#pragma once

#include "core/support/function_ref.hpp"
#include "hosts/chart/chart.hpp"
#include "hosts/session/model.hpp"

namespace qrcuda::chart {

// The elements of arrays against their integer subscript, with a panel for each dimension. Values
// that have no such subscript are left out, and if none has it throws InputError.
Figure profile_of(std::span<const NamedValue> values);

// "at[*].T" for "at[3].T"; empty if it has no integer subscript.
std::string profile_pattern(const std::string& name);

// The panel for this unit's dimension, which is added if it is new. Null if there is no room.
// `units` holds those that the panels are drawn in.
Chart* panel_for(const Unit& unit, Figure& figure, std::vector<Unit>& units);

// Names each panel's vertical axis, and says what had no room.
void finish_panels(Figure& figure, std::span<const Unit> units, size_t curves_left_out);

// Both of those, with a curve for each output that has room. `draw` adds it to its panel, in that
// unit.
Figure panels_by_dimension(std::span<const NamedValue> outputs,
                           FunctionRef<void(size_t output, const Unit&, Chart&)> draw);

}  // namespace qrcuda::chart
