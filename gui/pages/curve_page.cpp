#include "gui/pages/curve_page.hpp"

#include <fmt/format.h>

#include "core/support/text.hpp"
#include "gui/widgets/row_views.hpp"
#include "hosts/session/summary.hpp"

namespace qrcuda::gui {

CurvePage::CurvePage(Document& document)
    : Gtk::Box(Gtk::Orientation::VERTICAL, 6),
      document_(document),
      start_(make_button("follow curve", "Follow", [this] { start(); })),
      save_(make_button("save curve", "Save rows…", [this] {
        save_rows(*this, document_, "curve.csv", [curve = curve_] { return curve->csv(); });
      })) {
  for (const auto& [entry, name] : {std::pair{&input_, "curve input"},
                                    {&from_, "curve from"},
                                    {&to_, "curve to"},
                                    {&outputs_, "curve outputs"}}) {
    entry->set_name(name);
    entry->set_width_chars(entry == &input_ ? 16 : 8);
    entry->set_max_width_chars(entry->get_width_chars());
    entry->signal_activate().connect([this] { start(); });
  }
  input_.set_placeholder_text("a fixed variable");
  input_.signal_changed().connect([this] { show_units(); });
  units_.set_margin_end(16);
  outputs_.set_placeholder_text("results, separated by commas");
  outputs_.set_hexpand();
  result_.set_name("curve result");
  result_.set_hexpand();
  save_.set_valign(Gtk::Align::CENTER);
  Gtk::Button& save_plot = make_save_button(chart_, document, "curve.svg");
  save_plot.set_valign(Gtk::Align::CENTER);
  set_margin(8);
  append(make_row({&make_word("Vary"), &input_, &make_word("from"), &from_, &make_word("to"), &to_,
                   &units_, &make_word("Plot"), &outputs_, &start_}));
  append(side_by_side(chart_, table_));
  append(make_row({&result_, &save_plot, &save_}));
  document.busy_changed.connect([this] {
    start_.set_sensitive(document_.is_ready());
    save_.set_sensitive(document_.is_ready() && curve_);
  });
  document.opened.connect([this] { show_curve(nullptr); });
  document.changed.connect([this] { show_units(); });
}

void CurvePage::show_units() { units_.set_text(units_of(document_, input_.get_text())); }

void CurvePage::start() {
  if (!document_.is_ready()) return;
  document_.finish_edits.emit();
  document_.iterations.clear();
  document_.progressed.emit();
  const auto follow = [this, input = std::string(trimmed(input_.get_text().raw())),
                       range = from_.get_text().raw() + ':' + to_.get_text().raw(),
                       outputs = split_names(outputs_.get_text().raw())](
                          Session& session, const plugin::Controls& controls) {
    if (input.empty()) throw InputError("Name the variable to vary.");
    auto curve = std::make_shared<const sweep::Curve>(session, controls, input, range, false,
                                                      sweep::ColumnChoice{outputs, false, true});
    if (curve->columns().outputs.empty()) throw InputError("Name the results to plot.");
    return [this, curve] { show_curve(curve); };
  };
  document_.request("Following", follow);
}

void CurvePage::show_curve(std::shared_ptr<const sweep::Curve> curve) {
  constexpr size_t most_shown = 4;
  table_.remove_columns();
  curve_ = document_.outline ? std::move(curve) : nullptr;
  chart_.set_figure(curve_ && curve_->size() > 0 ? curve_->figure() : chart::Figure{});
  result_.set_text("");
  if (!curve_) return;
  std::vector<std::string> lines = curve_->summary();
  if (curve_->size() == 0)
    lines = {"There is no curve, as the start of the range is " + headline(curve_->report())};
  for (std::string& line : lines) line += '.';
  std::ranges::move(messages(curve_->report()), std::back_inserter(lines));
  for (size_t k = 0; k < lines.size(); ++k)
    document_.logged.emit((k == 0 ? "Curve: " : "    ") + lines[k]);
  if (lines.size() > most_shown) {
    lines.resize(most_shown);
    lines.back() = "The log has more.";
  }
  result_.set_text(as_utf8(fmt::to_string(fmt::join(lines, " "))));
  list_points();
}

void CurvePage::list_points() {
  list_rows(
      table_, curve_->columns(), curve_->size(),
      [this](size_t point) { return curve_->row(point); },
      [this](size_t point) {
        return std::string(curve_->is_fold(point) ? "fold" : name_of(curve_->row(point).status));
      });
}

}  // namespace qrcuda::gui
