#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "core/system/operator.hpp"
#include "kernels/scenarios/work.hpp"

namespace qrcuda {

enum class Status {
  Converged,
  // The model cannot be solved as it is posed.
  Unsupported,
  UnderSpecified,
  OverSpecified,
  StructurallySingular,
  // No solution was found.
  Stalled,
  SingularJacobian,
  EvaluationError,
  Infeasible,
  // The search was cut short.
  IterationLimit,
  TimeLimit,
  Interrupted,
  // The model's steps.
  MethodFailed,
  NoSolve,
};

// As in the JSON report: "converged", "iteration_limit"...
std::string_view name_of(Status status);

// Whether a failure might not happen with other values.
constexpr bool depends_on_values(Status status) {
  return status >= Status::Stalled && status < Status::Interrupted;
}

// One thing that is wrong. The message shows a few of the names; the lists have up to 100.
struct Finding {
  std::string kind;
  std::string message;
  std::vector<std::string> equations, variables;
  std::vector<Index> equation_numbers, variable_numbers;
};

// The work done in one place.
struct Share {
  Index blocks = 0;
  Index equations = 0;
  double seconds = 0;
};

// A block that Newton alone did not solve.
struct HardBlock {
  std::string equation;  // One of its own.
  Index equations = 0;
  std::string method;
};

enum class Place { NotReached, SingleOnCpu, Cpu, Gpu };

struct BlockRun {
  Index level = 0;
  Place place = Place::NotReached;
  Status status = Status::Converged;
  int iterations = 0;
  Index first_equation = 0, equation_count = 0, first_variable = 0, variable_count = 0;
  double seconds = 0;  // Its share, by size, of its batch's.
};

// The blocks in the order of solving, and their equations and variables.
struct BlockList {
  std::vector<BlockRun> blocks;
  std::vector<Index> equations, variables;
};

// How a root was reached, and whether it deserves a second look.
struct Route {
  static constexpr int no_path = -1;

  bool has_path() const { return folds != no_path; }
  bool operator==(const Route&) const = default;

  int folds = no_path;  // On the path from the last solution, or from a sweep's base case.
  bool is_trivial = false, is_singular = false;
};

struct Report {
  Status status =
      Status::Stalled;  // Until every block has had its verdict, and the whole its check.
  bool has_followed_path = false;  // Step by step, as one run of Newton's method would not do.
  bool is_stale = false;           // A host sets this if the model has changed since.
  std::vector<Finding> diagnosis;  // Not empty unless converged; the first is the gist.
  std::vector<std::string> notes;  // Fallbacks, and all else that the user should know.

  Route route;

  // Intermediates count as neither equations nor unknowns.
  Index equations = 0;
  Index unknowns = 0;
  Index forms = 0;
  Index blocks = 0;
  Index largest_block = 0;
  Index levels = 0;

  long iterations = 0;             // Newton iterations over batches of blocks.
  double residual = not_a_number;  // The worst, as the reference evaluator measures it.
  std::map<std::string, long> factorizations;

  std::vector<HardBlock> hard_blocks;  // The first 100.
  Index hard_block_count = 0;
  double effort_spent = 0;  // On rescues, in the units of Options::effort.
  // If several were asked for: those found, each by variable. The first is the solution.
  std::vector<std::vector<double>> roots;
  std::string picture;   // SVG, under Options::diagnose.
  BlockList block_list;  // Under Options::lists_blocks.

  // What ran where.
  Share single_equations, cpu_blocks, gpu_blocks;
  Index solved_directly = 0;  // Of the single equations.
  Index cpu_equations_in_gpu_blocks = 0;
  bool uses_cuda = false;
  std::string device;
  int kernels_compiled = 0;
  int kernels_from_cache = 0;

  // The parallelism achieved.
  int threads = 1;
  std::string simd;
  Index widest_level = 0;  // In blocks.
  Index widest_group = 0;  // Equations of one form that a batch evaluated together.

  // The CPU and GPU work at the same time, so the parts may exceed the total.
  struct Seconds {
    double analyse = 0, compile = 0, evaluate = 0, factor = 0, rescue = 0, check = 0, total = 0;
    Seconds& operator+=(const Seconds& other);
  } seconds;
};

// A curve of roots over one input, with its folds among its points.
struct Tracing {
  Report report;  // Of the solve at its start, unless it was cut short. The notes say how it ended.
  // By point. A root that violates an inequality is infeasible, and has NaN for outputs.
  std::vector<double> inputs;
  std::vector<Status> statuses;
  std::vector<std::uint8_t> is_fold;
  std::vector<double> outputs;
};

// As a scenario of a sweep: its blocks' factorizations, and a residual pass for each iteration.
scenarios::Work work_of(const Report& report);

}  // namespace qrcuda
