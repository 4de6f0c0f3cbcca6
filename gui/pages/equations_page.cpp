#include "gui/pages/equations_page.hpp"

#include <fmt/core.h>

#include "core/support/text.hpp"
#include "gui/widgets/links.hpp"

namespace qrcuda::gui {

EquationsPage::EquationsPage(Document& document) : document_(document) {
  table_.add_text("Equation", 0, false,
                  [this](int e) { return document_.outline->equation_name(e); });
  table_.add_text("Residual (SI)", 150, true, [this](int e) {
    const double residual = document_.snapshot->residuals[e].value;
    return std::isnan(residual) ? "undefined" : fmt::format("{:.4g}", residual);
  });
  table_.add_text("Relative to its terms", 170, true, [this](int e) {
    const Snapshot& now = *document_.snapshot;
    if (now.state.included[e] == 0) return std::string("not included");
    return std::isinf(now.residuals[e].error) ? "undefined"
                                              : fmt::format("{:.1e}", now.residuals[e].error);
  });
  table_.selected.connect([this](int e) { describe(e); });
  search_.set_name("equation search");
  search_.property_placeholder_text() = "Search names; the worst residuals come first";
  search_.signal_search_changed().connect([this] { list_rows(); });
  place_.set_name("equation place");
  formula_.set_name("formula");
  formula_.set_selectable();
  links_.set_spacing(0);
  Gtk::Widget& details = scrolled(make_column({&title_, &place_, &formula_, &links_}));
  details.set_hexpand(false);
  details.set_size_request(460);
  set_spacing(12);
  set_margin(8);
  append(make_column({&search_, &table_}));
  append(details);

  document.opened.connect([this] {
    table_.set_rows({});
    describe(-1);
  });
  // Filling a table costs time, so one that is out of sight waits.
  signal_map().connect([this] { list_rows(); });
  document.changed.connect([this] {
    get_mapped() ? list_rows() : table_.set_rows({});
    describe(equation_);
  });
  document.show_equation.connect([this](Index equation) {
    search_.set_text(document_.outline->equation_name(equation));
    list_rows();
    describe(equation);
  });
}

void EquationsPage::list_rows() {
  if (!document_.outline) return;
  const Outline& outline = *document_.outline;
  table_.set_rows(outline.search_equations(search_.get_text(), document_.snapshot->worst_first));
  if (!table_.rows().empty() && outline.equation_name(table_.rows()[0]) == search_.get_text().raw())
    table_.select(0);
}

void EquationsPage::describe(Index equation) {
  const bool is_new = std::exchange(equation_, equation) != equation;
  clear(links_);
  title_.set_text(equation < 0 ? "No equation is selected"
                               : document_.outline->equation_name(equation));
  formula_.set_text(equation < 0 ? "" : document_.outline->equation_text(equation));
  if (is_new) place_.set_message("");
  if (equation < 0) return;
  add_variable_links(links_, document_, document_.outline->variables_in(equation), 30);
  if (!is_new) return;
  document_.request(Document::reading, [this, equation](Session& session, const plugin::Controls&) {
    const std::optional<SourcePosition> position = session.model().names().position(equation);
    return [this, equation, text = position ? as_utf8(to_string(*position)) : ""] {
      if (equation == equation_) place_.set_message(text);
    };
  });
}

}  // namespace qrcuda::gui
