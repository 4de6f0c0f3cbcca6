#pragma once

#include <optional>

#include "kernels/linear/factorization.hpp"
#include "kernels/scenarios/tile_layout.hpp"

namespace qrcuda::scenarios {

// Operations in an order in which each comes after those that it needs.
struct Operations {
  std::vector<Operation> list;
  std::vector<Term> terms;
  std::vector<int> depth_start;

  Program view() const {
    return {list.data(), terms.data(), depth_start.data(),
            static_cast<int>(depth_start.size()) - 1};
  }
};

// An LU factorization and its solve, as arithmetic on slots, with the pivots settled.
struct Elimination {
  Operations factor, solve;  // Each of one depth, which is right for a team of one.
  int slot_count = 0;        // Including those that were in use before.
  int order_sign = 1;        // The determinant has the sign of the product of this and the pivots.
};

// One thread wants the fewest operations. A team waits after each depth, so it wants a tree of
// them where a column would give a chain.
enum class Ordering { LeastWork, LeastDepth };

// Pivots that are to be preferred to what the matrix's present values suggest.
struct GivenPivots {
  std::vector<Index> column_of;  // By row, or -1. It may be empty.

  // A column that is eliminated before all others. It is in a row of two entries, of which one is
  // always 0, and has its pivot in the only other row that uses it.
  struct Slack {
    Index column, row, entry, other_entry;
  };
  std::vector<Slack> slacks;
};

// Chooses pivots for a matrix whose rows and columns are scaled. Entry k lies in slot
// `entry_slots[k]`; the solve is that of Slots, and has the vector on the right of each term. Empty
// if the matrix is singular; throws std::length_error if its factors would cost too much to spell
// out.
std::optional<Elimination> plan_elimination(const linear::Matrix& matrix,
                                            std::span<const int> entry_slots, const Slots& at,
                                            Ordering ordering, const GivenPivots& given = {});

// The same operations, grouped so that a team can share each depth.
Operations by_depth(const Operations& operations, int slot_count);

}  // namespace qrcuda::scenarios
