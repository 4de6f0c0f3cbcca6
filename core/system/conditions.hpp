#pragma once

#include "core/system/system.hpp"

// What a complementarity condition, such as min(flow, held_back) = 0, says of one variable alone.
namespace qrcuda {

struct Interval {
  double low = -infinity, high = infinity;
};

// A switch is a minimum or a maximum.
inline bool is_switch(Node node) { return node.op == Op::Min || node.op == Op::Max; }
bool has_switch(const Form& form);

// Whether a row cannot be 0 while its variables lie in these ranges, which are by slot. It sees
// through switches, sums and constant factors alone.
bool is_ruled_out(const Form& form, Index instance, std::span<const Interval> ranges);

}  // namespace qrcuda
