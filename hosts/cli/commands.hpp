#pragma once

#include <span>
#include <string>
#include <vector>

#include "hosts/sweep/inputs/samples.hpp"

// Each command gives its exit status, or throws InputError or gpu::Error.
namespace qrcuda::cli {

inline constexpr int exit_solved = 0;
inline constexpr int exit_not_solved = 1;
inline constexpr int exit_bad_input = 2;

struct Arguments {
  std::string file, model, steps, output, plot, load, save;
  std::string solver = "QRCUDA";
  std::vector<std::string> assignments, prints, options, functions;
  // Of a sweep.
  std::vector<std::string> ranges;
  std::string cases, units = "si";
  int staleness = 31;
  bool resumes = false, sensitivities = false, one_at_a_time = false, counts_folds = false;
  sweep::SampleChoice samples;
  bool summarises = false;
  // Of a fit, and of an optimisation.
  std::vector<std::string> estimates, deviations, limits;
  std::string minimized, maximized;

  int repeats = 5;
  bool json = false, is_verbose = false;
  // Of `qrcuda units`.
  std::vector<std::string> preferred_units;
  bool resets = false;
};

int solve(const Arguments& arguments);
int diagnose(const Arguments& arguments);
int sweep_model(const Arguments& arguments);
int follow_curve(const Arguments& arguments);
int fit_model(const Arguments& arguments);
int optimize_model(const Arguments& arguments);
int emit(const Arguments& arguments);
// `benchmark` is saturation or evaluate.
int bench_passes(const std::string& benchmark, const Arguments& arguments);
int bench_comm(const Arguments& arguments);
int bench_solve(const Arguments& arguments);
// Prints a benchmark's JSON or its table, and writes its plot.
int show_benchmark(const Arguments& arguments, const std::string& json);
int prefer_units(const Arguments& arguments);
int list_devices(const Arguments& arguments);
int list_solvers(const Arguments& arguments);

// Whether the words after the program's name are those of the AMPL solver protocol.
bool is_ampl_call(std::span<const std::string> words);
int run_ampl(std::span<const std::string> words);

}  // namespace qrcuda::cli
