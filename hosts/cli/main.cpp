#include <CLI/CLI.hpp>

#include "hosts/cli/commands.hpp"
#include "hosts/cli/terminal.hpp"
#include "hosts/sweep/inputs/side.hpp"

namespace qrcuda::cli {
namespace {

CLI::Option* add_repeatable(CLI::App& command, const std::string& flag,
                            std::vector<std::string>& values, const std::string& type,
                            const std::string& help) {
  // Through a callback, as CLI11 would split a value like [a,b] into a list.
  return command
      .add_option_function<std::string>(
          flag, [&values](const std::string& value) { values.push_back(value); }, help)
      ->type_name(type)
      ->trigger_on_parse();
}

void add_model_options(CLI::App& command, Arguments& arguments) {
  command.add_option("FILE", arguments.file, "The model file, or a saved case")->required();
  command.add_option("--model", arguments.model, "Which of the file's models")->type_name("NAME");
  add_repeatable(command, "--functions", arguments.functions, "LIBRARY",
                 "A library with functions that the model calls");
}

void add_solver_shortcut(CLI::App& command, const std::string& key, Arguments& arguments,
                         const std::string& type, const std::string& help) {
  const auto add = [&arguments, key](const std::string& value) {
    arguments.options.push_back(key + '=' + value);
  };
  command.add_option_function<std::string>("--" + key, add, help)->type_name(type);
}

void add_solver_choice(CLI::App& command, Arguments& arguments) {
  command.add_option("--solver", arguments.solver, "A plugin's name or file")->type_name("NAME");
}

void add_solve_options(CLI::App& command, Arguments& arguments) {
  add_model_options(command, arguments);
  command.add_option("--steps", arguments.steps, "Methods and statements to run, in order")
      ->type_name("\"a; b; SOLVE\"");
  command.add_option("--load", arguments.load, "Load a saved case after on_load")
      ->type_name("FILE.json");
  command.add_option("--save", arguments.save, "Save the case after the steps")
      ->type_name("FILE.json");
  command.add_flag("--verbose", arguments.is_verbose, "Also show the structure and the times");
  add_repeatable(command, "--set", arguments.assignments, "NAME=VALUE",
                 "Assign just before the first solve, or give a constant");
  add_repeatable(command, "--print", arguments.prints, "NAME",
                 "Show a variable or an expression; * is a wildcard");
  add_solver_shortcut(command, "backend", arguments, "auto|cpu|cuda", "Where to evaluate");
  add_solver_shortcut(command, "linear", arguments, "auto|lu|qr", "The factorization");
  add_solver_shortcut(command, "roots", arguments, "N", "Look for up to N distinct roots");
  add_solver_choice(command, arguments);
  add_repeatable(command, "--option", arguments.options, "KEY=VALUE",
                 "A solver option; `qrcuda solvers` lists them");
}

// The subcommands, and what the one that was given is to do.
class Commands {
 public:
  explicit Commands(CLI::App& app) {
    add_model_commands(app);
    add_benchmarks(*app.add_subcommand("bench", "Measure speed")->require_subcommand(1));
    add(app, "devices", "List the CUDA devices, or why there are none", list_devices,
        &Commands::add_devices);
    add(app, "solvers", "List the solvers and their options", list_solvers, &Commands::add_json);
    add(app, "units", "Choose the units that values are shown in", prefer_units,
        &Commands::add_units);
  }

  bool has_one() const { return bool(chosen_); }
  int run() const { return chosen_(arguments_); }

 private:
  using Action = std::function<int(const Arguments&)>;

  using AddOptions = void (Commands::*)(CLI::App&);

  // Only the command that is given gets its options, as making them all takes longer than a small
  // solve.
  void add(CLI::App& parent, const std::string& name, const std::string& help, const Action& action,
           AddOptions add_options) {
    CLI::App* command = parent.add_subcommand(name, help);
    command->callback([this, action] { chosen_ = action; });
    command->preparse_callback([=, this](size_t /*words*/) { (this->*add_options)(*command); });
  }

  void add_json(CLI::App& command) {
    command.add_flag("--json", arguments_.json, "Print one JSON object instead of text");
  }

  void add_devices(CLI::App& command) {
    add_json(command);
    add_solver_choice(command, arguments_);
  }

  void add_units(CLI::App& command) {
    command.add_option("UNITS", arguments_.preferred_units, "Such as degC bar kmol/h");
    command.add_flag("--reset", arguments_.resets, "First forget all earlier choices");
  }

  void add_solving(CLI::App& command) {
    add_json(command);
    add_solve_options(command, arguments_);
  }

  void add_plot(CLI::App& command, const std::string& help) {
    command.add_option("--plot", arguments_.plot, help)->type_name("FILE.svg");
  }

  void add_model_commands(CLI::App& app) {
    add(app, "solve", "Solve a model", solve, &Commands::add_solve);
    add(app, "diagnose", "Say what is wrong with a model", diagnose, &Commands::add_diagnose);
    add(app, "sweep", "Solve a model for many values of its fixed variables", sweep_model,
        &Commands::add_sweep);
    add(app, "follow", "Trace the solution over one input, round its folds", follow_curve,
        &Commands::add_follow);
    add(app, "fit", "Estimate fixed variables from measurements", fit_model, &Commands::add_fit);
    add(app, "optimize", "Find the best values of a few decisions", optimize_model,
        &Commands::add_optimize);
    add(app, "emit", "Print the CUDA source generated for a model", emit, &Commands::add_emit);
  }

  void add_solve(CLI::App& command) {
    add_solving(command);
    command.add_option("--output", arguments_.output, "Write all results, as .csv or .json")
        ->type_name("FILE");
    add_plot(command, "Plot the arrays that --print names against their subscripts");
  }

  void add_diagnose(CLI::App& command) {
    add_solving(command);
    add_plot(command, "Draw the block structure");
  }

  void add_emit(CLI::App& command) { add_model_options(command, arguments_); }

  void add_table_options(CLI::App& command) {
    command.add_option("--output", arguments_.output, "Write the results, as .csv or .json")
        ->type_name("FILE");
    command.add_option("--units", arguments_.units, "SI, or those that the model shows")
        ->check(CLI::IsMember({"si", "model"}));
  }

  void add_follow(CLI::App& command) {
    add_solving(command);
    add_repeatable(command, "--vary", arguments_.ranges, "NAME=FROM:TO",
                   "The input and its range; FROM:TO:COUNT gives at least so many points");
    add_table_options(command);
    add_plot(command, "Plot the results against the input, with the folds marked");
  }

  void add_fit(CLI::App& command) {
    add_solving(command);
    command.add_option("--cases", arguments_.cases, "An experiment in each row")
        ->type_name("FILE.csv")
        ->required();
    add_repeatable(command, "--estimate", arguments_.estimates, "NAME[=LOW:HIGH]",
                   "A fixed variable to estimate, from its present value")
        ->required();
    add_repeatable(command, "--sd", arguments_.deviations, "NAME=VALUE",
                   "The standard deviation of a variable's measurements, or a percentage of each");
    add_table_options(command);
    add_plot(command, "Plot measured against computed");
  }

  void add_optimize(CLI::App& command) {
    add_solving(command);
    CLI::Option* least =
        command.add_option("--minimize", arguments_.minimized, "In place of the model's objective");
    command.add_option("--maximize", arguments_.maximized, "Likewise")
        ->type_name("NAME")
        ->excludes(least->type_name("NAME"));
    add_repeatable(command, "--vary", arguments_.ranges, "NAME[=LOW:HIGH]",
                   "A decision, and its range");
    add_repeatable(command, "--subject-to", arguments_.limits, "NAME<=VALUE",
                   "A limit on a variable; also with >=");
    command.add_option("--output", arguments_.output, "Write all results, as .csv or .json")
        ->type_name("FILE");
  }

  void add_samples(CLI::App& command) {
    sweep::SampleChoice& samples = arguments_.samples;
    CLI::Option* drawn =
        add_repeatable(command, "--sample", samples.phrases, "NAME=normal(MEAN,SD)",
                       "A random input; also uniform(LOW,HIGH), lognormal(MEAN,SD) and others");
    const auto set_count = [&samples](double count) {
      if (!(count >= 1 && count <= sweep::most_scenarios) || count != std::floor(count))
        throw CLI::ValidationError("--samples", "the count must be whole, and from 1 to 1e15");
      samples.count = std::int64_t(count);
    };
    command
        .add_option_function<double>("--samples", set_count, "How many to draw; 1000 by default")
        ->type_name("N")
        ->needs(drawn);
    command.add_option("--seed", samples.seed, "Which ones; 0 by default")
        ->type_name("S")
        ->needs(drawn);
    command
        .add_flag("--sobol", samples.is_sobol, "Draw Sobol points, which are spread more evenly")
        ->needs(drawn);
    add_repeatable(command, "--correlate", samples.correlations, "NAME,NAME=R",
                   "The correlation of two random inputs")
        ->needs(drawn);
    command.add_flag("--summary", arguments_.summarises,
                     "Print statistics of the results in place of the rows");
  }

  void add_sweep(CLI::App& command) {
    add_solving(command);
    add_repeatable(command, "--vary", arguments_.ranges, "NAME=FROM:TO:COUNT",
                   "A grid's side, or FROM:TO:COUNT:log, or A,B,C; the last changes fastest");
    command.add_option("--cases", arguments_.cases, "A scenario in each row")
        ->type_name("FILE.csv");
    add_samples(command);
    add_table_options(command);
    add_plot(command, "Plot the results against the last input or, for samples, their histograms");
    command.add_flag("--sensitivities", arguments_.sensitivities, "Also give d(output)/d(input)");
    command.add_flag("--resume", arguments_.resumes, "Complete the CSV file of an earlier run");
    command
        .add_option("--staleness", arguments_.staleness,
                    "How many chunks an MPI rank may run ahead of what it has seen")
        ->check(CLI::Range(0, 1'000'000));
    command.add_flag("--one-at-a-time", arguments_.one_at_a_time,
                     "Begin each scenario's path at the one before, which shows hysteresis");
    command.add_flag("--folds", arguments_.counts_folds,
                     "Also give how many folds each path went round");
  }

  void add_benchmarks(CLI::App& bench) {
    const auto add_passes = [&](const std::string& name, const std::string& help) {
      const auto run = [name](const Arguments& given) { return bench_passes(name, given); };
      add(bench, name, help, run, &Commands::add_bench);
    };
    add_passes("saturation", "Evaluation time against the number of vectors");
    add_passes("evaluate", "Residuals, Jacobian and candidates in each place");
    add(bench, "solve", "Whole processes, and solving again", bench_solve,
        &Commands::add_bench_solve);
    add(bench, "comm", "Latency and bandwidth between ranks", bench_comm,
        &Commands::add_bench_comm);
  }

  void add_bench(CLI::App& command) {
    add_solving(command);
    add_plot(command, "Plot the results");
  }

  void add_bench_solve(CLI::App& command) {
    add_bench(command);
    command.add_option("--repeats", arguments_.repeats, "Timed runs of each kind")
        ->check(CLI::Range(1, 1000));
  }

  void add_bench_comm(CLI::App& command) {
    add_json(command);
    add_plot(command, "Plot the results");
  }

  Arguments arguments_;
  Action chosen_;
};

int run(int argc, char** argv) {
  const std::vector<std::string> words(argv + 1, argv + argc);
  if (is_ampl_call(words)) return run_ampl(words);
  if (words == std::vector<std::string>{"-="}) return list_solvers({});

  CLI::App app("Solves large, sparse, square systems of nonlinear equations.", "qrcuda");
  app.set_help_flag("-h,-?,--help", "Show this help");
  app.set_version_flag("-v,--version", "qrcuda " QRCUDA_VERSION);
  app.footer("As an AMPL solver: qrcuda STUB -AMPL [key=value ...]");
  app.require_subcommand(0, 1);
  Commands commands(app);
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? exit_solved : exit_bad_input;
  }
  if (commands.has_one()) return commands.run();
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
  } catch (const std::bad_alloc&) {
    print_message("qrcuda: out of memory: the model needs more than this process may use");
    return exit_not_solved;
  } catch (const std::exception& error) {
    print_message(std::string("qrcuda: ") + error.what());
  }
  return exit_bad_input;
}
