#include "hosts/cli/run.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/support/file.hpp"
#include "core/support/processors.hpp"
#include "core/support/text.hpp"
#include "hosts/session/stored/case_file.hpp"
#include "hosts/session/summary.hpp"
#include "hosts/sweep/replacing.hpp"

namespace qrcuda::cli {
namespace fs = std::filesystem;
namespace {

Session::Pairs split_pairs(const std::vector<std::string>& phrases, std::string_view flag) {
  Session::Pairs pairs;
  for (const std::string_view phrase : phrases) {
    const size_t sign = phrase.find('=');
    if (sign == std::string_view::npos) {
      throw InputError(fmt::format("{} needs NAME=VALUE, not {:?}", flag, phrase));
    }
    pairs.emplace_back(trimmed(phrase.substr(0, sign)), trimmed(phrase.substr(sign + 1)));
  }
  return pairs;
}

fs::path case_file_of(const Arguments& arguments) {
  check_target(arguments.save, {".json"});
  for (const std::string& kept : {arguments.save, arguments.load, arguments.file}) {
    if (!kept.empty() && !arguments.output.empty() &&
        fs::weakly_canonical(fs::absolute(kept)) ==
            fs::weakly_canonical(fs::absolute(arguments.output)))
      throw InputError({arguments.output}, "the results would replace the case");
  }
  sweep::refuse_to_replace_case(arguments.output);
  if (!is_case_file(arguments.file)) return arguments.load;
  if (!arguments.load.empty()) throw InputError("with --load, FILE must be a model");
  return arguments.file;
}

// A case of a model that its file no longer has needs --model.
std::unique_ptr<Model> open_given_model(const Arguments& arguments,
                                        const Session::Request& request) {
  for (const auto& [key, value] : request.controls.settings) {
    if (key == "threads" && value == "1") limit_threads(1);
  }
  const SavedCase* const saved = request.saved;
  AscendOptions options{.functions = functions_in(arguments.functions)};
  if (saved != nullptr) options.settings = saved->structure;
  for (const auto& [name, value] : request.assignments) options.settings.push_back({name, value});
  if (saved == nullptr || !is_case_file(arguments.file))
    return open_model(arguments.file, arguments.model, options);
  return open_model(model_file_of(*saved, arguments.file),
                    arguments.model.empty() ? saved->model : arguments.model, options);
}

std::unique_ptr<Model> with_outputs(std::unique_ptr<Model> model,
                                    std::span<const std::string> outputs) {
  Variation variation;
  std::ranges::copy_if(outputs, std::back_inserter(variation.outputs),
                       [&](const std::string& text) { return is_expression(*model, text); });
  return variation.outputs.empty() ? std::move(model) : model->varied(variation);
}

}  // namespace

void check_target(const fs::path& target, std::initializer_list<std::string_view> extensions) {
  if (target.empty()) return;
  if (std::ranges::count(extensions, target.extension().string()) == 0) {
    throw InputError({target.string()},
                     fmt::format("expected a {} file", fmt::join(extensions, " or ")));
  }
  if (target.has_parent_path() && !fs::is_directory(target.parent_path())) {
    throw InputError({target.string()}, "cannot write: there is no such folder");
  }
}

std::vector<NamedValue> requested_values(Model& model, const Arguments& arguments) {
  std::vector<NamedValue> values;
  for (const std::string& pattern : arguments.prints) {
    for (NamedValue& value : model.values(pattern)) values.push_back(std::move(value));
  }
  return values;
}

void refuse_to_replace_cases(const Arguments& arguments) {
  std::error_code absent;
  if (fs::equivalent(arguments.cases, arguments.output, absent))
    throw InputError({arguments.output}, "the results would replace the cases");
}

Run::Run(const Arguments& arguments, std::span<const std::string> outputs)
    : case_file(case_file_of(arguments)),
      save_file(arguments.save),
      case_text(case_file.empty() ? "" : read_file(case_file)),
      saved(case_file.empty() ? std::nullopt : std::optional(parse_case(case_file, case_text))),
      request{arguments.steps,
              split_pairs(arguments.assignments, "--set"),
              {split_pairs(arguments.options, "--option")},
              saved ? &*saved : nullptr},
      session(with_outputs(open_given_model(arguments, request), outputs),
              plugin::find_plugin(arguments.solver)),
      is_verbose(arguments.is_verbose) {
  // A misspelt name is refused now, not after the solve.
  for (const std::string& pattern : arguments.prints) {
    if (pattern != "*") session.model().values(pattern);
  }
  seconds.read = clock.seconds();
}

void Run::run_steps(bool saves) {
  request.controls.monitor = terminal.monitor();
  report = session.run(request);
  terminal.clear_line();
  if (saves && !save_file.empty()) save();
  seconds.total = clock.seconds();
}

// The last point of a failure is a poor start, and would replace a good one.
void Run::save() {
  Model& model = session.model();
  if (report.status == Status::MethodFailed || report.status == Status::Interrupted) {
    return report.notes.push_back(save_file.string() +
                                  " was not written, as the steps did not end.");
  }
  const Model::Image last = model.image();
  if (depends_on_values(report.status)) {
    session.restore_start();
    report.notes.push_back(save_file.string() +
                           " has the values that the failed solve began with.");
  }
  save_case();
  model.restore(last);
}

void Run::save_case() { write_case(save_file, session.capture(request.controls.settings)); }

// An .nl file has no steps that a failure could have cut short, so its base case may fail.
bool Run::has_base_case() {
  if (report.status == Status::Converged || report.status == Status::NoSolve) return true;
  if (!session.model().methods().empty() || !depends_on_values(report.status)) return false;
  session.restore_start();
  return true;
}

void Run::refuse(const std::string& words, bool as_json) {
  add_warnings();
  if (as_json) print(to_json(report, {}, seconds));
  print_message(words + headline(report));
  for (const std::string& message : messages(report)) print_message(message);
}

std::vector<std::string> Run::warnings() {
  std::vector<std::string> all = session.fit().notes(is_verbose ? SIZE_MAX : 8);
  std::ranges::move(session.model().warnings(), std::back_inserter(all));
  return all;
}

void Run::add_warnings() {
  for (const std::string& warning : warnings()) report.notes.push_back(warning);
}

}  // namespace qrcuda::cli
