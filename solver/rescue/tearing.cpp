#include "solver/rescue/tearing.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include "core/system/structure/buckets.hpp"
#include "solver/rescue/parts.hpp"

namespace qrcuda::rescue {
namespace {

class Sequencer {
 public:
  explicit Sequencer(const Batch& batch)
      : batch_(batch),
        users_(transpose(batch.row_start, batch.columns, batch.size())),
        open_(batch.size()),
        known_(batch.size(), 0) {
    for (Index row = 0; row < batch.size(); ++row) {
      open_[row] = batch.row_start[row + 1] - batch.row_start[row];
    }
  }

  size_t uses(Index variable) const { return users_.rows_of(variable).size(); }
  void set_known(Index variable) {
    if (std::exchange(known_[variable], 1) != 0) return;
    for (const Index row : users_.rows_of(variable)) {
      if (--open_[row] == 1) ready_.push_back(row);
    }
  }

  // Adds each row that has one unknown left, as a block of its own.
  void propagate(Schedule& order) {
    for (; next_ < ready_.size(); ++next_) {
      const Index row = ready_[next_];
      if (open_[row] != 1) continue;
      const Index variable =
          *std::find_if(batch_.columns.begin() + batch_.row_start[row], batch_.columns.end(),
                        [&](Index column) { return known_[column] == 0; });
      order.rows.push_back(batch_.rows[row]);
      order.variables.push_back(batch_.variables[variable]);
      order.block_start.push_back(static_cast<Index>(order.rows.size()));
      set_known(variable);
    }
  }

 private:
  const Batch& batch_;
  Transpose users_;
  std::vector<Index> open_, ready_;
  size_t next_ = 0;
  Flags known_;
};

}  // namespace

Vector torn_start(Block& block, Vector x, Tearing tearing) {
  Sequencer sequencer(block.batch);
  std::vector<Index> candidates(block.free_size());
  std::iota(candidates.begin(), candidates.end(), 0);
  // A start of 0 was most likely never given.
  std::ranges::stable_sort(candidates, std::greater<>(),
                           [&](Index j) { return std::pair(x[j] != 0, sequencer.uses(j)); });
  Schedule order;
  for (const Index j : candidates) {
    sequencer.set_known(j);
    if (tearing == Tearing::Fewest || x[j] == 0 || sequencer.uses(j) <= 2) {
      sequencer.propagate(order);
    }
  }
  sequencer.propagate(order);

  block.change_in_workspace(x, [&] {
    for (Index part = 0; part < order.block_count(); ++part) solve_part(block, order, part, 0);
  });
  return x;
}

}  // namespace qrcuda::rescue
