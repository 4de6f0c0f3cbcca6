#include <algorithm>
#include <unordered_set>

#include "core/system/structure/schedule.hpp"
#include "plugin/ascend/parameters.hpp"
#include "solver/options.hpp"
#include "solver/verdict/verification.hpp"

// Last.
#include "plugin/ascend/client.hpp"

namespace qrcuda::adapter {
namespace {

void set_flags(slv_status_t& flags, Status status) {
  const auto is = [&](Status wanted) { return status == wanted ? 1 : 0; };
  flags.ready_to_solve = 0;
  flags.ok = flags.converged = is(Status::Converged);
  flags.under_defined = is(Status::UnderSpecified);
  flags.over_defined = is(Status::OverSpecified);
  flags.struct_singular = is(Status::StructurallySingular);
  flags.diverged = is(Status::Stalled) | is(Status::SingularJacobian);
  flags.inconsistent = is(Status::Infeasible);
  flags.calc_ok = 1 - is(Status::EvaluationError);
  flags.iteration_limit_exceeded = is(Status::IterationLimit);
  flags.time_limit_exceeded = is(Status::TimeLimit);
  flags.panic = is(Status::Interrupted);
}

std::span<const mtx_region_t> blocks_of(slv_system_t host) {
  const mtx_block_t* list = slv_get_solvers_blocks(host);
  return {list->block, size_t(list->nblocks)};
}

}  // namespace

void tell(error_severity_t severity, const std::string& message) {
  // The reporter's buffer is of a fixed size.
  error_reporter(severity, nullptr, 0, nullptr, "QRCUDA: %.*s", ERROR_REPORTER_MAX_MSG - 64,
                 message.c_str());
}

Client::Client(slv_system_t host, const plugin::Plugin& plugin, int number)
    : host_(host), plugin_(plugin) {
  define_parameters(plugin, parameters);
  parameters.whose = number;
  status.ok = status.calc_ok = 1;
}

Client::~Client() { slv_destroy_parms(&parameters); }

void Client::prepare() {
  running_.reset();
  status = {};
  // A host need not ask whether we are eligible, and the solution could deny its own conditions.
  if (slv_get_num_solvers_logrels(host_) > 0) {
    throw InputError(
        "this model has logical relations; solve it with CMSlv, or with `qrcuda solve`");
  }
  reanalyze_solver_lists(host_);  // A method may have switched a WHEN.
  if (!problem_) problem_.emplace(host_);
  if (!solver_) solver_.emplace(plugin_, problem_->system(), *problem_);
  // Reading the fixed and included flags renews ASCEND's copies of them, which it partitions by.
  state_ = problem_->state();
  // ASCEND's own blocks serve only to show progress, and to colour the variables afterwards.
  // It finds them by recursion, which overflows a stack of 8 MB at about 50,000 rows.
  constexpr Index most_rows_to_partition = 30'000;
  const Index rows = problem_->system().equation_count;
  if (rows > 0 && rows <= most_rows_to_partition && slv_block_partition(host_) == 0) {
    status.block.number_of = static_cast<int>(blocks_of(host_).size());
  }
  status.block.current_block = -1;
  // Hosts look at these before they solve. A solve is still allowed, as it says what is at fault.
  const Incidence incidence = find_incidence(problem_->system(), state_);
  status.under_defined = incidence.unknown_count() > incidence.row_count() ? 1 : 0;
  status.over_defined = incidence.unknown_count() < incidence.row_count() ? 1 : 0;
  status.ok = status.calc_ok = status.ready_to_solve = 1;
}

void Client::advance(bool to_the_end) {
  if (!solver_ || status.ready_to_solve == 0) throw InputError("presolve has to come first");
  // A black box may be Python, or anything else that is bound to the host's thread.
  if (!running_ && (to_the_end || problem_->has_black_boxes())) {
    const plugin::Controls controls = begin();
    return finish(solver_->solve(state_, controls));
  }
  if (!running_) running_.emplace(*solver_, state_, begin());
  std::optional<Report> report = running_->advance();
  while (to_the_end && !report) report = running_->advance();
  if (!report) return show(running_->progress());
  running_.reset();
  finish(*report);
}

void Client::abandon() {
  running_.reset();
  set_flags(status, Status::Unsupported);
}

plugin::Controls Client::begin() {
  std::vector<std::string> notes;
  plugin::Controls controls{read_parameters(plugin_, parameters, notes),
                            {[] { return Solv_C_CheckHalt_Flag != 0; }}};
  controls.list_blocks = true;
  if (problem_->has_black_boxes()) {
    controls.settings.insert(controls.settings.end(), {{"threads", "1"}, {"backend", "cpu"}});
    notes.emplace_back("ASCEND evaluates the black boxes, so one CPU thread does all the work.");
  }
  if (slv_get_obj_relation(host_) != nullptr) {
    notes.emplace_back("The objective is ignored: this solver does not optimise.");
  }
  for (const std::string& note : notes) tell(ASC_USER_NOTE, note);
  state_ = problem_->state();
  return controls;
}

// A GUI stops a solve by asking for no more of it, so the model must always be up to date.
void Client::show(const Progress& progress) {
  if (progress.values != nullptr) problem_->store_values(state_.fixed, progress.values);
  const auto blocks = blocks_of(host_).first(status.block.number_of);
  const auto reached = std::ranges::partition_point(blocks, [&](const mtx_region_t& block) {
    return block.row.high < progress.equations_solved;
  });
  show_block(std::min(static_cast<int>(reached - blocks.begin()), status.block.number_of - 1));
  ++status.iteration;
  status.block.iteration = progress.iteration;
  status.block.residual = progress.residual;
}

void Client::finish(const Report& report) {
  problem_->store(state_, report.status == Status::Converged
                              ? std::max(report.residual, check_slack * Options{}.tolerance)
                              : Options{}.tolerance);
  set_flags(status, report.status);
  if (report.block_list.blocks.empty()) status.block.number_of = 0;
  show_block(first_unsolved_block(report.block_list));
  if (report.status == Status::Converged) status.block.previous_total_size = report.unknowns;
  status.iteration = static_cast<int>(report.iterations);
  status.block.residual = std::isnan(report.residual) ? 0 : report.residual;
  status.cpu_elapsed = status.block.cpu_elapsed = report.seconds.total;
  status.block.functime = report.seconds.evaluate;
  status.block.jactime = report.seconds.factor;
  for (const Finding& finding : report.diagnosis) tell(ASC_USER_ERROR, finding.message);
  for (const std::string& note : report.notes) tell(ASC_USER_NOTE, note);
}

void Client::show_block(int block) {
  status.block.current_block = block;
  status.block.current_size = 0;
  if (block < 0 || block >= status.block.number_of) return;
  const mtx_range_t rows = blocks_of(host_)[block].row;
  status.block.current_size = rows.high - rows.low + 1;
  status.block.previous_total_size = rows.low;
}

// ASCEND takes all blocks before the current one as solved, and orders them otherwise than we do.
int Client::first_unsolved_block(const BlockList& list) const {
  std::unordered_set<const var_variable*> unsolved;
  for (const BlockRun& run : list.blocks) {
    if (run.place != Place::NotReached && run.status == Status::Converged) continue;
    for (const Index v :
         std::span(list.variables).subspan(run.first_variable, run.variable_count)) {
      unsolved.insert(problem_->variable_at(v));
    }
  }
  var_variable** variables = slv_get_solvers_var_list(host_);
  for (int block = 0; block < status.block.number_of && !unsolved.empty(); ++block) {
    if (unsolved.contains(variables[blocks_of(host_)[block].col.low])) return block;
  }
  return status.block.number_of;
}

}  // namespace qrcuda::adapter
