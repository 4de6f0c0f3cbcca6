#include "cli/run.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "support/text.hpp"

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

Run::Run(const Arguments& arguments)
    : request{arguments.steps,
              split_pairs(arguments.assignments, "--set"),
              {split_pairs(arguments.options, "--option")}},
      session(open_model(arguments.file, arguments.model), plugin::find_plugin(arguments.solver)) {
  // A misspelt name is refused now, not after the solve.
  for (const std::string& pattern : arguments.prints) {
    if (pattern != "*") session.model().values(pattern);
  }
  seconds.read = clock.seconds();
}

void Run::run_steps() {
  request.orders.monitor = terminal.monitor();
  report = session.run(request);
  terminal.clear_line();
  seconds.total = clock.seconds();
}

void Run::add_warnings() {
  for (const std::string& warning : session.model().warnings()) report.notes.push_back(warning);
}

}  // namespace qrcuda::cli
