#include <fcntl.h>
#include <fmt/format.h>
#include <spawn.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <nlohmann/json.hpp>

#include "core/support/file.hpp"
#include "core/support/scratch_folder.hpp"
#include "hosts/cli/run.hpp"
#include "hosts/session/benchmark_results.hpp"
#include "hosts/session/summary.hpp"
#include "plugin/boundary.hpp"

namespace qrcuda::cli {
namespace {

using Json = nlohmann::ordered_json;

std::vector<std::string> solve_command(const Arguments& arguments) {
  std::vector<std::string> words{"qrcuda", "solve", "--json", "--solver=" + arguments.solver};
  if (!arguments.model.empty()) words.push_back("--model=" + arguments.model);
  if (!arguments.steps.empty()) words.push_back("--steps=" + arguments.steps);
  if (!arguments.load.empty()) words.push_back("--load=" + arguments.load);
  for (const std::string& phrase : arguments.assignments) words.push_back("--set=" + phrase);
  for (const std::string& phrase : arguments.options) words.push_back("--option=" + phrase);
  words.insert(words.end(), {"--", arguments.file});
  return words;
}

struct Process {
  int status;
  double seconds, peak_bytes;
};

Process run_self(const std::vector<std::string>& words, const std::filesystem::path& cache) {
  setenv("QRCUDA_CACHE_DIR", cache.c_str(), 1);
  std::vector<const char*> pointers = plugin::pointers_to(words);
  pointers.push_back(nullptr);
  posix_spawn_file_actions_t quiet;
  posix_spawn_file_actions_init(&quiet);
  for (const int stream : {STDOUT_FILENO, STDERR_FILENO}) {
    posix_spawn_file_actions_addopen(&quiet, stream, "/dev/null", O_WRONLY, 0);
  }
  const Stopwatch clock;
  pid_t child = 0;
  const int error = posix_spawn(&child, "/proc/self/exe", &quiet, nullptr,
                                const_cast<char**>(pointers.data()), environ);
  posix_spawn_file_actions_destroy(&quiet);
  if (error != 0) throw std::system_error(error, std::generic_category(), "cannot start a solve");
  int status = 0;
  rusage usage{};
  wait4(child, &status, 0, &usage);
  return {status, clock.seconds(), 1024.0 * double(usage.ru_maxrss)};
}

Json measurement(std::string_view work, std::string_view place, const Timing& timing) {
  return {{"work", work},
          {"place", place},
          {"seconds", timing.median},
          {"lower_quartile", timing.low},
          {"upper_quartile", timing.high}};
}

// Before this process has grown, as a child's peak memory starts at its parent's. Empty if a solve
// fails.
Json time_processes(const Arguments& arguments, const std::filesystem::path& folder) {
  const std::vector<std::string> words = solve_command(arguments);
  Json rows = Json::array();
  if (run_self(words, folder / "warm").status != 0) return {};
  for (const bool is_cold : {true, false}) {
    std::vector<double> times;
    double peak = 0;
    for (int k = 0; k < arguments.repeats; ++k) {
      const Process done = run_self(words, folder / (is_cold ? fmt::to_string(k) : "warm"));
      if (done.status != 0) return {};
      times.push_back(done.seconds);
      peak = std::max(peak, done.peak_bytes);
    }
    rows.push_back(
        measurement("whole process", is_cold ? "empty cache" : "warm cache", summarise(times)));
    rows.back()["peak_bytes"] = peak;
  }
  return rows;
}

// Repeats the last solve from its own start.
void time_solves(const Arguments& arguments, Run& run, Json& rows) {
  std::vector<double> times;
  std::vector<double> iterations;
  const plugin::Controls controls = run.session.completed(run.request.controls);
  State state = run.session.model().state();
  for (int k = 0; k <= arguments.repeats; ++k) {
    state.value = run.session.last_start();
    const Stopwatch clock;
    run.report = run.session.solver().solve(state, controls);
    if (run.report.status != Status::Converged) return;
    if (k == 0) continue;  // To warm up.
    times.push_back(clock.seconds());
    iterations.push_back(times.back() / double(std::max(run.report.iterations, 1L)));
  }
  rows.push_back(measurement("solve again", "open session", summarise(times)));
  rows.push_back(measurement("per iteration", "open session", summarise(iterations)));
}

int refuse(Run& run) {
  run.terminal.clear_line();
  print_message("There is nothing to time, as the model is " + headline(run.report));
  for (const std::string& message : messages(run.report)) print_message(message);
  return exit_not_solved;
}

}  // namespace

int show_benchmark(const Arguments& arguments, const std::string& json) {
  const BenchmarkResults results = present_benchmark(json);
  if (!arguments.plot.empty()) write_file(arguments.plot, chart::to_svg({results.chart}));
  print(arguments.json
            ? json + '\n'
            : fmt::format("{}\n{}\n\n{}", results.chart.title, results.headline, results.table));
  return exit_solved;
}

int bench_passes(const std::string& benchmark, const Arguments& arguments) {
  check_target(arguments.plot, {".svg"});
  Run run(arguments);
  run.run_steps();
  if (run.report.status == Status::Unsupported || run.report.status == Status::MethodFailed ||
      run.report.status == Status::Interrupted) {
    return refuse(run);
  }
  return show_benchmark(arguments,
                        run.session.solver().measure(benchmark, run.session.model().state(),
                                                     run.session.completed(run.request.controls)));
}

int bench_solve(const Arguments& arguments) {
  check_target(arguments.plot, {".svg"});
  const ScratchFolder caches;
  Json rows = time_processes(arguments, caches.path());
  setenv("QRCUDA_CACHE_DIR", (caches.path() / "warm").c_str(), 1);
  Run run(arguments);
  run.run_steps();
  if (run.report.status == Status::Converged) time_solves(arguments, run, rows);
  if (run.report.status != Status::Converged) return refuse(run);
  if (!rows.front().contains("peak_bytes")) throw std::runtime_error("a timed process failed");
  run.terminal.clear_line();
  const Hardware hardware = run.session.plugin().test_hardware();
  Json json{
      {"benchmark", "solve"},
      {"solver", run.session.plugin().name()},
      {"backend", run.report.uses_cuda ? "cuda" : "cpu"},
      {"equations", run.report.equations},
      {"iterations", run.report.iterations},
      {"residual", run.report.residual},
      {"hardware",
       {{"cpu", hardware.cpu_name}, {"threads", run.report.threads}, {"simd", hardware.simd}}},
      {"notes", run.report.notes},
      {"measurements", rows}};
  if (run.report.uses_cuda) json["hardware"]["gpu"] = run.report.device;
  return show_benchmark(arguments, json.dump(2, ' ', false, Json::error_handler_t::replace));
}

}  // namespace qrcuda::cli
