#include "kernels/terms/term_split.hpp"

#include <algorithm>

namespace qrcuda::terms {
namespace {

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

}  // namespace

TermSplit::TermSplit(const Batch& batch, std::span<const Group* const> groups,
                     const SplitForms& forms) {
  PieceTables term_tables(batch, forms.pieces, terms), rest_tables(batch, forms.pieces, rests);
  for (const Group* group : groups) {
    const SplitForm& form = forms.by_form.at(group->form);
    rest_tables.expect(form.rest, group->count());
    for (const std::vector<Piece>& sum : form.sums) {
      for (const Piece& term : sum) term_tables.expect(term, group->count());
    }
  }
  for (const Group* group : groups) {
    const SplitForm& form = forms.by_form.at(group->form);
    for (Index i = 0; i < group->count(); ++i) {
      for (const std::vector<Piece>& sum : form.sums) {
        for (const Piece& term : sum) term_tables.add(term, form.sources, *group, i, slope_in_sum);
        term_start.push_back(static_cast<Index>(terms.block_of.size()));
      }
      rest_tables.add(form.rest, form.sources, *group, i, slope_in_sum);
      rows.push_back(group->rows[i]);
      sum_start.push_back(static_cast<Index>(slope_in_sum.size()));
    }
  }
  term_tables.finish();
  rest_tables.finish();
  for (Group& rest : rests.groups) rest.assigns = groups.front()->assigns;
}

}  // namespace qrcuda::terms
