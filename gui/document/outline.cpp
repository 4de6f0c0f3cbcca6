#include "gui/document/outline.hpp"

#include <algorithm>
#include <cstring>
#include <numeric>
#include <unordered_map>

#include "core/support/text.hpp"
#include "core/system/structure/schedule.hpp"
#include "gui/widgets/formula.hpp"

namespace qrcuda::gui {
namespace {

// Where each part of a name ends: a.b[1.5].c has four.
std::vector<size_t> part_ends(std::string_view name) {
  std::vector<size_t> ends;
  int depth = 0;
  for (size_t k = 0; k < name.size(); ++k) {
    if (k > 0 && depth == 0 && (name[k] == '.' || name[k] == '[')) ends.push_back(k);
    depth += int(name[k] == '[') - int(name[k] == ']');
  }
  ends.push_back(name.size());
  return ends;
}

// The pieces between wildcards, in order.
bool has_pieces(const std::string& name, const std::vector<std::string>& pieces) {
  const char* rest = name.c_str();
  for (const std::string& piece : pieces) {
    rest = strcasestr(rest, piece.c_str());
    if (rest == nullptr) return false;
    rest += piece.size();
  }
  return true;
}

template <class Name>
std::vector<int> matching(const std::string& text, std::span<const int> items,
                          const Name& name_of) {
  const std::vector<std::string_view> views = split(trimmed(text), '*');
  const std::vector<std::string> pieces(views.begin(), views.end());
  std::vector<int> found;
  std::ranges::copy_if(items, std::back_inserter(found),
                       [&](int item) { return has_pieces(name_of(item), pieces); });
  // What was asked for exactly comes first.
  std::stable_partition(found.begin(), found.end(),
                        [&](int item) { return name_of(item) == text; });
  return found;
}

std::vector<Outline::Constant> constants_of(const Model& model) {
  std::vector<Outline::Constant> constants;
  for (const auto& [name, value] : model.structure()) {
    const auto [number, units] = Quantity(value);
    constants.push_back({as_utf8(name), as_utf8(number), as_utf8(units)});
  }
  return constants;
}

}  // namespace

Outline::Outline(const Model& model)
    : system(model.system()),
      name(model.name()),
      methods(model.methods()),
      models_in_file(model.models_in_file()),
      files(model.files()),
      constants(constants_of(model)),
      nodes_{{"", 0, -1}},
      node_of_(system.variable_count) {
  build_tree(model.names());
  for (Index e = 0; e < system.equation_count; ++e)
    equation_names_.push_back(as_utf8(model.names().equation(e)));
}

void Outline::build_tree(const Names& names) {
  std::vector<std::string> all(system.variable_count);
  for (Index v = 0; v < system.variable_count; ++v) all[v] = as_utf8(names.variable(v));
  for (const Constant& constant : constants) all.push_back(constant.name);
  std::vector<Index> order(all.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(
      order, [&](Index a, Index b) { return strverscmp(all[a].c_str(), all[b].c_str()) < 0; });
  std::unordered_map<std::string_view, int> parts;
  for (const Index v : order) {
    int parent = 0;
    size_t start = 0;
    for (const size_t end : part_ends(all[v])) {
      const bool is_leaf = end == all[v].size();
      const std::string_view prefix = std::string_view(all[v]).substr(0, end);
      const int number =
          is_leaf ? node_count() : parts.try_emplace(prefix, node_count()).first->second;
      if (number == node_count()) {
        nodes_[parent].children.push_back(number);
        nodes_.push_back({std::string(prefix), start, nodes_[parent].depth + 1});
      }
      parent = number;
      start = end + (all[v][end] == '.' ? 1 : 0);
    }
    in_order_.push_back(parent);
    if (v < system.variable_count) {
      nodes_[node_of_[v] = parent].variable = v;
    } else {
      nodes_[parent].constant = v - system.variable_count;
    }
  }
}

Index Outline::find_variable(const std::string& full_name) const {
  const auto found = std::ranges::partition_point(in_order_, [&](int number) {
    return strverscmp(nodes_[number].name.c_str(), full_name.c_str()) < 0;
  });
  return found != in_order_.end() && nodes_[*found].name == full_name ? nodes_[*found].variable
                                                                      : -1;
}

std::vector<int> Outline::search(const std::string& text) const {
  return matching(text, in_order_,
                  [&](int number) -> const std::string& { return nodes_[number].name; });
}

std::vector<int> Outline::search_equations(const std::string& text,
                                           std::span<const int> equations) const {
  return matching(text, equations, [&](int e) -> const std::string& { return equation_names_[e]; });
}

std::string Outline::equation_text(Index equation) const {
  // Its own part's name would only be in the way.
  const std::string& own = equation_names_[equation];
  const std::string part =
      own.substr(0, own.rfind('.', own.rfind('[') == own.npos ? own.npos : own.size()) + 1);
  return formula(system, equation, [&](Index v) {
    const std::string& full = variable_name(v);
    return full.substr(full.starts_with(part) ? part.size() : 0);
  });
}

std::vector<Index> Outline::variables_in(Index equation) const {
  return part_behind(system, {equation}).variables;
}

std::vector<Index> Outline::equations_with(Index variable) const {
  Flags uses(system.column_count(), 0);
  uses[variable] = 1;
  const auto has_it = [&](Index row) {
    return std::ranges::any_of(system.variables_of(row), [&](Index v) { return uses[v] != 0; });
  };
  for (Index row = system.equation_count; row < system.row_count(); ++row) {
    if (has_it(row)) uses[system.defined_by(row)] = 1;
  }
  std::vector<Index> equations;
  for (Index row = 0; row < system.equation_count; ++row) {
    if (has_it(row)) equations.push_back(row);
  }
  return equations;
}

}  // namespace qrcuda::gui
