#include "solver/blocks/single_equations.hpp"

#include <algorithm>
#include <array>
#include <tuple>
#include <utility>

#include "core/support/parallel.hpp"
#include "solver/newton/bracketing.hpp"

namespace qrcuda {

using codegen::Tape;

SingleEquations::List SingleEquations::prepare(std::span<const Index> blocks) const {
  List list;
  list.equations.reserve(blocks.size());
  for (const Index block : blocks) list.equations.push_back(describe(block));
  std::ranges::sort(list.equations, {},
                    [](const Equation& e) { return std::tuple(e.form, e.slot, e.instance); });
  for (auto first = list.equations.begin(); first != list.equations.end();) {
    const auto limit = first + std::min<ptrdiff_t>(cpu::tile_size, list.equations.end() - first);
    const auto last = std::find_if(first, limit, [&](const Equation& other) {
      return other.form != first->form || other.slot != first->slot;
    });
    list.tiles.emplace_back(first, last);
    list.work += (last - first) * work_.system.forms[first->form].nodes.size();
    first = last;
  }
  return list;
}

void SingleEquations::solve(List& list, Report& report, std::vector<Failure>& failures) {
  for (Equation& equation : list.equations) equation.outcome = Outcome::Open;
  parallel_for(list.tiles.size(), threads_for(list.work, work_.threads),
               [&](size_t k) { solve_tile(list.tiles[k]); });
  for (Equation& equation : list.equations) {
    const bool is_solved =
        equation.outcome == Outcome::Direct || equation.outcome == Outcome::Iterated;
    const std::optional<Failure> failure = is_solved ? std::nullopt : explain(equation);
    if (failure) {
      failures.push_back(*failure);
    } else if (!work_.system.is_definition(equation.row)) {
      ++report.single_equations.blocks;
      ++report.single_equations.equations;
      if (equation.outcome == Outcome::Direct) ++report.solved_directly;
    }
  }
}

bool SingleEquations::try_alone(Index block) {
  Equation equation = describe(block);
  solve_tile({&equation, 1});
  return equation.outcome == Outcome::Direct || equation.outcome == Outcome::Iterated;
}

std::vector<double> SingleEquations::other_roots(Index block) {
  Equation equation = describe(block);
  double& value = work_.values[equation.variable];
  std::vector<double> roots{value};
  const auto is_known = [&](double root) {
    return std::fabs(root - value) <=
           1e-4 * variable_scale(root, work_.box.nominal[equation.variable]);
  };
  for (const double candidate : candidates(equation, true)) {
    value = candidate;
    iterate({&equation, 1}, true);
    if (equation.outcome == Outcome::Iterated && std::ranges::none_of(roots, is_known)) {
      roots.push_back(value);
    }
  }
  value = roots.front();
  return {roots.begin() + 1, roots.end()};
}

SingleEquations::Equation SingleEquations::describe(Index block) const {
  const Index row = schedule_.rows_of(block).front();
  const Index variable = schedule_.variables_of(block).front();
  const std::span<const Index> slots = work_.system.variables_of(row);
  return {.form = work_.system.rows[row].form,
          .slot = static_cast<Index>(std::ranges::find(slots, variable) - slots.begin()),
          .instance = work_.system.rows[row].instance,
          .row = row,
          .variable = variable,
          .block = block};
}

void SingleEquations::solve_tile(Tile tile) {
  if (const Tape* direct = tapes_.direct(tile[0].form, tile[0].slot)) solve_directly(tile, *direct);
  const Tile open(
      std::partition(tile.begin(), tile.end(),
                     [](const Equation& equation) { return equation.outcome != Outcome::Open; }),
      tile.end());
  if (open.empty()) return;
  std::array<double, cpu::tile_size> starts;
  for (size_t k = 0; k < open.size(); ++k) starts[k] = work_.values[open[k].variable];
  iterate(open, true);
  if (work_.options.must_contract) return;
  for (size_t k = 0; k < open.size() && !work_.stop_reason(); ++k) {
    if (open[k].outcome == Outcome::Iterated || work_.options.max_iterations == 0) continue;
    const double reached = std::exchange(work_.values[open[k].variable], starts[k]);
    if (!search(open[k], true)) work_.values[open[k].variable] = reached;
  }
}

// A formula's answer is put to the verdict like any other. If it fails, the start is as it was.
void SingleEquations::solve_directly(Tile tile, const Tape& tape) {
  cpu::Machine& machine = load(tile, tape);
  machine.run(tape, static_cast<int>(tile.size()));
  // An intermediate may be undefined: perhaps only a branch that is not taken uses it.
  const auto assigns = [&](const Equation& e) {
    return work_.system.is_definition(e.row) && e.slot == 0;
  };
  std::array<Equation, cpu::tile_size> tried;
  std::array<std::pair<size_t, double>, cpu::tile_size> origins;
  size_t count = 0;
  for (size_t k = 0; k < tile.size(); ++k) {
    const Index v = tile[k].variable;
    const double root = machine[tape.outputs[0]][k] + 0.0;  // Not -0.
    if (assigns(tile[k])) {
      work_.values[v] = root;
      tile[k].outcome = Outcome::Direct;
    } else if (std::isfinite(root) && root >= work_.box.lower[v] && root <= work_.box.upper[v]) {
      origins[count] = {k, std::exchange(work_.values[v], root)};
      tried[count++] = tile[k];
    }
  }
  if (count > 0) iterate(std::span(tried).first(count), true);
  for (size_t k = 0; k < count; ++k) {
    if (tried[k].outcome == Outcome::Iterated) {
      tile[origins[k].first].outcome = Outcome::Direct;
    } else {
      work_.values[tried[k].variable] = origins[k].second;
    }
  }
}

void SingleEquations::iterate(Tile tile, bool within_bounds) {
  const Tape& tape = slope_tape(tile[0]);
  cpu::Machine& machine = load(tile, tape);
  const int count = static_cast<int>(tile.size());
  std::vector<ScalarNewton> lanes;
  lanes.reserve(count);
  for (const Equation& equation : tile) {
    lanes.emplace_back(work_.values[equation.variable], limits_of(equation, within_bounds));
  }
  while (std::ranges::any_of(lanes, &ScalarNewton::is_running)) {
    for (int k = 0; k < count; ++k) machine[tile[0].slot][k] = lanes[k].trial();
    machine.pad(tile[0].slot, count);
    machine.run(tape, count);
    for (int k = 0; k < count; ++k) {
      if (!lanes[k].is_running()) continue;
      lanes[k].advance(machine[tape.outputs[0]][k], machine[tape.outputs[1]][k],
                       machine[tape.outputs[2]][k], work_.options);
    }
  }
  for (int k = 0; k < count; ++k) {
    work_.values[tile[k].variable] = lanes[k].best();
    Proposal proposal = lanes[k].proposal();
    work_.signs[tile[k].variable] = static_cast<std::int8_t>(proposal.sign);
    // A closer look keeps to the bounds.
    proposal.is_near = proposal.is_near && within_bounds;
    tile[k].outcome = judge_.decide({&tile[k].row, 1}, {&tile[k].variable, 1}, proposal).is_root
                          ? Outcome::Iterated
                      : proposal.failure == Status::EvaluationError ? Outcome::Undefined
                                                                    : Outcome::Open;
  }
}

std::vector<double> SingleEquations::candidates(Equation& equation, bool within_bounds) {
  const Tape& tape = tapes_.residual(equation.form);
  cpu::Machine& machine = load({&equation, 1}, tape);
  const auto residual = [&](double x) {
    machine[equation.slot][0] = x;
    machine.pad(equation.slot, 1);
    machine.run(tape, 1);
    const double value = machine[tape.outputs[0]][0];
    return std::isfinite(value) ? value : not_a_number;
  };
  const double start = work_.values[equation.variable];
  const ScalarNewton::Limits limits = limits_of(equation, within_bounds);
  return root_candidates(residual, start, variable_scale(start, limits.nominal), limits.lower,
                         limits.upper);
}

// Restarts Newton at each place that looks like a root.
bool SingleEquations::search(Equation& equation, bool within_bounds) {
  const Outcome before = equation.outcome;
  for (const double candidate : candidates(equation, within_bounds)) {
    work_.values[equation.variable] = candidate;
    iterate({&equation, 1}, within_bounds);
    if (equation.outcome == Outcome::Iterated) return true;
  }
  equation.outcome = before;
  return false;
}

ScalarNewton::Limits SingleEquations::limits_of(const Equation& equation,
                                                bool within_bounds) const {
  const Box& box = work_.box;
  const Index v = equation.variable;
  return {within_bounds ? box.lower[v] : -infinity, within_bounds ? box.upper[v] : infinity,
          box.nominal[v], box.row_nominal[equation.row]};
}

// Empty if a root turns out to be on a bound after all.
std::optional<Failure> SingleEquations::explain(Equation& equation) {
  // In nominals: less than one molecule in an ocean.
  constexpr double negligible = 1e-47;
  if (const std::optional<Status> reason = work_.stop_reason())
    return Failure{equation.block, *reason};
  if (work_.options.max_iterations == 0) return Failure{equation.block, Status::IterationLimit};
  Failure failure{equation.block, equation.outcome == Outcome::Undefined ? Status::EvaluationError
                                                                         : Status::Stalled};
  const Index v = equation.variable;
  if (work_.options.must_contract ||
      (std::isinf(work_.box.lower[v]) && std::isinf(work_.box.upper[v])))
    return failure;
  const double reached = work_.values[v];
  iterate({&equation, 1}, false);
  const bool has_root = equation.outcome == Outcome::Iterated || search(equation, false);
  const double root = std::exchange(work_.values[v], reached);
  if (!has_root) return failure;
  const double inside = std::clamp(root, work_.box.lower[v], work_.box.upper[v]);
  if (std::fabs(root - inside) > negligible * work_.box.nominal[v] ||
      !(std::fabs(residual_at(equation, inside)) <=
        work_.options.tolerance * work_.box.row_nominal[equation.row]))
    return Failure{equation.block, Status::Infeasible, root};
  work_.values[v] = inside;
  return std::nullopt;
}

double SingleEquations::residual_at(Equation& equation, double value) {
  const Tape& tape = tapes_.residual(equation.form);
  cpu::Machine& machine = load({&equation, 1}, tape);
  machine[equation.slot][0] = value;
  machine.pad(equation.slot, 1);
  machine.run(tape, 1);
  return machine[tape.outputs[0]][0];
}

cpu::Machine& SingleEquations::load(Tile tile, const Tape& tape) const {
  const Form& form = work_.system.forms[tile[0].form];
  cpu::Machine& machine = cpu::thread_machine();
  machine.begin(tape);
  for (size_t k = 0; k < tile.size(); ++k) {
    Index target = 0;
    for (const Index v : form.variables_of(tile[k].instance)) {
      machine[target++][k] = work_.values[v];
    }
    for (const double constant : form.constants_of(tile[k].instance)) {
      machine[target++][k] = constant;
    }
  }
  for (Index input = 0; input < form.variable_slots + form.constant_slots; ++input) {
    machine.pad(input, static_cast<int>(tile.size()));
  }
  return machine;
}

const Tape& SingleEquations::slope_tape(const Equation& equation) {
  Flags wanted(work_.system.forms[equation.form].variable_slots, 0);
  wanted[equation.slot] = 1;
  return tapes_.gradient(equation.form, wanted);
}

}  // namespace qrcuda
