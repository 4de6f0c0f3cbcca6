#pragma once

#include <sigc++/signal.h>

#include <atomic>

#include "gui/snapshot.hpp"
#include "gui/worker.hpp"
#include "session/session.hpp"

namespace qrcuda::gui {

// The open model and its solver, as the views see them. Requests return at once, and the signals
// tell the main thread what came of them.
class Document {
 public:
  Document();
  Document(const Document&) = delete;
  Document& operator=(const Document&) = delete;
  ~Document() { stop(); }

  // Runs on_load, if the model has it. `model_name` may be empty.
  void open(const std::filesystem::path& file, const std::string& model_name);
  void reload();
  void choose_solver(size_t number);
  // Methods and statements, such as SOLVE.
  void run(const std::string& steps);
  // `text` is a number, in the variable's own units unless it names others; empty for no bound.
  void set(Index variable, Model::Field field, const std::string& text);
  // To the values before the last solve.
  void restore();
  // Of those in the report, going round.
  void take_next_root();
  void export_values(const std::filesystem::path& file);
  void stop() { is_stopping_ = true; }

  // For other work on the session: `work` runs on the worker, and what it returns on the main
  // thread. `activity` is shown meanwhile, and what it throws afterwards.
  using Reply = std::function<void()>;
  void request(const std::string& activity,
               std::function<Reply(Session&, const plugin::Orders&)> work);
  void post(Reply reply) { worker_.post(std::move(reply)); }

  bool is_busy() const { return !activities_.empty(); }
  std::string activity() const { return is_busy() ? activities_.front() : ""; }
  const plugin::Plugin* solver() const {
    return solvers.empty() ? nullptr : &solvers[solver_number];
  }

  std::filesystem::path file;
  std::shared_ptr<const Outline> outline;  // Both are null without a model.
  std::shared_ptr<const Snapshot> snapshot;
  std::shared_ptr<const Report> report;  // Of the last steps; null after an edit.
  std::string load_error;
  bool can_restore = false;
  size_t root = 0;                // Which of the report's roots the model has.
  bool is_stale = false;          // Whether the model has changed since the last solve.
  std::vector<Progress> history;  // Of the last steps' iterations.

  std::vector<plugin::Plugin> solvers;
  size_t solver_number = 0;
  std::map<std::string, std::string> settings;  // Those that the user has changed.
  std::optional<Hardware> hardware;

  sigc::signal<void()> opened, changed, progressed, busy_changed, solver_changed;
  sigc::signal<void(const std::string& message, bool is_error)> said;
  // The views ask each other for these.
  sigc::signal<void(Index)> show_variable, show_equation, sweep_variable;

 private:
  void submit(const std::string& activity, std::function<Reply()> work);
  plugin::Orders orders();
  Reply load(const std::filesystem::path& path, const std::string& model_name,
             const plugin::Plugin& plugin);
  Reply run_steps(const std::string& steps, const plugin::Orders& orders);
  Reply refreshed(const std::shared_ptr<const Report>& result);

  std::deque<std::string> activities_;
  std::string model_name_;
  bool opens_later_ = false;  // Once the solvers are known.
  std::atomic<bool> is_stopping_ = false;
  std::unique_ptr<Session> session_;  // The worker's.
  Worker worker_;
};

}  // namespace qrcuda::gui
