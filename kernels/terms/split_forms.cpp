#include "kernels/terms/split_forms.hpp"

#include <algorithm>
#include <unordered_map>

#include "core/system/builder.hpp"

namespace qrcuda::terms {
namespace {

constexpr size_t least_gain = 4;  // In nodes to compile.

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

}  // namespace

bool has_sum(const Form& form) { return std::ranges::count(form.nodes, Op::Sum, &Node::op) > 0; }

std::unique_ptr<SplitForms> split_forms(const System& system, std::span<const Index> forms,
                                        size_t least_nodes) {
  size_t nodes = 0, nodes_left = 0;
  for (const Index form : forms) nodes += system.forms[form].nodes.size();
  if (nodes <= least_nodes) return nullptr;
  auto split = std::make_unique<SplitForms>();
  FormSplitter splitter(split->pieces);
  for (const Index form : forms) split->by_form.emplace(form, splitter.split(system.forms[form]));
  split->pieces.give_tables(system.tables);
  for (const Form& piece : split->pieces.forms) nodes_left += piece.nodes.size();
  return least_gain * nodes_left > nodes ? nullptr : std::move(split);
}

}  // namespace qrcuda::terms
