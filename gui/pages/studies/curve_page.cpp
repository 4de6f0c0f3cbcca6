#include "gui/pages/studies/curve_page.hpp"

#include "hosts/session/summary.hpp"

namespace qrcuda::gui {

CurvePage::CurvePage(Document& document)
    : StudyPage(document, {"curve", "Follow", "Following",
                           "Name a fixed variable to vary, and the results to plot. The curve is "
                           "followed round its folds."}) {
  to_.set_margin_end(16);
  prepend(make_row({&make_word("Vary"), &input_, &make_word("from"), &from_, &make_word("to"), &to_,
                    &make_word("Plot"), &outputs_, &start_}));
}

StudyPage::Work CurvePage::work() {
  return [this, input = text_in(input_), range = text_in(from_) + ':' + text_in(to_),
          outputs = split_names(text_in(outputs_))](Session& session,
                                                    const plugin::Controls& controls) {
    if (input.empty()) throw InputError("Name the variable to vary.");
    auto curve = std::make_shared<const sweep::Curve>(session, controls, input, range, false,
                                                      sweep::ColumnChoice{outputs, false, true});
    if (curve->columns().outputs.empty()) throw InputError("Name the results to plot.");
    return [this, curve] { show_curve(curve); };
  };
}

void CurvePage::show_curve(const std::shared_ptr<const sweep::Curve>& curve) {
  if (!begin_showing()) return;
  if (curve->size() > 0) chart_.set_figure(curve->figure());
  std::vector<std::string> lines = curve->summary();
  if (curve->size() == 0)
    lines = {"There is no curve, as the start of the range is " + headline(curve->report())};
  for (std::string& line : lines) line += '.';
  std::ranges::move(messages(curve->report()), std::back_inserter(lines));
  show_outcome(lines);
  csv_ = [curve] { return curve->csv(); };
  list_rows(
      curve->columns(), curve->size(), [curve](size_t point) { return curve->row(point); },
      [curve](size_t point) {
        return std::string(curve->is_fold(point) ? "fold" : name_of(curve->row(point).status));
      });
}

}  // namespace qrcuda::gui
