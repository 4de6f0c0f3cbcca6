#pragma once

#include "gui/table.hpp"
#include "gui/variable_editor.hpp"

namespace qrcuda::gui {

// The instance tree or, during a search, the variables that match.
class VariablesPage : public Gtk::Box {
 public:
  explicit VariablesPage(Document& document);

 private:
  void add_name_column();
  void add_number_columns();
  void add_fixed_column();
  void list_rows();
  void add_visible(int node, std::vector<int>& rows) const;
  void toggle(int node);
  bool is_flat() const { return !search_.get_text().empty() || only_fixed_.get_active(); }
  Index variable_at(int node) const { return document_.outline->node(node).variable; }

  Document& document_;
  Flags is_expanded_;  // By node.
  Gtk::SearchEntry search_;
  Gtk::CheckButton only_fixed_{"Only fixed"};
  Gtk::Label count_;
  Table table_{"variables"};
  VariableEditor editor_;
};

}  // namespace qrcuda::gui
