#pragma once

#include "gui/widgets/chart_view.hpp"
#include "gui/widgets/table.hpp"
#include "hosts/sweep/results.hpp"

// What the pages for sweeps and for curves have in common.
namespace qrcuda::gui {

Gtk::Widget& side_by_side(ChartView& chart, Table& table);

// Gives a table a column for each input and for the first outputs, and then one for the status.
void list_rows(Table& table, const sweep::Columns& columns, size_t count,
               const std::function<sweep::Row(size_t)>& row_of,
               const std::function<std::string(size_t)>& status_of);

// Asks for a CSV file, and writes the text there.
void save_rows(Gtk::Widget& page, Document& document, const std::string& suggestion,
               const std::function<std::string()>& text);

// Those that a variable is shown in; none if there is no such variable.
std::string units_of(const Document& document, const std::string& name);

}  // namespace qrcuda::gui
