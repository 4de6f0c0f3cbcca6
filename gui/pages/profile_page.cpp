#include "gui/pages/profile_page.hpp"

#include "core/support/text.hpp"
#include "hosts/session/profile.hpp"

namespace qrcuda::gui {

ProfilePage::ProfilePage(Document& document)
    : Gtk::Box(Gtk::Orientation::VERTICAL, 8), document_(document) {
  remark_.set_name("profile remark");
  set_margin(8);
  append(make_row({&make_word("Plot"), &names_,
                   &make_button("plot profile", "Plot", [this] { update(); }),
                   &make_save_button(chart_, document, "profile.svg")}));
  append(chart_);
  append(remark_);
  signal_map().connect([this] { update(); });
  document.changed.connect([this] { update(); });
  document.opened.connect([this] { chart_.set_figure({}); });
  document.profile_variable.connect([this](Index variable) {
    names_.set_text(chart::profile_pattern(document_.outline->variable_name(variable)));
    update();
  });
}

void ProfilePage::update() {
  const std::vector<std::string> patterns = split_names(names_.get_text().raw());
  if (!get_mapped() || patterns.empty()) return;
  document_.request(Document::reading, [=, this](Session& session, const plugin::Controls&) {
    chart::Figure figure;
    std::string fault;
    try {
      std::vector<NamedValue> values;
      for (const std::string& pattern : patterns)
        std::ranges::move(session.model().values(pattern), std::back_inserter(values));
      figure = chart::profile_of(values);
    } catch (const InputError& error) {
      fault = as_utf8(error.what());
    }
    return [=, this] {
      chart_.set_figure(figure);
      remark_.set_text(
          !fault.empty() || document_.is_solved() ? fault : "These values are not a solution.");
      set_style(remark_, "error", !fault.empty());
    };
  });
}

}  // namespace qrcuda::gui
