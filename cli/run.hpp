#pragma once

#include "cli/commands.hpp"
#include "cli/terminal.hpp"
#include "session/export.hpp"
#include "session/session.hpp"

// What the commands that open a model have in common.
namespace qrcuda::cli {

// Before the work, so that a slip costs none. An empty target is no target.
void check_target(const std::filesystem::path& target,
                  std::initializer_list<std::string_view> extensions);

// A model as the arguments describe it.
struct Run {
  explicit Run(const Arguments& arguments);

  void run_steps();
  // Appends the model's warnings to the report's notes.
  void add_warnings();

  Stopwatch clock;
  Terminal terminal;
  Session::Request request;
  Session session;
  Report report;
  OuterSeconds seconds;
};

}  // namespace qrcuda::cli
