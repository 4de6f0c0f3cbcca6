#include "core/system/builder.hpp"

#include <algorithm>
#include <bit>
#include <utility>

#include "core/support/digest.hpp"
#include "core/support/error.hpp"
#include "core/support/parallel.hpp"
#include "core/system/limits.hpp"

namespace qrcuda {
namespace {

// Longer sums and larger subexpressions are cut into segments. That bounds the size of a form, and
// lets sums of every length share forms.
constexpr Index segment_terms = 32;
constexpr size_t segment_nodes = 2048;

// What each constant slot becomes: a literal, a shared constant, or a column that equal columns
// share. `kept` receives the slots that remain columns.
std::vector<Node> classify_constants(Form& form, std::vector<Index>& kept) {
  const Index slots = form.constant_slots;
  const std::span<const double> first = form.constants_of(0);
  std::vector<size_t> hashes(slots, 0);
  std::vector<char> varies(slots, 0);
  for (Index i = 0; i < form.instance_count(); ++i) {
    const std::span<const double> constants = form.constants_of(i);
    for (Index s = 0; s < slots; ++s) {
      hashes[s] = std::rotl(hashes[s], 7) * 31 + std::bit_cast<std::uint64_t>(constants[s]);
      if (constants[s] != first[s]) varies[s] = 1;
    }
  }
  const auto same_column = [&](Index a, Index b) {
    for (Index i = 0; i < form.instance_count(); ++i) {
      if (form.constants_of(i)[a] != form.constants_of(i)[b]) return false;
    }
    return true;
  };
  std::vector<Node> leaves(slots);
  for (Index s = 0; s < slots; ++s) {
    // A form is short enough to search.
    const auto twin = static_cast<Index>(std::ranges::find(hashes, hashes[s]) - hashes.begin());
    if (twin != s && same_column(s, twin)) {
      leaves[s] = leaves[twin];
    } else if (varies[s] != 0) {
      leaves[s] = {Op::Constant, static_cast<Index>(kept.size())};
      kept.push_back(s);
    } else if (first[s] == 0 || std::fabs(first[s]) == 1) {
      leaves[s] = {Op::Literal, static_cast<Index>(first[s])};
    } else {
      leaves[s] = {Op::Shared, static_cast<Index>(form.shared.size())};
      form.shared.push_back(first[s]);
    }
  }
  return leaves;
}

// Merging equal columns shrinks the table, and reveals the subexpressions that use them as common.
void merge_constants(Form& form) {
  std::vector<Index> kept;
  kept.reserve(form.constant_slots);
  const std::vector<Node> leaves = classify_constants(form, kept);
  for (Node& node : form.nodes) {
    if (node.op == Op::Constant) node = leaves[node.argument];
  }
  auto end = form.constants.begin();
  for (Index i = 0; i < form.instance_count(); ++i) {
    for (const Index slot : kept) *end++ = form.constants_of(i)[slot];
  }
  form.constants.erase(end, form.constants.end());
  form.constants.shrink_to_fit();
  form.constant_slots = static_cast<Index>(kept.size());
}

template <class T>
void join(Form& whole, const std::vector<Form*>& parts, std::vector<T> Form::*table) {
  std::vector<T>& all = whole.*table;
  if (all.empty() && parts.size() == 1) return all.swap(parts.front()->*table);
  size_t size = all.size();
  for (const Form* part : parts) size += (part->*table).size();
  all.reserve(size);
  for (Form* part : parts) {
    const std::vector<T> items = std::move(part->*table);
    all.insert(all.end(), items.begin(), items.end());
  }
}

}  // namespace

bool needs_segments(std::span<const Node> nodes) {
  return nodes.size() > segment_nodes || std::ranges::any_of(nodes, [](Node node) {
           return node.op == Op::Sum && node.argument > segment_terms;
         });
}

size_t hash_of(std::span<const Node> nodes) {
  static_assert(std::has_unique_object_representations_v<Node>);
  return quick_hash(std::as_bytes(nodes));
}

SystemBuilder::SystemBuilder(Index variable_count) : slot_of_(variable_count, -1) {
  system_.variable_count = variable_count;
}

Index SystemBuilder::add_equation(const Expression& residual) {
  system_.rows.push_back(needs_segments(residual.nodes()) ? add_row(segmented(residual))
                                                          : add_row(residual));
  return system_.equation_count++;
}

Pattern SystemBuilder::prepare(const Expression& residual) {
  Pattern pattern;
  pattern.expression_ = residual;
  if (!needs_segments(residual.nodes())) {
    pattern.form_ = find_form(residual);
    pattern.placeholders_ = slots_;
  }
  return pattern;
}

Index SystemBuilder::add_equation(const Pattern& residual, std::span<const Index> variables) {
  slots_.clear();
  for (const Index placeholder : residual.placeholders_) slots_.push_back(variables[placeholder]);
  if (residual.form_ >= 0 && slots_are_distinct()) {
    system_.rows.push_back(add_instance(residual.form_, residual.expression_.constants()));
    return system_.equation_count++;
  }
  Expression bound;
  for (Node node : residual.expression_.nodes()) {
    if (node.op == Op::Variable) node.argument = variables[node.argument];
    bound.copy(node, residual.expression_);
  }
  return add_equation(bound);
}

void SystemBuilder::make_inequality(Index equation, double lower, double upper) {
  system_.inequalities.push_back({equation, lower, upper});
}

Index SystemBuilder::add_table(Table table) {
  if (const std::string fault = fault_of(table); !fault.empty()) throw InputError(fault);
  const size_t hash = quick_hash(std::as_bytes(std::span(table.values))) +
                      quick_hash(std::as_bytes(std::span(table.first_knots)));
  for (auto [entry, end] = tables_by_hash_.equal_range(hash); entry != end; ++entry) {
    if (tables_[entry->second] == table) return entry->second;
  }
  tables_.push_back(std::move(table));
  return tables_by_hash_.emplace(hash, Index(tables_.size()) - 1)->second;
}

Index SystemBuilder::define(const Expression& value) {
  return define_tail(needs_segments(value.nodes()) ? segmented(value) : segmented_ = value, 0, 1);
}

Index SystemBuilder::add_equation(const std::shared_ptr<Callback>& residual,
                                  std::span<const Index> variables,
                                  const std::vector<double>& constants) {
  slots_.assign(variables.begin(), variables.end());
  system_.rows.push_back(add_callback_row(residual, constants));
  return system_.equation_count++;
}

Index SystemBuilder::define(const std::shared_ptr<Callback>& row, std::span<const Index> variables,
                            const std::vector<double>& constants) {
  slots_ = {next_intermediate()};
  slots_.insert(slots_.end(), variables.begin(), variables.end());
  definitions_.push_back(add_callback_row(row, constants));
  return slots_.front();
}

void SystemBuilder::append(std::vector<SystemBuilder> sequels, int threads) {
  std::vector<Parts> parts(system_.forms.size());
  for (size_t f = 0; f < parts.size(); ++f) parts[f].instances = system_.forms[f].instance_count();
  for (SystemBuilder& sequel : sequels) take_rows(sequel, parts);
  parallel_for(3 * parts.size(), threads, [&](size_t k) {
    Form& form = system_.forms[k / 3];
    const std::vector<Form*>& own = parts[k / 3].forms;
    if (k % 3 == 0) join(form, own, &Form::constants);
    if (k % 3 == 1) join(form, own, &Form::variables);
    if (k % 3 == 2) join(form, own, &Form::rows);
  });
}

void SystemBuilder::take_rows(SystemBuilder& sequel, std::vector<Parts>& parts) {
  const Index first_intermediate = sequel.system_.variable_count;
  const Index shift = next_intermediate() - first_intermediate;
  std::vector<Row> firsts;  // By the sequel's form: where its instances go.
  for (Form& form : sequel.system_.forms) {
    const Index number = number_of_form(form.nodes, form.variable_slots, form.constant_slots);
    parts.resize(system_.forms.size());
    firsts.push_back({number, parts[number].instances});
    parts[number].instances += form.instance_count();
    parts[number].forms.push_back(&form);
    if (shift == 0) continue;
    for (Index& variable : form.variables) variable += variable >= first_intermediate ? shift : 0;
  }
  const auto moved = [&](Row row) {
    return Row{firsts[row.form].form, firsts[row.form].instance + row.instance};
  };
  std::ranges::transform(sequel.system_.rows, std::back_inserter(system_.rows), moved);
  std::ranges::transform(sequel.definitions_, std::back_inserter(definitions_), moved);
  for (const auto& [equation, lower, upper] : sequel.system_.inequalities)
    make_inequality(system_.equation_count + equation, lower, upper);
  system_.equation_count += sequel.system_.equation_count;
}

System SystemBuilder::finish(int threads) && {
  system_.rows.insert(system_.rows.end(), definitions_.begin(), definitions_.end());
  for (Index row = 0; row < system_.row_count(); ++row) {
    system_.forms[system_.rows[row].form].rows[system_.rows[row].instance] = row;
  }
  std::ranges::sort(system_.inequalities, {}, &Inequality::equation);
  // A pattern may have left a form without instances.
  std::erase_if(system_.forms, [](const Form& form) { return form.rows.empty(); });
  if (!tables_.empty()) system_.give_tables(std::make_shared<Tables>(std::move(tables_)));
  parallel_for(system_.forms.size(), threads, [&](size_t f) {
    if (!system_.forms[f].callback) {
      merge_constants(system_.forms[f]);
      fill_in_limits(system_.forms[f]);
    }
    for (const Index row : system_.forms[f].rows) system_.rows[row].form = static_cast<Index>(f);
  });
  return std::move(system_);
}

Index SystemBuilder::next_intermediate() const {
  return system_.variable_count + static_cast<Index>(definitions_.size());
}

Row SystemBuilder::add_callback_row(const std::shared_ptr<Callback>& callback,
                                    const std::vector<double>& constants) {
  const auto [entry, is_new] =
      forms_by_callback_.try_emplace(callback.get(), static_cast<Index>(system_.forms.size()));
  if (is_new) {
    system_.forms.push_back({.variable_slots = static_cast<Index>(slots_.size()),
                             .constant_slots = static_cast<Index>(constants.size()),
                             .callback = callback});
  }
  return add_instance(entry->second, constants);
}

Row SystemBuilder::add_row(const Expression& expression) {
  return add_instance(find_form(expression), expression.constants());
}

Row SystemBuilder::add_instance(Index form, const std::vector<double>& constants) {
  Form& table = system_.forms[form];
  table.variables.insert(table.variables.end(), slots_.begin(), slots_.end());
  table.constants.insert(table.constants.end(), constants.begin(), constants.end());
  table.rows.push_back(-1);  // Rows are numbered by finish().
  return {form, table.instance_count() - 1};
}

// Leaves the expression's variables in slots_.
Index SystemBuilder::find_form(const Expression& expression) {
  nodes_ = expression.nodes();
  slots_.clear();
  for (Node& node : nodes_) {
    if (node.op != Op::Variable) continue;
    if (size_t(node.argument) >= slot_of_.size()) slot_of_.resize(node.argument + 1, -1);
    Index& slot = slot_of_[node.argument];
    if (slot < 0) {
      slot = static_cast<Index>(slots_.size());
      slots_.push_back(node.argument);
    }
    node.argument = slot;
  }
  for (const Index variable : slots_) slot_of_[variable] = -1;
  return number_of_form(nodes_, static_cast<Index>(slots_.size()),
                        static_cast<Index>(expression.constants().size()));
}

Index SystemBuilder::number_of_form(const std::vector<Node>& nodes, Index variable_slots,
                                    Index constant_slots) {
  const size_t hash = hash_of(nodes);
  for (auto [entry, end] = forms_by_hash_.equal_range(hash); entry != end; ++entry) {
    if (system_.forms[entry->second].nodes == nodes) return entry->second;
  }
  const auto form = static_cast<Index>(system_.forms.size());
  system_.forms.push_back(
      {.nodes = nodes, .variable_slots = variable_slots, .constant_slots = constant_slots});
  forms_by_hash_.emplace(hash, form);
  return form;
}

// Defines an intermediate as the sum of the last operands, which begin at node `first`, and takes
// them out.
Index SystemBuilder::define_tail(Expression& expression, size_t first, Index operands) {
  const Index variable = next_intermediate();
  definition_.clear();
  definition_.variable(variable);
  definition_.take(expression, first);
  definition_.sum(operands);
  definition_.apply(Op::Sub);
  definitions_.push_back(add_row(definition_));
  return variable;
}

// Nodes are copied in runs, up to where the next cut is due.
Expression& SystemBuilder::segmented(const Expression& expression) {
  const std::span<const Node> nodes = expression.nodes();
  Expression& result = segmented_;
  result.clear();
  std::vector<size_t> starts;   // Where each finished operand begins in `result`.
  size_t copied = 0, size = 0;  // The size is what `result` has once it has caught up.
  for (size_t k = 0; k < nodes.size(); ++k) {
    const Index operands = nodes[k].operands();
    if (operands > segment_terms) {
      result.append(expression, std::exchange(copied, k + 1), k);
      segment_sum(result, starts, operands);
      size = result.nodes().size();
    } else {
      operands == 0 ? starts.push_back(size)
                    : void(starts.erase(starts.end() - operands + 1, starts.end()));
      ++size;
    }
    if (size - starts.back() <= segment_nodes) continue;
    result.append(expression, std::exchange(copied, k + 1), k + 1);
    result.variable(define_tail(result, starts.back(), 1));
    size = result.nodes().size();
  }
  result.append(expression, copied, nodes.size());
  return result;
}

// Replaces the last `terms` operands by their sum, as a tree of partial sums.
void SystemBuilder::segment_sum(Expression& expression, std::vector<size_t>& starts, Index terms) {
  while (terms > segment_terms) {
    std::vector<Index> partial_sums;
    while (terms > 0) {
      const Index count = (terms - 1) % segment_terms + 1;
      partial_sums.push_back(define_tail(expression, starts[starts.size() - count], count));
      starts.resize(starts.size() - count);
      terms -= count;
    }
    for (const Index partial_sum : partial_sums) {
      starts.push_back(expression.nodes().size());
      expression.variable(partial_sum);
    }
    terms = static_cast<Index>(partial_sums.size());
  }
  starts.resize(starts.size() - terms + 1);
  expression.sum(terms);
}

bool SystemBuilder::slots_are_distinct() {
  bool distinct = true;
  for (const Index variable : slots_) {
    distinct = distinct && slot_of_[variable] < 0;
    slot_of_[variable] = 0;
  }
  for (const Index variable : slots_) slot_of_[variable] = -1;
  return distinct;
}

}  // namespace qrcuda
