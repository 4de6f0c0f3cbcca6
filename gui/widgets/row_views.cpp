#include "gui/widgets/row_views.hpp"

#include <fmt/core.h>

#include <numeric>

#include "core/support/text.hpp"
#include "hosts/sweep/replacing.hpp"

namespace qrcuda::gui {

Gtk::Widget& side_by_side(ChartView& chart, Table& table) {
  auto& halves = *Gtk::make_managed<Gtk::Paned>();
  halves.set_start_child(chart);
  halves.set_end_child(table);
  halves.set_resize_end_child(false);
  halves.set_shrink_end_child(false);
  table.set_size_request(500);
  return halves;
}

void list_rows(Table& table, const sweep::Columns& columns, size_t count,
               const std::function<sweep::Row(size_t)>& row_of,
               const std::function<std::string(size_t)>& status_of) {
  constexpr size_t most_outputs = 12;
  const auto add = [&](const NamedValue& column, std::span<const double> sweep::Row::*part,
                       size_t k) {
    const std::string title = as_utf8(column.unit.label(column.name));
    table.add_text(title, std::max(80, 16 + 8 * int(title.size())), true,
                   [=, unit = column.unit](int row) {
                     const double value = (row_of(row).*part)[k];
                     return std::isnan(value) ? "" : fmt::format("{:.6g}", unit.from_si(value));
                   });
  };
  for (size_t k = 0; k < columns.inputs.size(); ++k) add(columns.inputs[k], &sweep::Row::inputs, k);
  for (size_t k = 0; k < std::min(columns.outputs.size(), most_outputs); ++k)
    add(columns.outputs[k], &sweep::Row::results, k);
  table.add_text("Status", 0, false, [status_of](int row) { return status_of(row); });
  std::vector<int> rows(count);
  std::iota(rows.begin(), rows.end(), 0);
  table.set_rows(rows);
}

void save_rows(Gtk::Widget& page, Document& document, const std::string& suggestion,
               const std::function<std::string()>& text) {
  choose_file(
      page, {"Save the rows", {".csv"}, document.file, suggestion},
      [&document, text](const std::filesystem::path& file) {
        document.request(
            Document::saving, [=, &document](Session&, const plugin::Controls&) -> Document::Reply {
              std::string said;
              sweep::write_results(file, text(), [&](const std::string& note) { said = note; });
              if (said.empty()) return {};
              return [said, &document] { document.said.emit(as_utf8(said), false); };
            });
      });
}

std::string units_of(const Document& document, const std::string& name) {
  const Index v = document.outline ? document.outline->find_variable(name) : -1;
  return v < 0 ? "" : document.snapshot->unit_of(v).text;
}

}  // namespace qrcuda::gui
