#include "gui/document/document.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "core/support/text.hpp"
#include "gui/document/change_list.hpp"
#include "gui/document/quantities.hpp"
#include "hosts/session/stored/preferred_units.hpp"
#include "hosts/session/summary.hpp"

namespace qrcuda::gui {
namespace {

void edit(Model& model, Index variable, Model::Field field, std::string_view text) {
  using enum Model::Field;
  if (field == Fixed) return model.set(variable, field, text == "1" ? 1 : 0);
  if (field != Value && trimmed(text).empty())
    return model.set(variable, field, field == Lower ? -infinity : infinity);
  model.set(variable, field,
            read_quantity(model, {.variable = variable}, text, model.names().unit(variable)));
  const std::string_view units = Quantity(text).units;
  if (field == Value && !units.empty()) model.assign_units(variable, units);
}

std::string name_of_edit(const std::string& variable, Model::Field field, const std::string& text) {
  using enum Model::Field;
  if (field == Fixed) return (text == "1" ? "FIX " : "FREE ") + variable;
  return fmt::format("{}{} := {}", variable,
                     field == Value   ? ""
                     : field == Lower ? ".lower_bound"
                                      : ".upper_bound",
                     trimmed(text).empty() ? "none" : trimmed(text));
}

// The reader cites a typed statement by the flag that the command line has for it.
std::string without_flag(const std::string& message) {
  return message.starts_with("--steps:") ? message.substr(message.find(' ') + 1) : message;
}

}  // namespace

void Document::OpenModel::record(const std::string& step, const SharedReport& outcome) {
  constexpr size_t most_solutions = 20;
  history->record(step);
  if (!outcome || outcome->status == Status::NoSolve) return;
  if (outcome->status != Status::Converged) {
    solutions.erase(history->revision());
  } else if (!session.is_stale()) {
    solutions[history->revision()] = outcome;
  }
  if (solutions.size() > most_solutions) solutions.erase(solutions.begin());
}

Document::SharedReport Document::OpenModel::present_solution() const {
  const auto found = solutions.find(history->revision());
  return found == solutions.end() ? nullptr : found->second;
}

Document::Document() {
  submit("Looking for solvers", [this] {
    return [this, found = plugin::list_plugins()] {
      solvers = found.plugins;
      for (const std::string& fault : found.faults) said.emit(as_utf8(fault), true);
      if (solvers.empty()) return said.emit("No solver plugin was found.", true);
      if (opening_later_) std::exchange(opening_later_, {})();
      choose_solver(0);
    };
  });
}

void Document::submit(const std::string& activity, std::function<Reply()> work) {
  activities_.push_back(activity);
  busy_changed.emit();
  worker_.submit([this, work = std::move(work)] {
    Reply reply;
    try {
      reply = work();
    } catch (const std::exception& error) {
      reply = [this, message = as_utf8(error.what())] { said.emit(message, true); };
    }
    is_stopping_ = false;
    worker_.post([this, reply = std::move(reply)] {
      if (reply) reply();
      activities_.pop_front();
      if (activities_.empty()) edits_under_way_ = 0;
      while (activities_.empty() && !when_idle_.empty()) {
        const Reply next = std::move(when_idle_.front());
        when_idle_.pop_front();
        next();
      }
      busy_changed.emit();
    });
  });
}

void Document::when_idle(Reply action) {
  is_busy() ? when_idle_.push_back(std::move(action)) : action();
}

void Document::after_edits(Reply action) {
  finish_edits.emit();
  is_ready() && when_idle_.empty() ? action() : when_idle(std::move(action));
}

void Document::request(const std::string& activity,
                       std::function<Reply(Session&, const plugin::Controls&)> work) {
  if (!outline) return;
  // Another model may be opened first, in which numbers mean other variables.
  submit(activity, [this, work = std::move(work), given = controls(), meant = outline] {
    return open_ && open_->outline == meant ? work(open_->session, given) : Reply{};
  });
}

void Document::change(const std::string& activity, const std::string& step,
                      std::function<SharedReport(Session&, const plugin::Controls&)> work) {
  request(
      activity, [=, this, work = std::move(work)](Session& session, const plugin::Controls& given) {
        SharedReport result;
        std::string fault;
        try {
          result = work(session, given);
        } catch (const InputError& error) {
          fault = without_flag(as_utf8(error.what()));  // The model may have changed on the way.
        }
        const long before = open_->history->revision();
        open_->record(step, result);
        const bool is_news = fault.empty() || open_->history->revision() != before;
        return [=, this, refresh = refreshed()] {
          if (!outline) return;
          const std::shared_ptr<const Snapshot> earlier = snapshot;
          const bool is_new_report = result != report;
          if (is_news) take_report(result);
          logged.emit(step);
          refresh();
          if (step != "SOLVE") logged.emit(change_list(*outline, *earlier, *snapshot));
          if (!fault.empty()) said.emit(fault, true);
          if (!result || result->status == Status::NoSolve) return;
          if (is_new_report) logged.emit(outcome_list(*result));
          if (is_solved() && step != "Undo" && step != "Redo") solved.emit();
        };
      });
}

bool Document::is_ready() const {
  return outline && std::ranges::all_of(activities_, [](const std::string& one) {
           return one == analysing || one == reading;
         });
}

plugin::Controls Document::controls() {
  constexpr size_t most_iterations = 5000;
  plugin::Controls made{.settings = {settings.begin(), settings.end()}, .list_blocks = true};
  made.monitor.should_stop = [this] { return is_stopping_.load(); };
  made.monitor.on_progress = [this](const Progress& progress) {
    if (progress.iteration == 0) return;
    worker_.post([this, progress] {
      if (iterations.size() == most_iterations)
        iterations.erase(iterations.begin(), iterations.begin() + most_iterations / 2);
      iterations.push_back(progress);
      progressed.emit();
    });
  };
  return made;
}

Document::Reply Document::refreshed() {
  Model& model = open_->session.model();
  std::vector<std::string> warnings = model.warnings();
  std::erase_if(warnings,
                [&](const auto& one) { return !open_->warnings_told.insert(one).second; });
  const History& history = *open_->history;
  return [this, warnings, meant = open_->outline, now = std::make_shared<const Snapshot>(model),
          has_changed = open_->session.is_stale() && !open_->present_solution(),
          revision = history.revision(), to_undo = history.step_to_undo(),
          to_redo = history.step_to_redo()] {
    if (outline != meant) return;
    snapshot = now;
    is_stale = has_changed;
    revision_ = revision;
    step_to_undo = to_undo;
    step_to_redo = to_redo;
    changed.emit();
    for (const std::string& warning : warnings) said.emit(as_utf8(warning), false);
  };
}

void Document::take_report(const SharedReport& result) {
  if (result != report) root = 0;
  report = result;
  diagnosis = nullptr;
  can_restore =
      result && result->status >= Status::Stalled && result->status <= Status::Interrupted;
}

void Document::choose_solver(size_t number) {
  if (std::exchange(solver_number, number) != number) settings.clear();
  hardware.reset();
  solver_changed.emit();
  submit("Testing the hardware", [this, plugin = solvers[number]] {
    if (open_ && open_->session.plugin().file() != plugin.file())
      open_->session.choose_plugin(plugin);
    return [this, found = plugin.test_hardware()] {
      hardware = found;
      solver_changed.emit();
    };
  });
}

void Document::prefer_units(const std::string& dimension, const std::string& units) {
  request(saving, [=, this](Session& session, const plugin::Controls&) {
    std::vector<std::string> chosen = read_preferred_units();
    choose_units(chosen, dimension, units);
    write_preferred_units(chosen);
    session.model().prefer_units(chosen);
    return refreshed();
  });
}

void Document::watch(const std::vector<std::string>& names, bool is_wanted) {
  for (const std::string& name : names) {
    if (!is_wanted) std::erase(watched, name);
    if (is_wanted && std::ranges::count(watched, name) == 0) watched.push_back(name);
  }
  watched_changed.emit();
}

void Document::forget_iterations() {
  iterations.clear();
  progressed.emit();
}

void Document::run(const std::string& steps) {
  after_edits([this, steps] { run_now(steps); });
}

void Document::run_now(const std::string& steps) {
  forget_iterations();
  change(steps == "SOLVE" ? "Solving" : "Running " + steps, steps,
         [steps](Session& session, const plugin::Controls& given) {
           return std::make_shared<const Report>(session.run({.steps = steps, .controls = given}));
         });
}

void Document::diagnose() {
  const auto examine = [this](Session& session, plugin::Controls given) {
    given.diagnose = true;
    const Model::Image before = session.model().image();
    const auto found =
        std::make_shared<const Report>(session.run({.steps = "SOLVE", .controls = given}));
    session.model().restore(before);
    return [this, found] {
      if (!outline) return;
      diagnosis = found;
      logged.emit("Diagnosis\n" + outcome_list(*found));
      changed.emit();
    };
  };
  after_edits([this, examine] {
    forget_iterations();
    request("Diagnosing", examine);
  });
}

void Document::set(Index variable, Model::Field field, const std::string& text) {
  if (!outline) return;
  const std::string name = outline->variable_name(variable);
  ++edits_under_way_;
  change(analysing, name_of_edit(name, field, with_units(text, snapshot->unit_of(variable).text)),
         [=, this](Session& session, const plugin::Controls&) {
           try {
             edit(session.model(), variable, field, text);
           } catch (const InputError& error) {
             post([this] { has_refused_edit = true; });
             throw InputError(fmt::format("{} stays as it was: {}", name, error.what()));
           }
           post([this] { has_refused_edit = false; });
           return nullptr;
         });
}

void Document::restore() {
  change(analysing, "Restore earlier values", [](Session& session, const plugin::Controls&) {
    session.restore_start();
    return nullptr;
  });
}

void Document::take_next_root() {
  if (!report || report->roots.empty()) return;
  root = (root + 1) % report->roots.size();
  change(analysing, fmt::format("Root {}", root + 1),
         [shown = report, next = root](Session& session, const plugin::Controls&) {
           session.take_root(shown->roots[next]);
           return shown;
         });
}

void Document::undo() { step_through(&History::undo, "Undo"); }

void Document::redo() { step_through(&History::redo, "Redo"); }

void Document::step_through(void (History::*move)(), const std::string& name) {
  finish_edits.emit();
  change(analysing, name, [=, this](Session&, const plugin::Controls&) {
    (*open_->history.*move)();
    return open_->present_solution();
  });
}

}  // namespace qrcuda::gui
