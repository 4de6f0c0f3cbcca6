#pragma once

#include "gui/pages/variable_editor.hpp"
#include "gui/widgets/table.hpp"

namespace qrcuda::gui {

// The instance tree or, during a search, the variables and constants that match.
class VariablesPage : public Gtk::Box {
 public:
  explicit VariablesPage(Document& document);

 private:
  enum class Filter { All, Fixed, Candidates, Constants };

  Filter filter() const { return Filter(filter_.get_selected()); }
  void add_name_column();
  void add_number_column(const char* title, int width, Model::Field field);
  void edit_cell(Gtk::Widget& cell, Model::Field field);
  void activate(int node);
  void add_fixed_column();
  void list_rows();
  void add_visible(int node, std::vector<int>& rows) const;
  void toggle(int node);
  bool is_flat() const { return !search_.get_text().empty() || filter() != Filter::All; }
  Index variable_at(int node) const { return document_.outline->node(node).variable; }
  // Null if it is none.
  const Outline::Constant* constant_at(int node) const;
  bool is_part(int node) const { return !document_.outline->node(node).children.empty(); }
  bool is_expanded(int node) const {
    return expanded_.contains(document_.outline->node(node).name);
  }
  bool passes_filter(int node) const;
  std::string cell_text(int node, Model::Field field) const;
  void select(int node);

  Document& document_;
  std::set<std::string> expanded_;  // By name, so that they outlast a reload.
  Gtk::SearchEntry search_;
  Gtk::DropDown filter_;
  Gtk::Label count_;
  CellEditor cell_editor_{document_};
  int edited_node_ = -1;
  Table table_{"variables"};
  VariableEditor editor_;
};

}  // namespace qrcuda::gui
