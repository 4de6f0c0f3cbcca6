#include <CLI/CLI.hpp>

#include "cli/commands.hpp"
#include "cli/terminal.hpp"
#include "kernels/gpu.hpp"

namespace qrcuda::cli {
namespace {

void add_model_options(CLI::App& command, Arguments& arguments) {
  command.add_option("FILE", arguments.file, "The model file")->required();
  command.add_option("--model", arguments.model, "Which of the file's models")->type_name("NAME");
}

void add_repeatable(CLI::App& command, const std::string& flag, std::vector<std::string>& values,
                    const std::string& type, const std::string& help) {
  // Through a callback, as CLI11 would split a value like [a,b] into a list.
  command
      .add_option_function<std::string>(
          flag, [&values](const std::string& value) { values.push_back(value); }, help)
      ->type_name(type)
      ->trigger_on_parse();
}

void add_solver_shortcut(CLI::App& command, const std::string& key, Arguments& arguments,
                         const std::string& type, const std::string& help) {
  const auto add = [&arguments, key](const std::string& value) {
    arguments.options.push_back(key + '=' + value);
  };
  command.add_option_function<std::string>("--" + key, add, help)->type_name(type);
}

void add_solve_options(CLI::App& command, Arguments& arguments) {
  add_model_options(command, arguments);
  command.add_option("--steps", arguments.steps, "Methods and statements to run, in order")
      ->type_name("\"a; b; SOLVE\"");
  add_repeatable(command, "--set", arguments.assignments, "NAME=VALUE",
                 "Assign just before the first solve");
  add_repeatable(command, "--print", arguments.prints, "NAME", "Show a variable; * is a wildcard");
  add_solver_shortcut(command, "backend", arguments, "auto|cpu|cuda", "Where to evaluate");
  add_solver_shortcut(command, "linear", arguments, "auto|lu|qr", "The factorization");
  command.add_option("--solver", "The solver")
      ->type_name("NAME")
      ->check(CLI::IsMember({"QRCUDA"}, CLI::ignore_case));
  add_repeatable(command, "--option", arguments.options, "KEY=VALUE",
                 "A solver option; `qrcuda solvers` lists them");
}

int run(int argc, char** argv) {
  const std::vector<std::string> words(argv + 1, argv + argc);
  if (is_ampl_call(words)) return run_ampl(words);
  if (words == std::vector<std::string>{"-="}) return list_solvers(false);

  CLI::App app("Solves large, sparse, square systems of nonlinear equations.", "qrcuda");
  app.set_help_flag("-h,-?,--help", "Show this help");
  app.set_version_flag("-v,--version", "qrcuda " QRCUDA_VERSION);
  app.footer("As an AMPL solver: qrcuda STUB -AMPL [key=value ...]");
  app.require_subcommand(0, 1);
  Arguments arguments;
  CLI::App* solving = app.add_subcommand("solve", "Solve a model");
  CLI::App* diagnosing = app.add_subcommand("diagnose", "Say what is wrong with a model");
  CLI::App* emitting = app.add_subcommand("emit", "Print the CUDA source generated for a model");
  CLI::App* devices = app.add_subcommand("devices", "List the CUDA devices, or why there are none");
  CLI::App* solvers = app.add_subcommand("solvers", "List the solvers and their options");
  add_solve_options(*solving, arguments);
  solving->add_option("--output", arguments.output, "Write all results, as .csv or .json")
      ->type_name("FILE");
  add_solve_options(*diagnosing, arguments);
  diagnosing->add_option("--plot", arguments.plot, "Draw the block structure")
      ->type_name("FILE.svg");
  add_model_options(*emitting, arguments);
  for (CLI::App* command : {solving, diagnosing, devices, solvers}) {
    command->add_flag("--json", arguments.json, "Print one JSON object instead of text");
  }
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? exit_solved : exit_bad_input;
  }
  if (*solving) return solve(arguments);
  if (*diagnosing) return diagnose(arguments);
  if (*emitting) return emit(arguments);
  if (*devices) return list_devices(arguments.json);
  if (*solvers) return list_solvers(arguments.json);
  print_message(app.help());
  return exit_bad_input;
}

}  // namespace
}  // namespace qrcuda::cli

int main(int argc, char** argv) {
  using namespace qrcuda::cli;
  tune_process();
  try {
    return run(argc, argv);
  } catch (const qrcuda::gpu::Error& error) {
    print_message(std::string("qrcuda: backend=cuda needs a usable GPU: ") + error.what());
  } catch (const std::bad_alloc&) {
    print_message("qrcuda: out of memory");
    return exit_not_solved;
  } catch (const std::exception& error) {
    print_message(std::string("qrcuda: ") + error.what());
  }
  return exit_bad_input;
}
