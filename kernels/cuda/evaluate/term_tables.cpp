#include "kernels/cuda/evaluate/term_tables.hpp"

#include <utility>

#include "kernels/cpu/tile_kernels.hpp"

namespace qrcuda::gpu {

TermTables::TermTables(const Batch& batch, std::span<const Group* const> groups,
                       const Kernels& kernels, CUstream stream)
    : split_(batch, groups, *kernels.plan().split),
      tables_(stream),
      terms(split_.terms, cpu::groups_of(split_.terms), kernels, stream),
      rests(split_.rests, cpu::groups_of(split_.rests), kernels, stream) {
  const auto pieces = [&](const Batch& of) {
    return device::Pieces{{}, tables_.add(of.row_start), tables_.add(of.columns)};
  };
  argument_ = {.terms = pieces(split_.terms),
               .rests = pieces(split_.rests),
               .row_start = tables_.add(batch.row_start),
               .rows = tables_.add(split_.rows),
               .sum_start = tables_.add(split_.sum_start),
               .term_start = tables_.add(split_.term_start),
               .slope_in_sum = tables_.add(split_.slope_in_sum),
               .point_size = batch.point_size(),
               .sum_count = static_cast<int>(split_.slope_in_sum.size()),
               .rest_count = static_cast<int>(split_.rows.size()),
               .assigns = groups.front()->assigns ? 1 : 0};
}

size_t TermTables::scratch_size(bool with_jacobian) const {
  size_t size = argument_.point_size + 2 * size_t(argument_.sum_count);
  for (const Batch* pieces : {&split_.terms, &split_.rests}) {
    size += pieces->block_of.size();
    if (with_jacobian) size += pieces->block_of.size() + pieces->columns.size();
  }
  return size;
}

device::Terms TermTables::argument(const device::Pass& whole, double* scratch,
                                   size_t vectors) const {
  const auto take = [&](size_t count, long long& stride) {
    stride = static_cast<long long>(count) << whole.lane_bits;
    return std::exchange(scratch, scratch + count * vectors);
  };
  const auto pass_of = [&](const FormTables& tables, const Batch& pieces) {
    device::Pass pass = tables.with_tables(whole);
    pass.residuals = take(pieces.block_of.size(), pass.row_count);
    if (whole.sizes != nullptr) pass.sizes = take(pieces.block_of.size(), pass.row_count);
    if (whole.jacobians != nullptr) pass.jacobians = take(pieces.columns.size(), pass.entry_count);
    return pass;
  };
  device::Terms all = argument_;
  all.whole = whole;
  all.terms.pass = pass_of(terms, split_.terms);
  all.rests.pass = pass_of(rests, split_.rests);
  all.rests.pass.points =
      take(all.point_size + 2 * size_t(all.sum_count), all.rests.pass.point_size);
  return all;
}

}  // namespace qrcuda::gpu
