#pragma once

#include <map>

#include "gui/widgets/widgets.hpp"

namespace qrcuda::gui {

// A table of any length. Its rows are numbers, and only the cells in sight exist.
class Table : public Gtk::ScrolledWindow {
 public:
  using Fill = std::function<void(Gtk::Widget& cell, int row)>;

  explicit Table(const std::string& name);
  ~Table() override;

  // A width of 0 takes what is left.
  void add_column(const std::string& title, int width, std::function<Gtk::Widget*()> make,
                  const Fill& fill);
  void add_text(const std::string& title, int width, bool is_number,
                std::function<std::string(int row)> text);

  void remove_columns();

  const std::vector<int>& rows() const;
  void set_rows(const std::vector<int>& rows);
  // They are numbered from 0.
  void set_row_count(size_t count);
  void replace(size_t position, size_t removed, const std::vector<int>& added);
  // Fills the cells again.
  void refresh();
  void select(size_t position);
  // That with this name in the row, if it is in sight.
  Gtk::Widget* cell_of(int row, const std::string& name) const;
  void scroll_to_last_column();
  // The row that a cell shows, or -1.
  int row_of(const Gtk::Widget& cell) const;

  sigc::signal<void(int row)> selected, activated;

 private:
  class Rows;
  struct Bound {
    int row;
    Fill fill;
  };

  std::map<const Gtk::Widget*, Bound> cells_;
  bool are_rows_stale_ = false;  // What they stood for may be gone.
  Glib::RefPtr<Rows> rows_;
  sigc::connection showing_;
  Glib::RefPtr<Gtk::SingleSelection> selection_;
  Gtk::ColumnView view_;
};

}  // namespace qrcuda::gui
