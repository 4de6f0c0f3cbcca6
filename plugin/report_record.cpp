#include "plugin/report_record.hpp"

#include "plugin/boundary.hpp"

namespace qrcuda::plugin {
namespace {

static_assert(int(Status::Converged) == QRCUDA_CONVERGED &&
              int(Status::Stalled) == QRCUDA_STALLED &&
              int(Status::Interrupted) == QRCUDA_INTERRUPTED);
static_assert(int(Place::NotReached) == QRCUDA_NOT_REACHED && int(Place::Gpu) == QRCUDA_ON_GPU);

constexpr auto to_record = [](auto& theirs, auto ours) {
  theirs = static_cast<std::decay_t<decltype(theirs)>>(ours);
};
constexpr auto from_record = [](auto theirs, auto& ours) { to_record(ours, theirs); };

// One list of the members serves both directions.
void pair_share(auto& theirs, auto& ours, auto copy) {
  copy(theirs.blocks, ours.blocks);
  copy(theirs.equations, ours.equations);
  copy(theirs.seconds, ours.seconds);
}

void pair_block(auto& theirs, auto& ours, auto copy) {
  copy(theirs.level, ours.level);
  copy(theirs.place, ours.place);
  copy(theirs.status, ours.status);
  copy(theirs.iterations, ours.iterations);
  copy(theirs.first_equation, ours.first_equation);
  copy(theirs.equation_count, ours.equation_count);
  copy(theirs.first_variable, ours.first_variable);
  copy(theirs.variable_count, ours.variable_count);
  copy(theirs.seconds, ours.seconds);
}

void pair_numbers(auto& theirs, auto& ours, auto copy) {
  copy(theirs.equations, ours.equations);
  copy(theirs.unknowns, ours.unknowns);
  copy(theirs.forms, ours.forms);
  copy(theirs.blocks, ours.blocks);
  copy(theirs.largest_block, ours.largest_block);
  copy(theirs.levels, ours.levels);
  copy(theirs.iterations, ours.iterations);
  copy(theirs.residual, ours.residual);
  copy(theirs.rescues_in_all, ours.hard_block_count);
  pair_share(theirs.single_equations, ours.single_equations, copy);
  pair_share(theirs.cpu, ours.cpu_blocks, copy);
  pair_share(theirs.gpu, ours.gpu_blocks, copy);
  copy(theirs.solved_directly, ours.solved_directly);
  copy(theirs.cpu_equations_in_gpu_blocks, ours.cpu_equations_in_gpu_blocks);
  copy(theirs.uses_cuda, ours.uses_cuda);
  copy(theirs.kernels_compiled, ours.kernels_compiled);
  copy(theirs.kernels_from_cache, ours.kernels_from_cache);
  copy(theirs.threads, ours.threads);
  copy(theirs.widest_level, ours.widest_level);
  copy(theirs.widest_group, ours.widest_group);
  copy(theirs.analyse_seconds, ours.seconds.analyse);
  copy(theirs.compile_seconds, ours.seconds.compile);
  copy(theirs.evaluate_seconds, ours.seconds.evaluate);
  copy(theirs.factor_seconds, ours.seconds.factor);
  copy(theirs.rescue_seconds, ours.seconds.rescue);
  copy(theirs.check_seconds, ours.seconds.check);
  copy(theirs.total_seconds, ours.seconds.total);
}

Finding read_finding(const qrcuda_finding& record, const Names& names) {
  Finding finding{text_of(record.kind), text_of(record.message)};
  for (const Index equation : array_of(record.equations, record.equation_count, "a finding")) {
    finding.equations.push_back(names.equation(equation));
    finding.equation_numbers.push_back(equation);
  }
  for (const Index variable : array_of(record.variables, record.variable_count, "a finding")) {
    finding.variables.push_back(names.variable(variable));
    finding.variable_numbers.push_back(variable);
  }
  return finding;
}

BlockList read_blocks(const qrcuda_report& record) {
  BlockList list;
  for (const qrcuda_block* block : records_of(record.block_list, record.block_count, "a block")) {
    pair_block(*block, list.blocks.emplace_back(), from_record);
  }
  if (list.blocks.empty()) return list;
  const BlockRun& last = list.blocks.back();
  list.equations.assign(record.block_equations,
                        record.block_equations + last.first_equation + last.equation_count);
  list.variables.assign(record.block_variables,
                        record.block_variables + last.first_variable + last.variable_count);
  return list;
}

}  // namespace

ReportRecord::ReportRecord(Report report)
    : report_(std::move(report)), notes_(pointers_to(report_.notes)) {
  for (const Finding& finding : report_.diagnosis) {
    findings_.push_back({sizeof(qrcuda_finding), finding.kind.c_str(), finding.message.c_str(),
                         count_of(finding.equation_numbers), count_of(finding.variable_numbers),
                         finding.equation_numbers.data(), finding.variable_numbers.data()});
  }
  for (const auto& [method, count] : report_.factorizations) {
    factorizations_.push_back({method.c_str(), count});
  }
  for (const HardBlock& block : report_.hard_blocks) {
    rescues_.push_back(
        {sizeof(qrcuda_rescue), block.equation.c_str(), block.method.c_str(), block.equations});
  }
  for (const BlockRun& block : report_.block_list.blocks) {
    pair_block(blocks_.emplace_back(qrcuda_block{sizeof(qrcuda_block)}), block, to_record);
  }
  for (const std::vector<double>& root : report_.roots) roots_.push_back(root.data());
  record_ = {.size = sizeof record_,
             .status = static_cast<int32_t>(report_.status),
             .finding_count = count_of(findings_),
             .note_count = count_of(notes_),
             .findings = findings_.data(),
             .notes = notes_.data(),
             .factorization_count = count_of(factorizations_),
             .rescue_count = count_of(rescues_),
             .factorizations = factorizations_.data(),
             .rescues = rescues_.data(),
             .device = report_.device.c_str(),
             .simd = report_.simd.c_str(),
             .picture = report_.picture.c_str(),
             .block_count = count_of(blocks_),
             .block_list = blocks_.data(),
             .block_equations = report_.block_list.equations.data(),
             .block_variables = report_.block_list.variables.data(),
             .root_count = count_of(roots_),
             .roots = roots_.data(),
             .route = route_record(report_.route)};
  pair_numbers(record_, report_, to_record);
}

Report read_report(const qrcuda_report* record, const Names& names, Index variable_count) {
  const qrcuda_report& theirs = sized(record, "the plugin's report");
  Report report{.status = read_status(theirs.status),
                .notes = texts_of(theirs.notes, theirs.note_count),
                .picture = text_of(theirs.picture),
                .block_list = read_blocks(theirs),
                .device = text_of(theirs.device),
                .simd = text_of(theirs.simd)};
  pair_numbers(theirs, report, from_record);
  for (const auto* finding : records_of(theirs.findings, theirs.finding_count, "a finding")) {
    report.diagnosis.push_back(read_finding(*finding, names));
  }
  for (const auto& tally : array_of(theirs.factorizations, theirs.factorization_count, "a tally")) {
    report.factorizations[text_of(tally.name)] = tally.count;
  }
  for (const auto* rescue : records_of(theirs.rescues, theirs.rescue_count, "a rescue")) {
    report.hard_blocks.push_back(
        {text_of(rescue->equation), rescue->equation_count, text_of(rescue->method)});
  }
  if (has_member(theirs, &qrcuda_report::route)) report.route = read_route(theirs.route);
  if (!has_member(theirs, &qrcuda_report::roots)) return report;
  for (const double* root : array_of(theirs.roots, theirs.root_count, "the roots")) {
    const std::span<const double> values = array_of(root, variable_count, "a root");
    report.roots.emplace_back(values.begin(), values.end());
  }
  return report;
}

}  // namespace qrcuda::plugin
