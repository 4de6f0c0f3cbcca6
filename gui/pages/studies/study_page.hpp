#pragma once

#include "gui/widgets/chart_view.hpp"
#include "gui/widgets/study_form.hpp"
#include "gui/widgets/table.hpp"
#include "hosts/studies/tables.hpp"
#include "hosts/sweep/results.hpp"

namespace qrcuda::gui {

// What all studies have: a form above, a chart beside a table, and the outcome below.
class StudyPage : public Gtk::Box {
 protected:
  using Work = std::function<Document::Reply(Session&, const plugin::Controls&)>;
  struct Words {
    std::string study;     // "sweep", which names its widgets, its files and its key in a case.
    std::string button;    // "Sweep"
    std::string activity;  // "Sweeping"
    std::string hint;      // In place of the chart.
    bool changes_model = false;
  };

  StudyPage(Document& document, Words words);

  // What the form asks for, to be done on the worker.
  virtual Work work() = 0;

  // Clears what the last run showed. Returns false if the model has gone meanwhile.
  bool begin_showing();
  // The first few are shown, and all are logged.
  void show_outcome(std::vector<std::string> lines);
  void show_outcome(const std::string& headline, const Report& report);
  void list_cells(const studies::Table& cells);
  // Gives the table a column for each input and for the first outputs, and one for the status.
  void list_rows(const sweep::Columns& columns, size_t count,
                 const std::function<sweep::Row(size_t)>& row_of,
                 const std::function<std::string(size_t)>& status_of);

  Document& document_;
  const Words words_;
  StudyForm form_;
  Gtk::Button& start_;                // For the page to place in its form.
  std::function<std::string()> csv_;  // Of the last run. It is called on the worker.
  ChartView chart_;
  Table table_;

 private:
  void start();
  void change_model();
  void save_rows();

  Gtk::Label& result_ = make_paragraph();
  Gtk::Button& save_;
};

}  // namespace qrcuda::gui
