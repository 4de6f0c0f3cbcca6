#pragma once

#include "hosts/cli/commands.hpp"
#include "hosts/cli/terminal.hpp"
#include "hosts/session/export.hpp"
#include "hosts/session/session.hpp"

// What the commands that open a model have in common.
namespace qrcuda::cli {

// Before the work, so that a slip costs none. An empty target is no target.
void check_target(const std::filesystem::path& target,
                  std::initializer_list<std::string_view> extensions);

void refuse_to_replace_cases(const Arguments& arguments);

// Those that --print names.
std::vector<NamedValue> requested_values(Model& model, const Arguments& arguments);

// A model as the arguments describe it.
struct Run {
  // Those of `outputs` that are expressions become variables.
  explicit Run(const Arguments& arguments, std::span<const std::string> outputs = {});

  // Then saves the case, if that is asked for and `saves`.
  void run_steps(bool saves = true);
  // As the model is now.
  void save_case();
  // After the steps: whether inputs can be varied from here.
  bool has_base_case();
  // Says why the report is no solution, after these words.
  void refuse(const std::string& words, bool as_json);
  // The model's, and what did not fit of a case.
  std::vector<std::string> warnings();
  // Appends those to the report's notes.
  void add_warnings();

  Stopwatch clock;
  Terminal terminal;
  std::filesystem::path case_file, save_file;
  std::string case_text;  // As it was read.
  std::optional<SavedCase> saved;
  Session::Request request;
  Session session;
  Report report;
  OuterSeconds seconds;
  bool is_verbose;

 private:
  void save();
};

}  // namespace qrcuda::cli
