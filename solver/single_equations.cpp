#include "solver/single_equations.hpp"

#include <algorithm>
#include <array>
#include <tuple>
#include <utility>

#include "solver/bracketing.hpp"
#include "support/parallel.hpp"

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
    if (equation.outcome == Outcome::Open || equation.outcome == Outcome::Undefined) {
      failures.push_back(explain(equation));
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
                     [](const Equation& equation) { return equation.outcome == Outcome::Direct; }),
      tile.end());
  if (open.empty()) return;
  std::array<double, cpu::tile_size> starts;
  for (size_t k = 0; k < open.size(); ++k) starts[k] = work_.values[open[k].variable];
  iterate(open, true);
  for (size_t k = 0; k < open.size() && !work_.stop_reason(); ++k) {
    if (open[k].outcome == Outcome::Iterated || work_.options.max_iterations == 0) continue;
    const double reached = std::exchange(work_.values[open[k].variable], starts[k]);
    if (!search(open[k], true)) work_.values[open[k].variable] = reached;
  }
}

void SingleEquations::solve_directly(Tile tile, const Tape& tape) {
  cpu::Machine& machine = load(tile, tape);
  machine.run(tape, static_cast<int>(tile.size()));
  for (size_t k = 0; k < tile.size(); ++k) {
    Equation& equation = tile[k];
    const double root = machine[tape.outputs[0]][k];
    const double residual = machine[tape.outputs[1]][k];
    const double size = machine[tape.outputs[2]][k];
    // An intermediate may be undefined: perhaps only a branch that is not taken uses it.
    const bool assigns = work_.system.is_definition(equation.row) && equation.slot == 0;
    const bool holds = std::isfinite(root + size) && root >= work_.box.lower[equation.variable] &&
                       root <= work_.box.upper[equation.variable] &&
                       std::fabs(residual) <= work_.options.tolerance * size;
    if (!assigns && !holds) continue;
    work_.values[equation.variable] = root + 0.0;  // Not -0.
    equation.outcome = Outcome::Direct;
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
    tile[k].outcome = lanes[k].has_converged()      ? Outcome::Iterated
                      : lanes[k].was_ever_defined() ? Outcome::Open
                                                    : Outcome::Undefined;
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

Failure SingleEquations::explain(Equation& equation) {
  if (const std::optional<Status> reason = work_.stop_reason()) return {equation.block, *reason};
  if (work_.options.max_iterations == 0) return {equation.block, Status::IterationLimit};
  Failure failure{equation.block, equation.outcome == Outcome::Undefined ? Status::EvaluationError
                                                                         : Status::Stalled};
  const Index v = equation.variable;
  if (std::isinf(work_.box.lower[v]) && std::isinf(work_.box.upper[v])) return failure;
  const double reached = work_.values[v];
  iterate({&equation, 1}, false);
  const bool has_root = equation.outcome == Outcome::Iterated || search(equation, false);
  const double root = std::exchange(work_.values[v], reached);
  if (has_root && (root < work_.box.lower[v] || root > work_.box.upper[v])) {
    failure = {equation.block, Status::Infeasible, root};
  }
  return failure;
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
