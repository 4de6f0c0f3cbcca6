#include "hosts/studies/structure.hpp"

#include <fmt/format.h>

#include "core/support/text.hpp"
#include "hosts/sweep/inputs/cases.hpp"
#include "hosts/sweep/structures.hpp"

namespace qrcuda::studies {
namespace {

constexpr size_t most_named = 8;

struct Trial {
  Status status;
  double cost = infinity;
};

Trial try_structure(Session& session, const Variation& variation, const Session::Request& steps,
                    FunctionRef<Goal(Model&)> goal_in) {
  Session own(session.model().varied(variation), session.plugin());
  const Status start = own.run(steps).status;
  if (start == Status::MethodFailed || start == Status::Interrupted) return {start};
  if (depends_on_values(start)) own.restore_start();
  Goal goal = goal_in(own.model());
  const double sign = goal.is_maximized ? -1 : 1;
  const BestDesign design(own, steps.controls, std::move(goal));
  return {design.report().status,
          design.is_optimal() ? sign * design.result().objective : infinity};
}

std::string note_of(std::span<const std::string> left_out) {
  const size_t named = std::min(most_named, left_out.size());
  return fmt::format("{} gave no optimum, and had no part in the choice: {}{}.",
                     counted(left_out.size(), "structure"), fmt::join(left_out.first(named), "; "),
                     named < left_out.size() ? "; and others" : "");
}

}  // namespace

std::vector<std::string> take_constants(Model& model, std::vector<std::string>& phrases) {
  std::vector<std::string> taken;
  std::erase_if(phrases, [&](const std::string& phrase) {
    if (!model.is_structural(trimmed(std::string_view(phrase).substr(0, phrase.rfind('=')))))
      return false;
    taken.push_back(phrase);
    return true;
  });
  return taken;
}

BestStructure find_best_structure(Session& session, const Session::Request& steps,
                                  std::span<const std::string> phrases,
                                  FunctionRef<Goal(Model&)> goal_in) {
  sweep::Cases cases;
  for (const std::string& phrase : phrases) cases.add_side(session.model(), phrase);
  goal_in(session.model());  // A slip in it is no fault of a structure.
  BestStructure best{.count = cases.count(), .report = {.status = Status::Infeasible}};
  double least = infinity;
  std::vector<std::string> left_out;
  std::vector<double> values(phrases.size());
  for (std::int64_t k = 0; k < cases.count(); ++k) {
    cases.fill(k, values);
    const sweep::Structure one(cases.inputs(), values);
    try {
      const Trial trial = try_structure(session, one.variation, steps, goal_in);
      if (trial.status == Status::Interrupted) return {.report = {.status = trial.status}};
      if (trial.status != Status::Converged) throw InputError(std::string(name_of(trial.status)));
      if (trial.cost >= least) continue;
      least = trial.cost;
      best.constants = one.variation.structure;
      best.report.status = Status::Converged;
    } catch (const InputError& error) {
      left_out.push_back(fmt::format("{} ({})", one.title, split(error.what(), '\n').front()));
    }
  }
  if (!left_out.empty()) best.report.notes.push_back(note_of(left_out));
  return best;
}

}  // namespace qrcuda::studies
