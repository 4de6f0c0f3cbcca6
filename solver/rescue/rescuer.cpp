#include "solver/rescue/rescuer.hpp"

#include <algorithm>

namespace qrcuda::rescue {
namespace {

// A few seconds of one core; but a very large system gets a few hundred iterations at least.
double allowance_for(const Workspace& work, const Schedule& schedule) {
  return work.options.effort * std::max(5e8, 1e4 * double(schedule.rows.size()));
}

bool differ(const Block& block, const Vector& a, const Vector& b) {
  for (Index j = 0; j < block.free_size(); ++j) {
    if (std::fabs(a[j] - b[j]) > 1e-3 * variable_scale(a[j], block.box.nominal[j])) return true;
  }
  return false;
}

}  // namespace

Rescuer::Rescuer(Workspace& work, const Schedule& schedule, BatchPacker& packer,
                 cpu::CpuBackend& cpu, Judge& judge)
    : work_(work),
      schedule_(schedule),
      packer_(packer),
      cpu_(cpu),
      judge_(judge),
      allowance_(allowance_for(work, schedule)) {}

std::optional<Root> Rescuer::solve(const Failure& failure) {
  if (!may_try(failure)) return std::nullopt;
  Block block(packer_.pack(schedule_, {&failure.block, 1}), work_, cpu_, judge_);
  std::optional<Root> root =
      run_chain(block, start_of(block), allowance_ * (is_going_back_ ? 0.1 : 0.8),
                [](const Vector&) { return true; });
  if (root) work_.store(block.batch, root->x);
  if (!root || is_going_back_) allowance_ -= block.spent();
  return root;
}

std::optional<Index> Rescuer::go_back(const Failure& failure,
                                      const std::function<bool(Index)>& retry) {
  constexpr int most_retries = 8;
  if (!may_try(failure)) return std::nullopt;
  const Vector reached = work_.values;
  int retries = 0;
  is_going_back_ = true;
  for (const Index block : blocks_before(failure.block)) {
    for (const Vector& root : other_roots(block)) {
      if (++retries > most_retries || !may_try(failure)) break;
      for (size_t k = 0; k < root.size(); ++k) {
        work_.values[schedule_.variables_of(block)[k]] = root[k];
      }
      if (retry(block)) {
        is_going_back_ = false;
        return block;
      }
      allowance_ -= 1e3 * double(schedule_.block_start[failure.block]);
      work_.values = reached;
    }
    if (retries >= most_retries || !may_try(failure)) break;
  }
  is_going_back_ = false;
  return std::nullopt;
}

// Whoever lowers the iteration limit wants to stop at it.
bool Rescuer::may_try(const Failure& failure) const {
  const bool stops_early = failure.status == Status::IterationLimit &&
                           work_.options.max_iterations < Options{}.max_iterations;
  return allowance_ > 1e6 && !stops_early && !work_.stop_reason();
}

std::vector<Index> Rescuer::blocks_before(Index block) const {
  constexpr size_t most_blocks = 200;
  std::vector<Index> block_of(work_.system.column_count(), -1);
  for (Index earlier = 0; earlier < block; ++earlier) {
    for (const Index variable : schedule_.variables_of(earlier)) block_of[variable] = earlier;
  }
  std::vector<Index> found{block};
  for (size_t next = 0; next < found.size() && found.size() <= most_blocks; ++next) {
    for (const Index row : schedule_.rows_of(found[next])) {
      for (const Index variable : work_.system.variables_of(row)) {
        const Index source = block_of[variable];
        if (source < 0) continue;
        found.push_back(source);
        for (const Index own : schedule_.variables_of(source)) block_of[own] = -1;
      }
    }
  }
  return {found.begin() + 1, found.begin() + std::min(found.size(), most_blocks + 1)};
}

// Each has the values of the block's variables, in the schedule's order.
std::vector<Vector> Rescuer::other_roots(Index number) {
  constexpr Index largest_block = 200;
  std::vector<Vector> roots;
  if (schedule_.size_of(number) == 1) {
    for (const double root :
         SingleEquations(work_, schedule_, cpu_.tapes(), judge_).other_roots(number)) {
      roots.push_back({root});
    }
    return roots;
  }
  if (schedule_.size_of(number) > largest_block) return roots;
  Block block(packer_.pack(schedule_, {&number, 1}), work_, cpu_, judge_);
  std::vector<Vector> known{work_.point_of(block.batch)};
  const auto is_new = [&](const Vector& x) {
    return std::ranges::all_of(known, [&](const Vector& other) { return differ(block, x, other); });
  };
  while (roots.size() < 2) {
    const std::optional<Root> root = run_chain(block, start_of(block), allowance_ / 20, is_new);
    if (!root) break;
    known.push_back(root->x);
    work_.store(block.batch, root->x);
    roots.emplace_back();
    for (const Index variable : schedule_.variables_of(number)) {
      roots.back().push_back(work_.values[variable]);
    }
  }
  work_.store(block.batch, known.front());
  allowance_ -= block.spent();
  return roots;
}

Vector Rescuer::start_of(const Block& block) const {
  Vector start = work_.point_of(block.batch);
  for (Index j = 0; j < block.size(); ++j) start[j] = work_.start[block.batch.variables[j]];
  return start;
}

}  // namespace qrcuda::rescue
