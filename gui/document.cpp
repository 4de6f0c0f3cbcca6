#include "gui/document.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <fstream>
#include <utility>

#include "session/export.hpp"
#include "support/file.hpp"
#include "support/text.hpp"

namespace qrcuda::gui {
namespace {

// ASCEND's errors quote their line already; those of an .nl file only give its number.
std::string with_source_line(const std::string& message, const std::filesystem::path& file) {
  const std::string prefix = file.string() + ':';
  int number = 0;
  if (message.starts_with(prefix) && message.find('\n') == std::string::npos) {
    std::from_chars(message.data() + prefix.size(), message.data() + message.size(), number);
  }
  std::ifstream source(file);
  std::string line;
  for (int left = number; left > 0 && std::getline(source, line);) --left;
  return line.empty() ? message
                      : fmt::format("{}\n{:>6} | {}", message, number, line.substr(0, 200));
}

}  // namespace

Document::Document() {
  submit("Looking for solvers", [this] {
    return [this, found = plugin::list_plugins()] {
      solvers = found.plugins;
      for (const std::string& fault : found.faults) said.emit(as_utf8(fault), true);
      if (solvers.empty()) return said.emit("No solver plugin was found.", true);
      if (std::exchange(opens_later_, false)) open(file, model_name_);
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
      busy_changed.emit();
    });
  });
}

void Document::request(const std::string& activity,
                       std::function<Reply(Session&, const plugin::Orders&)> work) {
  // Another model may be opened first, in which numbers mean other variables.
  if (!outline) return;
  submit(activity, [this, work = std::move(work), given = orders()] {
    return session_ ? work(*session_, given) : Reply{};
  });
}

plugin::Orders Document::orders() {
  constexpr size_t most_iterations = 5000;
  plugin::Orders made{.settings = {settings.begin(), settings.end()}, .list_blocks = true};
  made.monitor.should_stop = [this] { return is_stopping_.load(); };
  made.monitor.on_progress = [this](const Progress& progress) {
    if (progress.iteration == 0) return;
    worker_.post([this, progress] {
      if (history.size() == most_iterations)
        history.erase(history.begin(), history.begin() + most_iterations / 2);
      history.push_back(progress);
      progressed.emit();
    });
  };
  return made;
}

void Document::open(const std::filesystem::path& path, const std::string& model_name) {
  file = std::filesystem::path(path);
  model_name_ = std::string(model_name);
  opens_later_ = solvers.empty();
  if (opens_later_) return;
  outline = nullptr;
  snapshot = nullptr;
  report = nullptr;
  load_error.clear();
  history.clear();
  can_restore = is_stale = false;
  submit("Opening " + as_utf8(file.filename().string()),
         [this, path = file, name = model_name_, plugin = *solver()] {
           return load(path, name, plugin);
         });
  opened.emit();
}

void Document::reload() { open(file, model_name_); }

Document::Reply Document::load(const std::filesystem::path& path, const std::string& model_name,
                               const plugin::Plugin& plugin) {
  session_.reset();
  try {
    auto model = open_model(path, model_name);
    if (!model->unsupported().empty()) throw InputError(model->unsupported());
    session_ = std::make_unique<Session>(std::move(model), plugin);
  } catch (const InputError& error) {
    return [this, message = as_utf8(with_source_line(error.what(), path))] {
      outline = nullptr;
      load_error = message;
      opened.emit();
    };
  }
  return [this, made = std::make_shared<const Outline>(session_->model()),
          first = std::make_shared<const Snapshot>(session_->model()),
          warnings = session_->model().warnings()] {
    outline = made;
    snapshot = first;
    load_error.clear();
    opened.emit();
    changed.emit();
    for (const std::string& warning : warnings) said.emit(as_utf8(warning), false);
    if (std::ranges::count(outline->methods, "on_load") > 0) run("on_load");
  };
}

void Document::choose_solver(size_t number) {
  if (std::exchange(solver_number, number) != number) settings.clear();
  hardware.reset();
  solver_changed.emit();
  submit("Testing the hardware", [this, plugin = solvers[number]] {
    if (session_ && session_->plugin().file() != plugin.file()) session_->choose_plugin(plugin);
    return [this, found = plugin.test_hardware()] {
      hardware = found;
      solver_changed.emit();
    };
  });
}

void Document::run(const std::string& steps) {
  history.clear();
  progressed.emit();
  request(steps == "SOLVE" ? "Solving" : "Running " + steps,
          [this, steps](Session&, const plugin::Orders& given) { return run_steps(steps, given); });
}

// A method that throws may have changed the model on its way.
Document::Reply Document::run_steps(const std::string& steps, const plugin::Orders& given) {
  try {
    return refreshed(
        std::make_shared<const Report>(session_->run({.steps = steps, .orders = given})));
  } catch (const InputError&) {
    post(refreshed(nullptr));
    throw;
  }
}

Document::Reply Document::refreshed(const std::shared_ptr<const Report>& result) {
  return [this, result, now = std::make_shared<const Snapshot>(session_->model()),
          has_changed = session_->is_stale()] {
    if (!outline) return;
    snapshot = now;
    is_stale = has_changed;
    if (result != report) root = 0;
    report = result;
    can_restore =
        result && result->status >= Status::Stalled && result->status <= Status::Interrupted;
    changed.emit();
  };
}

void Document::set(Index variable, Model::Field field, const std::string& text) {
  request("Analysing", [=, this](Session& session, const plugin::Orders&) {
    Model& model = session.model();
    const bool is_bound = field == Model::Field::Lower || field == Model::Field::Upper;
    const double none = field == Model::Field::Lower ? -infinity : infinity;
    const double factor = field == Model::Field::Fixed ? 1 : model.value_of(variable).factor;
    try {
      model.set(
          variable, field,
          is_bound && trimmed(text).empty() ? none : read_quantity(model, variable, text, factor));
    } catch (const InputError&) {
      post([this] { changed.emit(); });  // Puts back what the user has toggled.
      throw;
    }
    return refreshed(nullptr);
  });
}

void Document::restore() {
  request("Restoring", [this](Session& session, const plugin::Orders&) {
    session.restore_start();
    return refreshed(nullptr);
  });
}

void Document::take_next_root() {
  if (!report || report->roots.empty()) return;
  root = (root + 1) % report->roots.size();
  request("Changing the root",
          [this, shown = report, next = root](Session& session, const plugin::Orders&) {
            session.take_root(shown->roots[next]);
            return refreshed(shown);
          });
}

void Document::export_values(const std::filesystem::path& path) {
  const bool is_solved = report && report->status == Status::Converged && !is_stale;
  request("Exporting", [=, this](Session& session, const plugin::Orders&) {
    write_file(path, to_csv(session.model().values("*")));
    return [=, this] {
      said.emit(fmt::format("Wrote {}.{}", as_utf8(path.string()),
                            is_solved ? "" : " These values are not a solution."),
                false);
    };
  });
}

}  // namespace qrcuda::gui
