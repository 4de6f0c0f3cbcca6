#pragma once

#include "gui/widgets/value_entry.hpp"

namespace qrcuda::gui {

// One variable's value, bounds and equations.
class VariableEditor : public Gtk::Box {
 public:
  explicit VariableEditor(Document& document);

  // -1 for none.
  void edit(Index variable);
  // In place of a variable.
  void describe(const Outline::Constant& constant);

 private:
  void show_numbers();

  Document& document_;
  Index variable_ = -1;
  bool is_filling_ = false;
  Gtk::Label& title_ = make_paragraph("", "heading");
  Gtk::Label& hint_ = make_paragraph("", "dim-label");
  Gtk::Box& form_ = make_column({});
  Gtk::Box& links_ = make_column({});
  std::array<ValueEntry, 3> entries_;  // By Model::Field.
  std::array<Gtk::Label, 3> units_;
  Gtk::CheckButton fixed_{"Fixed"}, watched_{"In the results"};
  Gtk::Button *sweep_, *profile_;
};

}  // namespace qrcuda::gui
