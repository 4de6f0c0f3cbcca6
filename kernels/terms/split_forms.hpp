#pragma once

#include <map>

#include "core/system/system.hpp"

// In a network each balance sums its own number of like terms, in its own order, so most forms have
// only a row or two. Such forms are taken apart into their terms, which share a few forms, and the
// rest of each, which reads the sums.
namespace qrcuda::terms {

// A term or the rest of a form.
struct Piece {
  Index form;
  size_t first_source;  // Of its variable slots, which its constant slots follow.
};

struct SplitForm {
  std::vector<std::vector<Piece>> sums;
  Piece rest;
  std::vector<Node> sources;  // The whole form's leaves; two more variables stand for each sum.
};

struct SplitForms {
  System pieces;  // It has only forms.
  std::map<Index, SplitForm> by_form;
};

bool has_sum(const Form& form);

// That the CPU compiles.
inline constexpr size_t nodes_in_a_millisecond = 10'000;

// Null where that would spare too little compiling. Each of the forms must have a sum.
std::unique_ptr<SplitForms> split_forms(const System& system, std::span<const Index> forms,
                                        size_t least_nodes = nodes_in_a_millisecond);

}  // namespace qrcuda::terms
