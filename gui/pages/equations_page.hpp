#pragma once

#include "gui/widgets/linked_text.hpp"
#include "gui/widgets/table.hpp"

namespace qrcuda::gui {

// The equations with their residuals, worst first.
class EquationsPage : public Gtk::Box {
 public:
  explicit EquationsPage(Document& document);

 private:
  void list_rows();
  void describe(Index equation);

  Document& document_;
  Index equation_ = -1;
  Gtk::SearchEntry search_;
  Table table_{"equations"};
  Gtk::Label& title_ = make_paragraph("", "heading");
  LinkedText place_{document_};
  Gtk::Label& formula_ = make_paragraph("", "monospace");
  Gtk::Box& links_ = make_column({});
};

}  // namespace qrcuda::gui
