#include <fmt/core.h>

#include "core/support/file.hpp"
#include "core/support/text.hpp"
#include "hosts/cli/run.hpp"
#include "hosts/session/summary.hpp"
#include "hosts/sweep/curve.hpp"
#include "hosts/sweep/replacing.hpp"

namespace qrcuda::cli {
namespace {

void show_curve(const sweep::Curve& curve, const Arguments& arguments, Run& run) {
  std::vector<std::string> notes = run.warnings();
  notes.insert(notes.end(), curve.report().notes.begin(), curve.report().notes.end());
  const bool has_file = !arguments.output.empty();
  const auto say = [&](const std::string& note) { notes.push_back(note); };
  if (curve.report().status != Status::Converged) sweep::keep_previous(arguments.output, say);
  if (has_file)
    sweep::write_results(arguments.output,
                         arguments.output.ends_with(".csv") ? curve.csv() : curve.json(notes), say);
  if (arguments.json || !has_file)
    print(arguments.json ? curve.json(notes, !has_file) : curve.csv());
  if (!arguments.plot.empty()) write_file(arguments.plot, chart::to_svg(curve.figure()));
  std::vector<std::string> lines = curve.summary();
  lines[0] += fmt::format(", in {}", duration(run.clock.seconds()));
  for (const std::string& line : lines) print_message(line + '.');
  for (const Finding& finding : curve.report().diagnosis) print_message(finding.message);
  for (const std::string& note : notes) print_message("Note: " + note);
}

}  // namespace

int follow_curve(const Arguments& arguments) {
  check_target(arguments.output, {".csv", ".json"});
  check_target(arguments.plot, {".svg"});
  const std::string_view phrase =
      arguments.ranges.size() == 1 ? arguments.ranges[0] : std::string_view();
  const size_t sign = phrase.rfind('=');
  if (sign == std::string_view::npos) throw InputError("follow needs one --vary NAME=FROM:TO");
  Run run(arguments, arguments.prints);
  refuse_several_roots(run.request.controls.settings);
  if (!arguments.plot.empty() && arguments.prints.empty() &&
      run.session.model().system().variable_count > most_values_unasked)
    throw InputError("name the results that you want with --print");
  run.run_steps();
  if (!run.has_base_case()) {
    run.refuse("There is no curve, as the base case is ", arguments.json);
    return exit_not_solved;
  }
  const sweep::Curve curve(run.session, run.request.controls, phrase.substr(0, sign),
                           phrase.substr(sign + 1), true,
                           {arguments.prints, false, arguments.units == "model"});
  run.terminal.clear_line();
  run.report = curve.report();
  curve.size() > 0 ? show_curve(curve, arguments, run)
                   : run.refuse("There is no curve, as the start of the range is ", arguments.json);
  return curve.report().status == Status::Converged ? exit_solved : exit_not_solved;
}

}  // namespace qrcuda::cli
