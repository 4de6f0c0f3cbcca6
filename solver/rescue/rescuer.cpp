#include "solver/rescue/rescuer.hpp"

#include <algorithm>
#include <tuple>

namespace qrcuda::rescue {
namespace {

// A tiny positive bound is there to keep a variable positive, and still does.
double lowered(double bound, double nominal) {
  const double lower = bound - 1e-8 * variable_scale(bound, nominal);
  return bound > 0 ? std::max(lower, 0.0) : lower;
}

// A few seconds of one core; but a very large system gets a few hundred iterations at least.
double unit_of_effort(const Schedule& schedule) {
  return std::max(5e8, 1e4 * double(schedule.rows.size()));
}

// A start that satisfies most rows is the solution of a problem nearby, and needs no second
// opinion.
bool is_cold(Block& block, const Vector& start) {
  if (!block.linearize(start).defined) return false;
  Index violated = 0;
  for (Index row = 0; row < block.free_size(); ++row) {
    if (std::fabs(block.linear.at.residual[row]) > 1e-6 * block.linear.scales.size[row]) ++violated;
  }
  return 3 * violated > block.free_size();
}

// Pipes and other monotone parts have one root, and it takes a slope that turns to make another, as
// in a reversed pump. That is no proof, so it spares only the blocks that are costly to solve
// again.
bool may_have_turned(Block& block, const Vector& start, const Vector& root) {
  constexpr Index least_costly_size = 2000;
  if (block.size() < least_costly_size) return true;
  block.linearize(start);
  const Vector slopes(block.linear.at.jacobian.begin(), block.linear.at.jacobian.end());
  block.linearize(root);
  return !std::ranges::equal(slopes, block.linear.at.jacobian,
                             [](double a, double b) { return a * b >= 0; });
}

Triviality triviality_of(const Block& block, const Vector& start, const Vector& root,
                         bool is_singular) {
  return find_triviality(block.batch, start, root, is_singular, block.linear.threads);
}

// The rest of a washed-out root is a better start than the given one.
Vector seeded(const Block& block, const Vector& start, Vector root, const Triviality& washout,
              double seed) {
  for (Index j = 0; j < block.free_size(); ++j) {
    if (has_vanished(start[j], root[j])) root[j] = start[j];
  }
  for (const Index j : washout.variables)
    root[j] = bounded_step(start[j], (seed - 1) * start[j], block.box.lower[j], block.box.upper[j]);
  return root;
}

}  // namespace

Rescuer::Rescuer(Workspace& work, const Schedule& schedule, BatchPacker& packer,
                 cpu::CpuBackend& cpu, Judge& judge)
    : work_(work),
      schedule_(schedule),
      packer_(packer),
      cpu_(cpu),
      judge_(judge),
      allowance_(work.options.effort * unit_of_effort(schedule)) {}

bool Rescuer::may_try() const {
  return allowance_ > 1e6 * std::min(work_.options.effort, 1.0) && !work_.stop_reason();
}

double Rescuer::effort_spent() const { return spent_ / unit_of_effort(schedule_); }

std::optional<Root> Rescuer::solve(std::span<const Index> blocks, double share,
                                   bool may_have_left_basin) {
  if (!may_try()) return std::nullopt;
  Block block = pack(blocks);
  const Vector start = start_of(block);
  const Aim aim = may_have_left_basin && is_cold(block, start) ? Aim::AnyRootNearby : Aim::AnyRoot;
  std::optional<Root> root =
      run_chain(block, aim, start, share * allowance_, [](const Root&) { return true; });
  if (root) {
    work_.store(block.batch, root->x);
    spent_ += block.spent();
  } else {
    charge(block.spent());
  }
  return root;
}

void Rescuer::look_beyond_bounds(Failure& failure) {
  if (!may_try()) return;
  const std::span<const Index> variables = schedule_.variables_of(failure.block);
  Box& box = work_.box;
  std::vector<std::pair<double, double>> bounds;
  for (const Index v : variables) bounds.emplace_back(box.lower[v], box.upper[v]);
  if (std::ranges::count(bounds, std::pair(-infinity, infinity)) == std::ssize(bounds)) return;
  for (const Index v : variables) {
    box.lower[v] = lowered(box.lower[v], box.nominal[v]);
    box.upper[v] = -lowered(-box.upper[v], box.nominal[v]);
  }
  Block block = pack({&failure.block, 1});
  const std::optional<Root> root = run_chain(block, Aim::FirstRoot, start_of(block), allowance_ / 4,
                                             [](const Root&) { return true; });
  charge(block.spent());
  for (size_t k = 0; k < variables.size(); ++k)
    std::tie(box.lower[variables[k]], box.upper[variables[k]]) = bounds[k];
  for (Index j = 0; root && j < block.free_size(); ++j) {
    const Index v = block.batch.variables[j];
    if (root->x[j] >= box.lower[v] && root->x[j] <= box.upper[v]) continue;
    failure = {failure.block, Status::Infeasible, root->x[j],
               static_cast<Index>(std::ranges::find(variables, v) - variables.begin())};
    return;
  }
}

Review Rescuer::review(Index number, bool may_have_left_basin, bool is_singular) {
  const auto is_gone = [&](Index v) {
    return has_vanished(work_.start[v], work_.values[v]) && !work_.system.is_intermediate(v);
  };
  if (!may_have_left_basin && !is_singular &&
      std::ranges::none_of(schedule_.variables_of(number), is_gone))
    return {};
  Block block = pack({&number, 1});
  const Vector start = start_of(block);
  Root best{work_.point_of(block.batch), "", is_singular};
  Triviality triviality = triviality_of(block, start, best.x, is_singular);
  if (may_have_left_basin && !triviality && may_try() && is_cold(block, start) &&
      may_have_turned(block, start, best.x)) {
    const auto is_other = [&](const Root& root) {
      return !root.is_rank_deficient && block.differ(root.x, best.x) &&
             !triviality_of(block, start, root.x, false);
    };
    block.linear.borrow_solver(cpu_.solvers());  // With the pivots that Newton's method left.
    if (auto root = run_chain(block, Aim::NearRoot, start, allowance_ / 2, is_other))
      best = std::move(*root);
  }
  // One species may be back and another still gone.
  while (triviality && may_try()) {
    std::optional<Root> root = leave_trivial_root(block, start, best.x, triviality);
    if (!root) break;
    best = std::move(*root);
    triviality = triviality_of(block, start, best.x, false);
  }
  work_.store(block.batch, best.x);
  Review review{best.method, best.is_rank_deficient, !best.method.empty(), triviality.kind};
  for (const Index j : triviality.variables)
    review.trivial_variables.push_back(block.batch.variables[j]);
  return review;
}

std::optional<Root> Rescuer::leave_trivial_root(Block& block, const Vector& start,
                                                const Vector& trivial,
                                                const Triviality& triviality) {
  const bool is_washout = triviality.kind == Triviality::Kind::Washout;
  const auto is_better = [&](const Root& root) {
    const Triviality other = triviality_of(block, start, root.x, !is_washout);
    return !root.is_rank_deficient &&
           (!other || (is_washout && other.variables.size() < triviality.variables.size()));
  };
  block.avoided =
      is_washout ? Avoided{{}, triviality.variables, triviality.vanished_rows} : Avoided{{trivial}};
  const double before = block.spent();
  const auto search = [&](Aim aim, const Vector& from) {
    return run_chain(block, aim, from, allowance_ / 20, is_better);
  };
  const auto from_seed = [&](double seed) {
    return search(Aim::RootWithFactors, seeded(block, start, trivial, triviality, seed));
  };
  std::optional<Root> root = is_washout ? from_seed(1) : search(Aim::AnotherRoot, start);
  // If washout is stable, only a large seed will take hold.
  if (!root && is_washout) root = from_seed(100);
  if (!root) charge(block.spent() - before);
  return root;
}

void Rescuer::visit_other_roots(Index number, FunctionRef<bool()> visit) {
  if (schedule_.size_of(number) == 1) {
    constexpr double cost_of_scan = 3e4;
    charge(cost_of_scan);
    for (const double root :
         SingleEquations(work_, schedule_, cpu_.tapes(), judge_).other_roots(number)) {
      work_.values[schedule_.variables_of(number).front()] = root;
      if (visit()) return;
    }
    return;
  }
  Block block = pack({&number, 1});
  const Vector start = start_of(block);
  std::vector<Vector>& known = block.avoided.roots;
  known = {work_.point_of(block.batch)};
  const auto is_new = [&](const Root& root) {
    return std::ranges::all_of(known,
                               [&](const Vector& other) { return block.differ(root.x, other); });
  };
  while (may_try()) {
    const double before = block.spent();
    const std::optional<Root> root =
        run_chain(block, Aim::AnotherRoot, start, allowance_ / 20, is_new);
    if (root) work_.store(block.batch, known.emplace_back(root->x));
    if (root && visit()) return;
    charge(block.spent() - before);
    if (!root) return;
  }
}

Block Rescuer::pack(std::span<const Index> blocks) {
  std::vector<Index> rows, unknowns;
  for (const Index block : blocks) {
    std::ranges::copy(schedule_.rows_of(block), std::back_inserter(rows));
    std::ranges::copy(schedule_.variables_of(block), std::back_inserter(unknowns));
  }
  return {packer_.pack(rows, unknowns), work_, cpu_, judge_};
}

Vector Rescuer::start_of(const Block& block) const {
  Vector start = work_.point_of(block.batch);
  for (Index j = 0; j < block.size(); ++j) start[j] = work_.start[block.batch.variables[j]];
  return start;
}

}  // namespace qrcuda::rescue
