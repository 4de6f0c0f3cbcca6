#pragma once

#include "gui/document/document.hpp"
#include "gui/widgets/table.hpp"

namespace qrcuda::gui {

// The variables that the user has chosen, with a column for each solve.
class ResultsPage : public Gtk::Box {
 public:
  explicit ResultsPage(Document& document);

 private:
  // All values are kept, so that a variable that is chosen later has its past too.
  struct Solve {
    int number;
    std::vector<double> values;
  };

  void add_names();
  void add_solve();
  void renumber();
  void rebuild();
  std::string units_of(int row) const;
  std::string number_of(int row, const Solve& solve, int digits) const;
  std::string as_spreadsheet() const;

  Document& document_;
  std::shared_ptr<const Outline> numbering_;
  std::deque<Solve> solves_;
  int solve_count_ = 0;
  std::vector<std::string> names_;  // By row.
  Gtk::Entry entry_;
  Gtk::Label& hint_ = make_paragraph("", "dim-label");
  Table table_{"results"};
};

}  // namespace qrcuda::gui
