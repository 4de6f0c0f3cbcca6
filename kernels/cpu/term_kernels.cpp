#include "kernels/cpu/term_kernels.hpp"

#include <algorithm>

#include "kernels/cpu/tile_kernels.hpp"
#include "kernels/terms/term_split.hpp"

namespace qrcuda::cpu {
namespace {

// A batch of pieces, with its results.
struct Pieces {
  Pieces(const Batch& of, TapeCache& tapes, int threads)
      : batch(of),
        kernels(make_tile_kernels(of, groups_of(of), tapes, threads)),
        value(of.block_of.size()),
        size(value.size()),
        slope(of.entry_count()) {}

  void evaluate(std::span<double> point, const Flags& active, bool with_slopes) {
    kernels->evaluate(point, active,
                      with_slopes ? RowOutputs{value, size, slope} : RowOutputs{value});
  }

  void add_slopes(Index first, Index last, double factor, std::span<double> jacobian) const {
    for (Index k = batch.row_start[first]; k < batch.row_start[last]; ++k) {
      if (batch.columns[k] >= 0) jacobian[batch.columns[k]] += factor * slope[k];
    }
  }

  const Batch& batch;
  std::unique_ptr<RowKernels> kernels;
  std::vector<double> value, size, slope;
};

class TermKernels : public RowKernels {
 public:
  TermKernels(const Batch& batch, std::span<const Group* const> groups,
              std::unique_ptr<terms::SplitForms> forms, std::unique_ptr<RowKernels> others,
              int threads)
      : batch_(batch),
        forms_(std::move(forms)),
        split_(batch, groups, *forms_),
        others_(std::move(others)),
        tapes_(forms_->pieces),
        terms_(split_.terms, tapes_, threads),
        rests_(split_.rests, tapes_, threads),
        point_(batch.point_size() + 2 * split_.slope_in_sum.size()) {}

  void evaluate(std::span<double> point, const Flags& active, const RowOutputs& out) override {
    const bool with_slopes = !out.size.empty();
    others_->evaluate(point, active, out);
    std::ranges::copy(point, point_.begin());
    terms_.evaluate(point, active, with_slopes);
    for (size_t sum = 0; sum < split_.slope_in_sum.size(); ++sum) add_up(sum, with_slopes);
    rests_.evaluate(point_, active, with_slopes);
    for (Index rest = 0; rest < std::ssize(split_.rows); ++rest) {
      if (active[rests_.batch.block_of[rest]] == 0) continue;
      out.residual[split_.rows[rest]] = rests_.value[rest];
      if (with_slopes) join_slopes(rest, out);
    }
  }

 private:
  void add_up(size_t sum, bool with_size) {
    double value = 0, size = 0;
    for (Index term = split_.term_start[sum]; term < split_.term_start[sum + 1]; ++term) {
      value += terms_.value[term];
      size += terms_.size[term];
    }
    point_[batch_.point_size() + 2 * sum] = value;
    point_[batch_.point_size() + 2 * sum + 1] = with_size ? terms::excess_of(value, size) : 0;
  }

  void join_slopes(Index rest, const RowOutputs& out) const {
    const Index row = split_.rows[rest];
    out.size[row] = rests_.size[rest];
    std::fill(out.jacobian.begin() + batch_.row_start[row],
              out.jacobian.begin() + batch_.row_start[row + 1], 0);
    rests_.add_slopes(rest, rest + 1, 1, out.jacobian);
    for (Index sum = split_.sum_start[rest]; sum < split_.sum_start[rest + 1]; ++sum) {
      const double factor = rests_.slope[split_.slope_in_sum[sum]];
      if (factor == 0) continue;  // In a branch that is not taken, the terms may be undefined.
      terms_.add_slopes(split_.term_start[sum], split_.term_start[sum + 1], factor, out.jacobian);
    }
  }

  const Batch& batch_;
  std::unique_ptr<terms::SplitForms> forms_;
  terms::TermSplit split_;
  std::unique_ptr<RowKernels> others_;  // They assign the intermediates, so they run first.
  TapeCache tapes_;
  Pieces terms_, rests_;
  std::vector<double> point_;  // With the sums.
};

}  // namespace

RareForms::RareForms(const System& system, std::span<const Group* const> groups,
                     size_t least_nodes) {
  constexpr Index most_instances = 24;  // More than that fill the vectors well enough.
  std::vector<Index> forms;
  for (const Group* group : groups) {
    const bool is_rare = !group->assigns && group->count() <= most_instances &&
                         terms::has_sum(system.forms[group->form]);
    (is_rare ? rare : others).push_back(group);
    if (is_rare) forms.push_back(group->form);
  }
  split = terms::split_forms(system, forms, least_nodes);
  if (split) return;
  rare.clear();
  others.assign(groups.begin(), groups.end());
}

std::unique_ptr<RowKernels> make_term_kernels(const Batch& batch,
                                              std::span<const Group* const> groups,
                                              TapeCache& tapes, int threads) {
  RareForms forms(*batch.system, groups);
  std::unique_ptr<RowKernels> others = make_tile_kernels(batch, forms.others, tapes, threads);
  if (!forms.split) return others;
  return std::make_unique<TermKernels>(batch, forms.rare, std::move(forms.split), std::move(others),
                                       threads);
}

}  // namespace qrcuda::cpu
