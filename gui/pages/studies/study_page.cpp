#include "gui/pages/studies/study_page.hpp"

#include <fmt/format.h>

#include "core/support/text.hpp"
#include "hosts/session/summary.hpp"
#include "hosts/sweep/replacing.hpp"

namespace qrcuda::gui {

StudyPage::StudyPage(Document& document, Words words)
    : Gtk::Box(Gtk::Orientation::VERTICAL, 6),
      document_(document),
      words_(std::move(words)),
      form_(document, words_.study, [this] { start(); }),
      start_(make_button("run " + words_.study, words_.button, [this] { start(); })),
      chart_(words_.study + " chart", words_.hint),
      table_(words_.study + " rows"),
      save_(make_button("save " + words_.study, "Save rows…", [this] { save_rows(); })) {
  auto& halves = *Gtk::make_managed<Gtk::Paned>();
  halves.set_start_child(chart_);
  halves.set_end_child(table_);
  halves.set_resize_end_child(false);
  halves.set_shrink_end_child(false);
  table_.set_size_request(540);
  result_.set_name(words_.study + " result");
  table_.hide();
  set_margin(8);
  append(halves);
  Gtk::Button& save_plot = make_save_button(chart_, document, words_.study + ".svg");
  chart_.signal_show().connect(sigc::mem_fun(save_plot, &Gtk::Widget::show));
  chart_.signal_hide().connect(sigc::mem_fun(save_plot, &Gtk::Widget::hide));
  append(make_row({&centred(result_), &save_plot, &save_}));
  document.busy_changed.connect([this] {
    start_.set_sensitive(document_.is_ready());
    save_.set_sensitive(document_.is_ready() && csv_);
  });
  document.opened.connect([this] { begin_showing(); });
}

void StudyPage::start() {
  if (!document_.is_ready()) return;
  document_.after_edits([this] {
    document_.forget_iterations();
    words_.changes_model ? change_model() : document_.request(words_.activity, work());
  });
}

// As one step to undo. The solve gives the new values their verdict, if the model is square.
void StudyPage::change_model() {
  const auto change = [this, study = work()](Session& session, const plugin::Controls& controls) {
    const std::vector<double> before = session.model().state().value;
    document_.post(study(session, controls));
    Document::SharedReport verdict;
    if (session.model().state().value == before) return verdict;
    verdict = std::make_shared<const Report>(session.run({.steps = "SOLVE", .controls = controls}));
    return verdict->status == Status::Converged ? verdict : nullptr;
  };
  document_.change(words_.activity, words_.button, change);
}

bool StudyPage::begin_showing() {
  table_.remove_columns();
  table_.hide();
  chart_.set_figure({});
  result_.set_text("");
  csv_ = nullptr;
  return document_.outline != nullptr;
}

void StudyPage::show_outcome(std::vector<std::string> lines) {
  constexpr size_t most_shown = 4;
  document_.logged.emit(fmt::format("{}: {}", words_.button, fmt::join(lines, "\n    ")));
  if (lines.size() > most_shown) {
    lines.resize(most_shown);
    lines.back() = "The log has more.";
  }
  result_.set_text(as_utf8(fmt::to_string(fmt::join(lines, " "))));
}

void StudyPage::show_outcome(const std::string& headline, const Report& report) {
  std::vector<std::string> lines = messages(report);
  lines.insert(lines.begin(), headline + '.');
  show_outcome(std::move(lines));
}

void StudyPage::list_cells(const studies::Table& cells) {
  const auto kept = std::make_shared<const studies::Table>(cells);
  for (size_t k = 0; k < cells[0].size(); ++k) {
    size_t longest = 0;
    for (const auto& row : cells) longest = std::max(longest, k < row.size() ? row[k].size() : 0);
    table_.add_text(as_utf8(cells[0][k]), 24 + 8 * int(longest), k > 0, [kept, k](int row) {
      const std::vector<std::string>& own = (*kept)[row + 1];
      return k < own.size() ? as_utf8(own[k]) : "";
    });
  }
  table_.set_row_count(cells.size() - 1);
  table_.show();
}

void StudyPage::list_rows(const sweep::Columns& columns, size_t count,
                          const std::function<sweep::Row(size_t)>& row_of,
                          const std::function<std::string(size_t)>& status_of) {
  constexpr size_t most_outputs = 12;
  const auto add = [&](const NamedValue& column, std::span<const double> sweep::Row::*part,
                       size_t k) {
    const std::string title = as_utf8(column.unit.label(column.name));
    table_.add_text(title, std::max(80, 16 + 8 * int(title.size())), true,
                    [=, unit = column.unit](int row) {
                      const double value = (row_of(row).*part)[k];
                      return std::isnan(value) ? "" : fmt::format("{:.6g}", unit.from_si(value));
                    });
  };
  for (size_t k = 0; k < columns.inputs.size(); ++k) add(columns.inputs[k], &sweep::Row::inputs, k);
  for (size_t k = 0; k < std::min(columns.outputs.size(), most_outputs); ++k)
    add(columns.outputs[k], &sweep::Row::results, k);
  table_.add_text("Status", 0, false, [status_of](int row) { return status_of(row); });
  table_.set_row_count(count);
  table_.show();
}

void StudyPage::save_rows() {
  const auto write = [&document = document_, text = csv_](const std::filesystem::path& file) {
    document.submit(Document::saving, [=, &document]() -> Document::Reply {
      std::string said;
      sweep::write_results(file, text(), [&](const std::string& note) { said = note; });
      if (said.empty()) return {};
      return [said, &document] { document.said.emit(as_utf8(said), false); };
    });
  };
  choose_file(*this, {"Save the rows", {".csv"}, document_.file, words_.study + ".csv"}, write);
}

}  // namespace qrcuda::gui
