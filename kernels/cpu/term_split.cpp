#include "kernels/cpu/term_split.hpp"

#include <algorithm>
#include <unordered_map>

#include "system/builder.hpp"

namespace qrcuda::cpu {
namespace {

constexpr Index most_instances = 24;    // More than that fill the vectors well enough.
constexpr size_t least_nodes = 10'000;  // These compile in a millisecond.
constexpr size_t least_gain = 4;        // In nodes to compile.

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

class FormSplitter {
 public:
  explicit FormSplitter(System& pieces) : pieces_(pieces) {}

  // Takes out the sums that hold no other.
  SplitForm split(const Form& form) {
    SplitForm result;
    std::vector<Node> rest;
    rest.reserve(form.nodes.size());
    result.sources.reserve(form.nodes.size());
    std::vector<size_t> starts;  // Of the finished operands, in `rest`.
    size_t after_last_sum = 0;
    for (const Node node : form.nodes) {
      starts.push_back(rest.size());
      const std::span<const size_t> edges = std::span(starts).last(node.operands() + 1);
      if (node.op == Op::Sum && edges.front() >= after_last_sum) {
        const Index slot = form.variable_slots + 2 * static_cast<Index>(result.sums.size());
        result.sums.push_back(terms_between(edges, rest, result.sources));
        rest.resize(edges.front());
        add_sum(slot, rest);
        after_last_sum = rest.size();
      } else {
        rest.push_back(node);
      }
      starts.resize(starts.size() - node.operands());
    }
    result.rest = piece_of(rest, result.sources);
    return result;
  }

 private:
  // value + (excess - excess) has just the value and the size of the sum.
  static void add_sum(Index slot, std::vector<Node>& nodes) {
    const Node value{Op::Variable, slot}, excess{Op::Variable, slot + 1};
    nodes.insert(nodes.end(), {value, excess, excess, {Op::Sub}, {Op::Add}});
  }

  std::vector<Piece> terms_between(std::span<const size_t> edges, std::span<const Node> nodes,
                                   std::vector<Node>& sources) {
    std::vector<Piece> terms(edges.size() - 1);
    for (size_t k = 0; k < terms.size(); ++k)
      terms[k] = piece_of(nodes.subspan(edges[k], edges[k + 1] - edges[k]), sources);
    return terms;
  }

  static Index slot_of(Node source, std::vector<Node>& sources) {
    const auto slot = static_cast<Index>(std::ranges::find(sources, source) - sources.begin());
    if (slot == std::ssize(sources)) sources.push_back(source);
    return slot;
  }

  Piece piece_of(std::span<const Node> nodes, std::vector<Node>& sources) {
    variables_.clear();
    constants_.clear();
    nodes_.assign(nodes.begin(), nodes.end());
    for (Node& node : nodes_) {
      if (node.op == Op::Variable) node.argument = slot_of(node, variables_);
      if (node.op == Op::Constant || node.op == Op::Shared)
        node = {Op::Constant, slot_of(node, constants_)};
    }
    const auto [entry, is_new] = numbers_.try_emplace(nodes_, Index(pieces_.forms.size()));
    if (is_new)
      pieces_.forms.push_back({nodes_, Index(variables_.size()), Index(constants_.size())});
    const Piece piece{entry->second, sources.size()};
    sources.insert(sources.end(), variables_.begin(), variables_.end());
    sources.insert(sources.end(), constants_.begin(), constants_.end());
    return piece;
  }

  struct Hash {
    size_t operator()(const std::vector<Node>& nodes) const { return hash_of(nodes); }
  };

  System& pieces_;
  std::unordered_map<std::vector<Node>, Index, Hash> numbers_;
  // Scratch for the piece at hand.
  std::vector<Node> nodes_, variables_, constants_;
};

// Fills a batch's tables, once the number of each form's instances is known.
class PieceTables {
 public:
  PieceTables(const Batch& whole, const System& pieces, Batch& batch)
      : whole_(whole), batch_(batch), counts_(pieces.forms.size(), 0) {
    batch.system = &pieces;
    batch.row_start = {0};
    batch.groups.resize(counts_.size());
  }

  void expect(const Piece& piece, Index instances) { counts_[piece.form] += instances; }

  // For instance `i` of a whole group. A rest appends the entries of its slopes in its sums.
  void add(const Piece& piece, std::span<const Node> sources, const Group& from, size_t i,
           std::vector<Index>& slope_in_sum) {
    const Form& shape = batch_.system->forms[piece.form];
    Group& group = group_of(piece);
    sources = sources.subspan(piece.first_source, shape.variable_slots + shape.constant_slots);
    add_variables(group, sources.first(shape.variable_slots), from, i, slope_in_sum);
    add_constants(group, sources.last(shape.constant_slots), from, i);
    group.rows.push_back(static_cast<Index>(batch_.block_of.size()));
    batch_.block_of.push_back(whole_.block_of[from.rows[i]]);
    batch_.row_start.push_back(batch_.entry_count());
  }

  void finish() {
    std::erase_if(batch_.groups, [](const Group& group) { return group.rows.empty(); });
  }

 private:
  void add_variables(Group& group, std::span<const Node> sources, const Group& from, size_t i,
                     std::vector<Index>& slope_in_sum) {
    const Index whole_slots = whole_.system->forms[from.form].variable_slots;
    const auto first_sum = whole_.point_size() + 2 * static_cast<Index>(slope_in_sum.size());
    for (size_t slot = 0; slot < sources.size(); ++slot) {
      const size_t cell = slot * counts_[group.form] + group.rows.size();
      const size_t source = sources[slot].argument * from.rows.size() + i;
      const Index beyond = sources[slot].argument - whole_slots;
      group.variables[cell] = beyond < 0 ? from.variables[source] : first_sum + beyond;
      if (beyond < 0 ? from.entries[source] < 0 : beyond % 2 == 1) continue;
      if (beyond >= 0) slope_in_sum.push_back(batch_.entry_count());
      group.unknown_slots[slot] = 1;
      group.entries[cell] = batch_.entry_count();
      batch_.columns.push_back(beyond < 0 ? from.entries[source] : -1);
    }
  }

  void add_constants(Group& group, std::span<const Node> sources, const Group& from, size_t i) {
    const std::vector<double>& shared = whole_.system->forms[from.form].shared;
    for (size_t slot = 0; slot < sources.size(); ++slot) {
      const auto [op, source] = sources[slot];
      group.constants[slot * counts_[group.form] + group.rows.size()] =
          op == Op::Shared ? shared[source] : from.constants[source * from.rows.size() + i];
    }
  }

  Group& group_of(const Piece& piece) {
    Group& group = batch_.groups[piece.form];
    if (!group.rows.empty()) return group;
    const size_t count = counts_[piece.form];
    const Form& shape = batch_.system->forms[piece.form];
    group = {.form = piece.form,
             .variables = std::vector<Index>(count * shape.variable_slots),
             .constants = std::vector<double>(count * shape.constant_slots),
             .entries = std::vector<Index>(count * shape.variable_slots, -1),
             .unknown_slots = Flags(shape.variable_slots, 0)};
    return group;
  }

  const Batch& whole_;
  Batch& batch_;
  std::vector<Index> counts_;  // By form.
};

void fill_tables(const Batch& batch, std::span<const Group* const> groups,
                 std::span<const SplitForm> forms, TermSplit& split) {
  PieceTables terms(batch, split.forms, split.terms), rests(batch, split.forms, split.rests);
  for (size_t g = 0; g < groups.size(); ++g) {
    rests.expect(forms[g].rest, groups[g]->count());
    for (const std::vector<Piece>& sum : forms[g].sums) {
      for (const Piece& term : sum) terms.expect(term, groups[g]->count());
    }
  }
  for (size_t g = 0; g < groups.size(); ++g) {
    for (Index i = 0; i < groups[g]->count(); ++i) {
      for (const std::vector<Piece>& sum : forms[g].sums) {
        for (const Piece& term : sum)
          terms.add(term, forms[g].sources, *groups[g], i, split.slope_in_sum);
        split.term_start.push_back(static_cast<Index>(split.terms.block_of.size()));
      }
      rests.add(forms[g].rest, forms[g].sources, *groups[g], i, split.slope_in_sum);
      split.rows.push_back(groups[g]->rows[i]);
      split.sum_start.push_back(static_cast<Index>(split.slope_in_sum.size()));
    }
  }
  terms.finish();
  rests.finish();
}

}  // namespace

std::unique_ptr<TermSplit> split_into_terms(const Batch& batch, std::vector<const Group*>& groups) {
  const auto form_of = [&](const Group* group) -> const Form& {
    return batch.system->forms[group->form];
  };
  std::vector<const Group*> rare, others;
  size_t nodes = 0;
  for (const Group* group : groups) {
    const bool is_rare = !group->assigns && group->count() <= most_instances &&
                         std::ranges::count(form_of(group).nodes, Op::Sum, &Node::op) > 0;
    (is_rare ? rare : others).push_back(group);
    if (is_rare) nodes += form_of(group).nodes.size();
  }
  if (nodes < least_nodes) return nullptr;
  auto split = std::make_unique<TermSplit>();
  FormSplitter splitter(split->forms);
  std::vector<SplitForm> forms(rare.size());
  for (size_t g = 0; g < rare.size(); ++g) forms[g] = splitter.split(form_of(rare[g]));
  size_t nodes_left = 0;
  for (const Form& piece : split->forms.forms) nodes_left += piece.nodes.size();
  if (least_gain * nodes_left > nodes) return nullptr;
  fill_tables(batch, rare, forms, *split);
  groups = std::move(others);
  return split;
}

}  // namespace qrcuda::cpu
