#include "gui/sweep_page.hpp"

#include <fmt/core.h>

#include "support/file.hpp"
#include "support/stopwatch.hpp"
#include "support/text.hpp"
#include "sweep/plot.hpp"
#include "sweep/rounds.hpp"
#include "sweep/setup.hpp"

namespace qrcuda::gui {
namespace {

struct Wish {
  std::string input, from, to, outputs;
  int count;
};

using ShowChart = std::function<void(const chart::Chart&)>;

struct Collector : sweep::Sink {
  Collector(const sweep::Cases& cases, const sweep::Columns& columns, ShowChart show_chart)
      : plot(cases, columns), csv(sweep::csv_header(columns)), show(std::move(show_chart)) {}

  void add(const sweep::Row& row) override {
    plot.add(row);
    csv += sweep::csv_row(row);
  }
  void flush() override {
    if (since_shown.seconds() < 0.1) return;
    since_shown = {};
    show(plot.chart());
  }

  sweep::Plot plot;
  std::string csv;
  ShowChart show;
  Stopwatch since_shown;
};

// Names may have commas and spaces within their brackets.
std::vector<std::string> split_names(std::string_view text) {
  std::vector<std::string> names(1);
  int depth = 0;
  for (const char letter : text) {
    depth += int(letter == '[') - int(letter == ']');
    depth == 0 && (letter == ',' || letter == ' ') ? void(names.emplace_back())
                                                   : names.back().push_back(letter);
  }
  std::erase(names, "");
  return names;
}

// Returns the results as CSV.
std::string run_wish(const Wish& wish, Session& session, const plugin::Orders& orders,
                     const ShowChart& show, sweep::Summary& summary) {
  Model& model = session.model();
  if (trimmed(wish.input).empty()) throw InputError("Name the variable to vary.");
  sweep::Cases cases;
  cases.add_range(model, trimmed(wish.input), wish.from, wish.to, wish.count);
  const sweep::Columns columns{cases.inputs(),
                               sweep::find_outputs(model, split_names(wish.outputs))};
  if (columns.outputs.empty()) throw InputError("Name the results to plot.");
  const plugin::SweepOrders own = sweep::make_orders(session.completed(orders), cases, columns);
  Collector collector(cases, columns, show);
  sweep::run_rounds({cases, own.result_count(), 0, orders.monitor.should_stop},
                    *session.begin_sweep(own, false), *sweep::make_single_process(), collector,
                    summary);
  show(collector.plot.chart());
  return std::move(collector.csv);
}

}  // namespace

SweepPage::SweepPage(Document& document)
    : Gtk::Box(Gtk::Orientation::VERTICAL, 8),
      document_(document),
      count_(Gtk::Adjustment::create(101, 2, 100'000)),
      run_(&make_button("run sweep", "Sweep", [this] { start(); })),
      save_(&make_button("save sweep", "Save CSV…", [this] {
        choose_file(*this, "sweep.csv", [this](const std::filesystem::path& file) {
          document_.request("Saving", [file, text = csv_](Session&, const plugin::Orders&) {
            write_file(file, text);
            return Document::Reply{};
          });
        });
      })) {
  for (const auto& [entry, name] : {std::pair{&input_, "sweep input"},
                                    {&from_, "sweep from"},
                                    {&to_, "sweep to"},
                                    {&outputs_, "sweep outputs"}}) {
    entry->set_name(name);
    entry->set_hexpand(entry == &input_ || entry == &outputs_);
    entry->set_max_width_chars(10);
    entry->signal_activate().connect([this] { run_->activate(); });
  }
  input_.set_placeholder_text("a fixed variable");
  outputs_.set_placeholder_text("names, separated by commas");
  result_.set_name("sweep result");
  result_.set_hexpand();
  result_.set_valign(Gtk::Align::CENTER);
  const auto word = [](const char* text) { return Gtk::make_managed<Gtk::Label>(text); };
  set_margin(8);
  append(make_row({word("Vary"), &input_, word("from"), &from_, word("to"), &to_, &units_,
                   word("in"), &count_, word("points, and plot"), &outputs_, run_}));
  append(chart_);
  append(make_row({&result_, save_}));
  document.sweep_variable.connect([this](Index variable) { suggest(variable); });
  document.busy_changed.connect([this] {
    run_->set_sensitive(!document_.is_busy() && document_.outline);
    save_->set_sensitive(!document_.is_busy() && !csv_.empty());
  });
  document.opened.connect([this] {
    csv_.clear();
    chart_.set_chart({});
    result_.set_text("");
  });
  input_.signal_changed().connect([this] { units_.set_text(""); });
}

void SweepPage::suggest(Index variable) {
  const Snapshot& now = *document_.snapshot;
  const double value = now.state.value[variable];
  input_.set_text(document_.outline->variable_name(variable));
  from_.set_text(now.number_text(variable, 0.9 * value));
  to_.set_text(now.number_text(variable, value == 0 ? 1 : 1.1 * value));
  units_.set_text(now.unit_of(variable).text);
}

void SweepPage::start() {
  const Wish wish{input_.get_text(), from_.get_text(), to_.get_text(), outputs_.get_text(),
                  count_.get_value_as_int()};
  document_.request("Sweeping", [this, wish](Session& session, const plugin::Orders& orders) {
    sweep::Summary summary;
    const auto show = [&](const chart::Chart& chart) {
      document_.post([this, chart] { chart_.set_chart(chart); });
    };
    std::string csv = run_wish(wish, session, orders, show, summary);
    return [this, summary, csv = std::move(csv)] {
      csv_ = csv;
      result_.set_text(as_utf8(
          fmt::format("{} of {} converged in {}{}.{}", summary.converged,
                      counted(summary.scenarios, "scenario"), duration(summary.sweep_seconds),
                      summary.finished < summary.scenarios ? ", before the stop" : "",
                      summary.notes.empty() ? "" : ' ' + summary.notes.front())));
    };
  });
}

}  // namespace qrcuda::gui
