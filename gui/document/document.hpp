#pragma once

#include <sigc++/signal.h>

#include <atomic>
#include <set>

#include "gui/document/snapshot.hpp"
#include "gui/document/worker.hpp"
#include "hosts/session/history.hpp"
#include "hosts/session/session.hpp"

namespace qrcuda::gui {

// The open model and its solver, as the views see them. Requests return at once, and the signals
// tell the main thread what came of them.
class Document {
 public:
  using Reply = std::function<void()>;
  using SharedReport = std::shared_ptr<const Report>;

  Document();
  Document(const Document&) = delete;
  Document& operator=(const Document&) = delete;
  ~Document() { stop(); }

  // A model or a saved case. Runs on_load, if the model has it. `model_name` may be empty.
  void open(const std::filesystem::path& path, const std::string& model_name);
  // Keeps what has been changed since on_load. If the file is broken, the model stays as it is.
  void reload();
  // Reloads the model with another value for a constant or parameter; empty for the file's own.
  void set_constant(const Outline::Constant& constant, const std::string& text);
  // The model's file has been saved under this name, and is read from there from now on.
  void move_file(const std::filesystem::path& path);
  // Into the open model.
  void load_case(const std::filesystem::path& path);
  // `then` is called only if it was saved.
  void save_case(const std::filesystem::path& path, const Reply& then = {});
  void export_values(const std::filesystem::path& path);
  bool is_modified() const;
  // All that the model was read from; without a model, the file that was tried.
  std::vector<std::filesystem::path> files() const;

  void choose_solver(size_t number);
  // Empty units are the model's own.
  void prefer_units(const std::string& dimension, const std::string& units);
  void watch(const std::vector<std::string>& names, bool is_wanted);
  // Methods and statements, such as SOLVE.
  void run(const std::string& steps);
  // Solves and examines the model, and then puts its values back.
  void diagnose();
  // `text` is a number, in the units shown unless it names others; empty for no bound.
  void set(Index variable, Model::Field field, const std::string& text);
  // To the values before the last solve.
  void restore();
  // Of those in the report, going round.
  void take_next_root();
  void undo();
  void redo();
  void stop() { is_stopping_ = true; }

  // For other work on the session: `work` runs on the worker, and what it returns on the main
  // thread. `activity` is shown meanwhile, and what it throws afterwards.
  void request(const std::string& activity,
               std::function<Reply(Session&, const plugin::Controls&)> work);
  // The same for work that changes the model, as one `step` to undo. It returns any report.
  void change(const std::string& activity, const std::string& step,
              std::function<SharedReport(Session&, const plugin::Controls&)> work);
  // The same as request(), for work that needs no model.
  void submit(const std::string& activity, std::function<Reply()> work);
  // As soon as no work is in hand.
  void when_idle(Reply action);
  // Once what is being typed has been taken, which may mean that the model is opened again.
  void after_edits(Reply action);
  // Begins the convergence plot afresh.
  void forget_iterations();
  void post(Reply reply) { worker_.post(std::move(reply)); }

  // Activities that are too brief to hold up the user.
  static constexpr const char *analysing = "Analysing", *reading = "Reading";
  static constexpr const char* saving = "Saving";
  bool is_busy() const { return !activities_.empty(); }
  // Whether there is a model, and nothing but brief work in hand.
  bool is_ready() const;
  bool is_solved() const { return report && report->status == Status::Converged && !is_stale; }
  bool is_saving() const { return std::ranges::count(activities_, saving) > 0; }
  std::string activity() const { return is_busy() ? activities_.front() : ""; }
  const plugin::Plugin* solver() const {
    return solvers.empty() ? nullptr : &solvers[solver_number];
  }

  std::filesystem::path file, case_file;   // The second is empty until one is opened or saved.
  std::shared_ptr<const Outline> outline;  // Both are null without a model.
  std::shared_ptr<const Snapshot> snapshot;
  SharedReport report;     // Of the last steps; null after an edit.
  SharedReport diagnosis;  // Until the next step.
  std::string load_error;  // With a model, it is of a reload that failed.
  bool can_restore = false;
  size_t root = 0;                   // Which of the report's roots the model has.
  bool is_stale = false;             // Whether the model has changed since the last solve.
  bool has_refused_edit = false;     // Until the next that is taken.
  std::vector<Progress> iterations;  // Of the last steps.
  std::string step_to_undo, step_to_redo;
  std::vector<std::string> watched;  // Names of variables.
  SavedCase::Studies studies;
  using Constants = std::map<std::string, std::string>;
  std::vector<std::string> libraries;  // Of outside functions. Set them before any opening.
  Constants given_constants;           // Those that overrule the file.

  std::vector<plugin::Plugin> solvers;
  size_t solver_number = 0;
  std::map<std::string, std::string> settings;  // Those that the user has changed.
  std::optional<Hardware> hardware;

  sigc::signal<void()> opened, changed, solved, progressed, busy_changed, solver_changed,
      watched_changed, studies_changed, load_error_changed;
  // The user has changed a study's settings.
  sigc::signal<void()> choices_changed;
  // Has the views hand in whatever is still being typed.
  sigc::signal<void()> finish_edits;
  sigc::signal<void(const std::string& message, bool is_error)> said;
  sigc::signal<void(const std::string& lines)> logged;
  // Of a model or case that has been opened or saved.
  sigc::signal<void(const std::filesystem::path&)> used_file;
  // The views ask each other for these.
  sigc::signal<void(Index)> show_variable, show_equation, sweep_variable, profile_variable,
      show_candidates;
  sigc::signal<void(const SourcePosition&)> show_source;

 private:
  // The worker's.
  struct OpenModel {
    OpenModel(std::unique_ptr<Model> model, const plugin::Plugin& plugin)
        : session(std::move(model), plugin), history(std::in_place, session.model()) {}

    Session session;
    std::optional<History> history;
    Model::Image after_on_load;
    std::shared_ptr<const Outline> outline = std::make_shared<const Outline>(session.model());
    std::set<std::string> warnings_told;
    // The latest solutions, by the history's revision, so that undoing back to one shows it as
    // such.
    std::map<long, SharedReport> solutions;

    void record(const std::string& step, const SharedReport& outcome);
    SharedReport present_solution() const;
  };
  // What a case keeps, other than the model's own state.
  struct Choices {
    std::map<std::string, std::string> settings;
    std::vector<std::string> watched;
    SavedCase::Studies studies;
    Constants given_constants;

    bool operator==(const Choices&) const = default;
  };
  using SharedCase = std::shared_ptr<const SavedCase>;

  plugin::Controls controls();
  // These three run on the worker. The first's reply shows the model as it is now.
  Reply refreshed();
  CaseFit apply(SavedCase saved, bool takes_choices);
  std::unique_ptr<OpenModel> read_model(const std::filesystem::path& path,
                                        const std::string& model_name, const Constants& constants,
                                        const plugin::Plugin& plugin);
  void run_now(const std::string& steps);
  void step_through(void (History::*move)(), const std::string& name);
  void take_report(const SharedReport& result);
  void open_case(const std::filesystem::path& path);
  void open_model_file(const std::filesystem::path& path, const std::string& model_name,
                       const SharedCase& saved);
  // `refuse` gets the message if it cannot be opened; the model then stays as it is.
  void replace_model(const Constants& constants,
                     const std::function<void(const std::string&)>& refuse);
  Reply show_model(const SharedCase& saved, bool is_reloaded);
  void finish_opening(const SharedCase& saved, bool is_reloaded);
  void tell(const CaseFit& fit);
  void set_load_error(const std::string& message);
  Choices choices() const { return {settings, watched, studies, given_constants}; }

  std::deque<std::string> activities_;
  std::string model_name_;
  SharedCase case_to_open_;  // For another try, if its model's file is broken.
  Reply opening_later_;      // Once the solvers are known.
  std::deque<Reply> when_idle_;
  long revision_ = 0, saved_revision_ = 0;
  int edits_under_way_ = 0;
  Choices saved_choices_;
  std::atomic<bool> is_stopping_ = false;
  std::unique_ptr<OpenModel> open_;
  Worker worker_;
};

}  // namespace qrcuda::gui
