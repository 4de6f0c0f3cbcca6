#pragma once

#include <string>
#include <vector>

#include "core/system/structure/buckets.hpp"
#include "hosts/session/model.hpp"

namespace qrcuda::gui {

// What the window knows of a model and that never changes: its names, as a tree, and its equations.
class Outline {
 public:
  struct Node {
    std::string name;  // In full.
    size_t own_start;  // Where its own part of the name begins.
    int depth;
    Index variable = -1;
    int constant = -1;
    std::vector<int> children;
  };
  // Or a parameter. Its value need not be a number.
  struct Constant {
    std::string name, value, units;
  };

  explicit Outline(const Model& model);

  // Node 0 is the root.
  const Node& node(int number) const { return nodes_[number]; }
  int node_count() const { return static_cast<int>(nodes_.size()); }
  const std::string& variable_name(Index variable) const { return nodes_[node_of_[variable]].name; }
  const std::string& equation_name(Index equation) const { return equation_names_[equation]; }

  int depth_of(Index variable) const { return nodes_[node_of_[variable]].depth; }
  // By the name that the tree shows; -1 if there is none.
  Index find_variable(const std::string& full_name) const;

  // The nodes of the variables and constants whose names have `text` in them, in any case; `*` is a
  // wildcard.
  std::vector<int> search(const std::string& text) const;
  // The same, among `equations`.
  std::vector<int> search_equations(const std::string& text, std::span<const int> equations) const;

  // With the variables' names, cut short if it is very long.
  std::string equation_text(Index equation) const;
  std::vector<Index> variables_in(Index equation) const;
  std::vector<Index> equations_with(Index variable) const;

  const System system;
  const std::string name;
  const std::vector<std::string> methods, models_in_file;
  const std::vector<std::filesystem::path> files;
  const std::vector<Constant> constants;

 private:
  void build_tree(const Names& names);

  std::vector<Node> nodes_;
  std::vector<int> node_of_, in_order_;
  std::vector<std::string> equation_names_;
};

}  // namespace qrcuda::gui
