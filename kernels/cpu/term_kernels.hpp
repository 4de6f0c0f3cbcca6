#pragma once

#include "kernels/cpu/tape_cache.hpp"
#include "kernels/host_evaluator.hpp"
#include "kernels/terms/split_forms.hpp"

namespace qrcuda::cpu {

// Sorts groups into those that are better evaluated term by term, if any are, and the others.
struct RareForms {
  RareForms(const System& system, std::span<const Group* const> groups,
            size_t least_nodes = terms::nodes_in_a_millisecond);

  std::vector<const Group*> rare, others;
  std::unique_ptr<terms::SplitForms> split;
};

// Tile kernels for these groups. Where it repays, rare forms are split into their terms, and their
// rows put together again by the chain rule.
std::unique_ptr<RowKernels> make_term_kernels(const Batch& batch,
                                              std::span<const Group* const> groups,
                                              TapeCache& tapes, int threads);

}  // namespace qrcuda::cpu
