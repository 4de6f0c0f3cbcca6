// The Document's opening, reloading and saving.
#include <fmt/format.h>

#include <charconv>
#include <fstream>
#include <regex>

#include "core/support/file.hpp"
#include "core/support/text.hpp"
#include "gui/document/document.hpp"
#include "gui/document/quantities.hpp"
#include "hosts/session/export.hpp"
#include "hosts/session/stored/case_file.hpp"
#include "hosts/sweep/replacing.hpp"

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

// So that what has changed in the file shows through wherever the user has changed nothing.
std::shared_ptr<const SavedCase> changes_after(const Model::Image& start, Model& model) {
  const Model::Image present = model.image();
  if (start.empty() || start == present) return nullptr;
  SavedCase now = capture_case(model);
  model.restore(start);
  const SavedCase before = capture_case(model);
  model.restore(present);
  return std::make_shared<const SavedCase>(changes_since(before, std::move(now)));
}

// If the chosen model has been renamed or deleted, the file's usual one has to take its place.
bool has_left_its_file(const Model& model, const std::filesystem::path& file) {
  if (std::ranges::count(model.models_in_file(), model.name()) == 0) return false;
  const std::string text = decoded(file.string(), read_file(file));
  return !std::regex_search(text, std::regex(R"(MODEL\s+)" + model.name() + R"(\b)"));
}

}  // namespace

bool Document::is_modified() const {
  return outline &&
         (revision_ != saved_revision_ || edits_under_way_ > 0 || choices() != saved_choices_);
}

std::vector<std::filesystem::path> Document::files() const {
  if (outline) return outline->files;
  return file.empty() ? std::vector<std::filesystem::path>{} : std::vector{file};
}

void Document::set_load_error(const std::string& message) {
  load_error = message;
  if (!message.empty()) logged.emit("Error: " + message);
  load_error_changed.emit();
}

void Document::open(const std::filesystem::path& path, const std::string& model_name) {
  if (solvers.empty()) {
    opening_later_ = [=, this] { open(path, model_name); };
  } else if (is_case_file(path)) {
    open_case(path);
  } else {
    open_model_file(path, model_name, nullptr);
    case_file.clear();
  }
}

void Document::open_case(const std::filesystem::path& path) {
  submit("Opening " + as_utf8(path.filename().string()), [this, path] {
    const auto saved = std::make_shared<const SavedCase>(read_case(path));
    return [=, this, model_file = model_file_of(*saved, path)] {
      const auto own = std::ranges::find(solvers, saved->solver, &plugin::Plugin::name);
      if (own != solvers.end() && &*own != solver()) choose_solver(own - solvers.begin());
      case_file = path;
      open_model_file(model_file, saved->model, saved);
    };
  });
}

void Document::open_model_file(const std::filesystem::path& path, const std::string& model_name,
                               const SharedCase& saved) {
  // Another model of the same file is likely to be studied in the same way.
  if (saved || path != file) studies.clear();
  studies_changed.emit();
  file = std::filesystem::path(path);
  model_name_ = std::string(model_name);
  case_to_open_ = saved;
  outline = nullptr;
  snapshot = nullptr;
  take_report(nullptr);
  set_load_error("");
  iterations.clear();
  watched.clear();
  given_constants.clear();
  for (const auto& [name, value] : saved ? saved->structure : std::vector<Structural>{})
    given_constants[name] = value;
  when_idle_.clear();
  step_to_undo.clear();
  step_to_redo.clear();
  is_stale = has_refused_edit = false;
  submit("Opening " + as_utf8(file.filename().string()),
         [this, saved, own = file, name = model_name_, constants = given_constants,
          plugin = *solver()]() -> Reply {
           open_.reset();
           try {
             open_ = read_model(own, name, constants, plugin);
           } catch (const InputError& error) {
             return [this, message = as_utf8(error.what())] {
               outline = nullptr;
               set_load_error(message);
               opened.emit();
               if (std::error_code absent; std::filesystem::exists(file, absent))
                 used_file.emit(file);
             };
           }
           return show_model(saved, false);
         });
  opened.emit();
}

// The values to keep are known only when an earlier opening has run its course.
void Document::reload() {
  finish_edits.emit();
  when_idle([this] {
    if (!outline) return open_model_file(file, model_name_, case_to_open_);
    replace_model(given_constants, [this](const std::string& fault) { set_load_error(fault); });
  });
}

void Document::move_file(const std::filesystem::path& path) {
  file = path;
  if (outline) model_name_ = outline->name;  // Or the file's new name would choose another.
}

void Document::set_constant(const Outline::Constant& constant, const std::string& text) {
  const std::string value = with_units(trimmed(text), constant.units);
  const auto refuse = [this, name = constant.name](const std::string& fault) {
    has_refused_edit = true;
    said.emit(fmt::format("{} stays as it was: {}", name, fault), true);
  };
  ++edits_under_way_;
  when_idle([=, this, name = constant.name] {
    Constants wanted = given_constants;
    value.empty() ? void(wanted.erase(name)) : void(wanted[name] = value);
    if (wanted == given_constants) return;
    ++edits_under_way_;
    has_refused_edit = false;
    logged.emit(fmt::format("{} :== {}", name, value.empty() ? "as in the file" : value));
    replace_model(wanted, refuse);
  });
}

void Document::replace_model(const Constants& constants,
                             const std::function<void(const std::string&)>& refuse) {
  const auto replace = [=, this, path = file, name = model_name_](Session& session,
                                                                  const auto&) -> Reply {
    std::unique_ptr<OpenModel> fresh;
    try {
      const bool is_gone = has_left_its_file(session.model(), path);
      fresh = read_model(path, is_gone ? "" : name, constants, session.plugin());
    } catch (const InputError& error) {
      return [refuse, message = as_utf8(error.what())] { refuse(message); };
    }
    const SharedCase changes = changes_after(open_->after_on_load, session.model());
    open_ = std::move(fresh);
    post([=, this, now = open_->outline->name] {
      given_constants = constants;
      if (!model_name_.empty()) model_name_ = now;
    });
    return show_model(changes, true);
  };
  request("Reloading", replace);
}

std::unique_ptr<Document::OpenModel> Document::read_model(const std::filesystem::path& path,
                                                          const std::string& model_name,
                                                          const Constants& constants,
                                                          const plugin::Plugin& plugin) {
  try {
    AscendOptions options{.functions = functions_in(libraries)};
    for (const auto& [name, value] : constants) options.settings.push_back({name, value});
    auto model = open_model(path, model_name, options);
    if (!model->unsupported().empty()) throw InputError(model->unsupported());
    return std::make_unique<OpenModel>(std::move(model), plugin);
  } catch (const InputError& error) {
    throw InputError(with_source_line(error.what(), path));
  }
}

Document::Reply Document::show_model(const SharedCase& saved, bool is_reloaded) {
  return [=, this, made = open_->outline, refresh = refreshed(),
          first = std::make_shared<const Snapshot>(open_->session.model())] {
    const bool is_unsaved = is_reloaded && revision_ != saved_revision_;
    saved_revision_ = is_unsaved ? -1 : 0;
    if (!is_reloaded) saved_choices_ = choices();
    outline = made;
    snapshot = first;
    take_report(nullptr);
    set_load_error("");
    opened.emit();
    logged.emit(fmt::format("{} {}", is_reloaded ? "Reloaded" : "Opened", as_utf8(file.string())));
    refresh();
    used_file.emit(case_file.empty() ? file : case_file);
    if (std::ranges::count(outline->methods, "on_load") > 0) run_now("on_load");
    finish_opening(saved, is_reloaded);
  };
}

// What has happened so far cannot be undone, and needs no saving.
void Document::finish_opening(const SharedCase& saved, bool is_reloaded) {
  request("Opening", [=, this](Session& session, const plugin::Controls&) {
    open_->after_on_load = session.model().image();
    std::string fault;
    CaseFit fit;
    try {
      if (saved) fit = apply(*saved, !is_reloaded);
    } catch (const InputError& error) {
      fault = as_utf8(error.what());
    }
    if (is_reloaded) fit.not_given.clear();  // The user has just added those.
    open_->history.emplace(session.model());
    open_->solutions.clear();
    return [=, this, refresh = refreshed()] {
      if (saved && report && report->status != Status::MethodFailed) take_report(nullptr);
      if (!is_reloaded) saved_choices_ = choices();
      refresh();
      tell(fit);
      if (fault.empty()) return;
      if (is_reloaded) return said.emit("None of the earlier values fits the model now.", false);
      case_file.clear();  // Or saving would replace it.
      said.emit(fault, true);
    };
  });
}

// The options go to the window's own settings, where the user can see and change them.
CaseFit Document::apply(SavedCase saved, bool takes_choices) {
  const SavedCase chosen{.solver = std::exchange(saved.solver, {}),
                         .options = std::exchange(saved.options, {})};
  CaseFit fit = open_->session.load(saved);
  if (!takes_choices) return fit;
  post([this, names = saved.watched, own = saved.studies,
        options = usable_options(chosen, open_->session.plugin(), fit)] {
    settings = options;
    watched = names;
    for (const auto& [kind, fields] : own) studies[kind] = fields;
    studies_changed.emit();
    solver_changed.emit();
    watched_changed.emit();
  });
  return fit;
}

void Document::tell(const CaseFit& fit) {
  if (fit.notes(1).empty()) return;
  said.emit(fmt::to_string(fmt::join(fit.notes(4), " ")), false);
  if (fit.notes(4) != fit.notes(1000))
    logged.emit(fmt::to_string(fmt::join(fit.notes(1000), "\n")));
}

void Document::load_case(const std::filesystem::path& path) {
  finish_edits.emit();
  const auto fit = std::make_shared<CaseFit>();
  change("Loading", "Load " + as_utf8(path.filename().string()),
         [=, this](Session&, const plugin::Controls&) {
           *fit = apply(read_case(path), true);
           return nullptr;
         });
  request(reading,
          [=, this](Session&, const plugin::Controls&) { return [=, this] { tell(*fit); }; });
}

void Document::save_case(const std::filesystem::path& path, const Reply& then) {
  const auto write = [=, this](const Choices& kept, Session& session,
                               const plugin::Controls& given) {
    SavedCase saved = session.capture(given.settings);
    saved.watched = kept.watched;
    saved.studies = kept.studies;
    write_case(path, saved);
    return [=, this, revision = open_->history->revision()] {
      case_file = path;
      saved_revision_ = revision;
      saved_choices_ = kept;
      edits_under_way_ = 0;
      logged.emit("Saved " + as_utf8(path.string()));
      used_file.emit(path);
      if (then) then();
    };
  };
  after_edits([this, write] { request(saving, std::bind_front(write, choices())); });
}

void Document::export_values(const std::filesystem::path& path) {
  const auto write = [=, this](Session& session, const plugin::Controls&) {
    std::string kept;
    sweep::write_results(path, to_csv(session.model().values("*")),
                         [&](const std::string& note) { kept = ' ' + note; });
    return [=, this] {
      said.emit(fmt::format("Wrote {}.{}{}", as_utf8(path.string()),
                            is_solved() ? "" : " These values are not a solution.", as_utf8(kept)),
                false);
    };
  };
  after_edits([this, write] { request(saving, write); });
}

}  // namespace qrcuda::gui
