#include "gui/pages/studies/design_page.hpp"

namespace qrcuda::gui {
namespace {

studies::Table table_of(const studies::BestDesign& design) {
  studies::Table table{
      {"", design.is_optimal() ? "optimum" : "last design, not an optimum", "price"}};
  for (const NamedValue& value : design.values())
    table.push_back({value.name, value.unit.spell(value.value, 7)});
  const studies::Table bindings = design.bindings();
  for (size_t k = 1; k < bindings.size(); ++k)
    table.push_back({bindings[k][0], "binds", bindings[k][1]});
  return table;
}

}  // namespace

DesignPage::DesignPage(Document& document)
    : StudyPage(document, {"design", "Optimise", "Optimising",
                           "Name what is to be least or greatest, and the decisions with their "
                           "ranges. The model's own bounds and inequalities hold too.",
                           true}) {
  prepend(make_grid(
      {{&sense_, &objective_, &make_word("by varying"), &decisions_},
       {&make_word("Subject to"), &limits_, &make_word(), &make_row({&spacer(), &start_})}}));
  document.opened.connect([this] { chart_.show(); });
}

StudyPage::Work DesignPage::work() {
  return [this, objective = text_in(objective_), is_maximized = sense_.get_selected() == 1,
          decisions = split_phrases(text_in(decisions_)), limits = split_phrases(text_in(limits_))](
             Session& session, const plugin::Controls& controls) {
    Model& model = session.model();
    studies::Goal goal = studies::goal_of(model, objective, is_maximized);
    goal.decisions = studies::read_ranges(model, decisions, false);
    goal.limits = studies::read_limits(model, limits, false);
    auto design = std::make_shared<const studies::BestDesign>(session, controls, std::move(goal));
    return [this, design] { show_design(design); };
  };
}

void DesignPage::show_design(const std::shared_ptr<const studies::BestDesign>& design) {
  if (!begin_showing()) return;
  chart_.hide();
  show_outcome(design->headline(), design->report());
  list_cells(table_of(*design));
  if (design->is_optimal()) csv_ = [design] { return to_csv(design->values()); };
}

}  // namespace qrcuda::gui
