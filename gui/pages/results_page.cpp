#include "gui/pages/results_page.hpp"

#include <fmt/core.h>

#include <clocale>

#include "core/support/text.hpp"
#include "hosts/session/export.hpp"

namespace qrcuda::gui {
namespace {

constexpr size_t most_solves = 30, most_names = 1000;

}  // namespace

ResultsPage::ResultsPage(Document& document)
    : Gtk::Box(Gtk::Orientation::VERTICAL, 8), document_(document) {
  entry_.set_name("result names");
  entry_.set_placeholder_text("names, separated by commas; * stands for any text");
  entry_.set_hexpand();
  entry_.signal_activate().connect([this] { add_names(); });
  set_margin(8);
  append(make_row({&entry_, &make_button("add results", "Add", [this] { add_names(); }),
                   &make_button("copy results", "Copy",
                                [this] { get_clipboard()->set_text(as_spreadsheet()); }),
                   &make_button("clear results", "Forget solves", [this] {
                     solves_.clear();
                     rebuild();
                   })}));
  append(table_);
  append(hint_);
  signal_map().connect([this] { rebuild(); });
  document.opened.connect([this] { renumber(); });
  document.solved.connect([this] { add_solve(); });
  document.watched_changed.connect([this] { rebuild(); });
  document.changed.connect([this] { table_.refresh(); });
}

void ResultsPage::add_names() {
  const std::vector<std::string> patterns = split_names(entry_.get_text().raw());
  document_.request(Document::reading, [=, this](Session& session, const plugin::Controls&) {
    std::vector<std::string> names;
    for (const std::string& pattern : patterns) {
      for (const NamedValue& value : session.model().values(pattern)) {
        if (value.variable >= 0)
          names.push_back(as_utf8(session.model().names().variable(value.variable)));
      }
    }
    if (names.size() > most_names)
      throw InputError(
          fmt::format("That names {} variables; add at most {}.", names.size(), most_names));
    return [=, this] {
      entry_.set_text("");
      document_.watch(names, true);
    };
  });
}

void ResultsPage::add_solve() {
  solves_.push_back({++solve_count_, document_.snapshot->state.value});
  if (solves_.size() > most_solves) solves_.pop_front();
  rebuild();
}

// The solves outlast a reload, in which the variables get other numbers.
void ResultsPage::renumber() {
  const std::shared_ptr<const Outline> before = std::exchange(numbering_, document_.outline);
  if (!before || !numbering_) {
    solves_.clear();
    solve_count_ = 0;
  }
  std::vector<Index> old(solves_.empty() ? 0 : numbering_->system.variable_count);
  for (Index v = 0; v < std::ssize(old); ++v)
    old[v] = before->find_variable(numbering_->variable_name(v));
  for (Solve& solve : solves_) {
    std::vector<double> values;
    for (const Index v : old) values.push_back(v < 0 ? not_a_number : solve.values[v]);
    solve.values = std::move(values);
  }
  rebuild();
}

void ResultsPage::rebuild() {
  table_.remove_columns();
  if (!get_mapped() || !numbering_) return;
  names_ = document_.watched;
  const auto make_remover = [this] {
    auto* button = Gtk::make_managed<Gtk::Button>("×");
    button->set_name("remove result");
    button->set_tooltip_text("Remove");
    button->set_has_frame(false);
    button->add_css_class("cell");
    button->signal_clicked().connect([this, button] {
      const int row = table_.row_of(*button);
      // Later, as that destroys the button.
      if (row >= 0)
        Glib::signal_idle().connect_once(
            [this, name = names_[row]] { document_.watch({name}, false); });
    });
    return button;
  };
  table_.add_column("", 40, make_remover, [](Gtk::Widget&, int) {});
  table_.add_text("Name", 260, false, [this](int row) { return names_[row]; });
  table_.add_text("Units", 100, false, [this](int row) { return units_of(row); });
  for (const Solve& solve : solves_) {
    table_.add_text(fmt::format("Solve {}", solve.number), 120, true,
                    [this, &solve](int row) { return number_of(row, solve, 7); });
  }
  table_.set_row_count(names_.size());
  table_.scroll_to_last_column();
  hint_.set_text(names_.empty()
                     ? "Name the variables to follow, or tick \"In the results\" beside one."
                 : solves_.empty() ? "Each solve that converges adds a column."
                                   : "Copy puts the table on the clipboard, for a spreadsheet.");
}

std::string ResultsPage::units_of(int row) const {
  const Index v = numbering_->find_variable(names_[row]);
  return v < 0 ? "not in the model" : document_.snapshot->unit_of(v).text;
}

std::string ResultsPage::number_of(int row, const Solve& solve, int digits) const {
  const Index v = numbering_->find_variable(names_[row]);
  if (v < 0 || std::isnan(solve.values[v])) return "";
  return fmt::format("{:.{}g}", document_.snapshot->unit_of(v).from_si(solve.values[v]), digits);
}

// Spreadsheets paste tab-separated text, and read its numbers by the user's locale.
std::string ResultsPage::as_spreadsheet() const {
  std::string text = "name\tunits";
  for (const Solve& solve : solves_) text += fmt::format("\tsolve {}", solve.number);
  for (int row = 0; row < std::ssize(names_); ++row) {
    text += fmt::format("\n{}\t{}", csv_text(names_[row]), csv_text(units_of(row)));
    for (const Solve& solve : solves_) {
      std::string number = number_of(row, solve, 12);
      std::ranges::replace(number, '.', *std::localeconv()->decimal_point);
      text += '\t' + number;
    }
  }
  return text + '\n';
}

}  // namespace qrcuda::gui
