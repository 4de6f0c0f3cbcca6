#include "gui/pages/variable_editor.hpp"

#include "gui/widgets/links.hpp"
#include "hosts/session/profile.hpp"

namespace qrcuda::gui {

VariableEditor::VariableEditor(Document& document)
    : Gtk::Box(Gtk::Orientation::VERTICAL, 8),
      document_(document),
      entries_{ValueEntry(document, "Value"), ValueEntry(document, "Lower bound"),
               ValueEntry(document, "Upper bound")},
      sweep_(&make_button("sweep this", "Sweep…",
                          [this] { document_.sweep_variable.emit(variable_); })),
      profile_(&make_button("profile this", "Profile",
                            [this] { document_.profile_variable.emit(variable_); })) {
  std::vector<std::vector<Gtk::Widget*>> rows;
  for (int k = 0; k < 3; ++k) {
    entries_[k].set_hexpand();
    entries_[k].set_placeholder_text("none");
    rows.push_back({&make_word(entries_[k].get_name()), &entries_[k], &units_[k]});
  }
  fixed_.set_name("Fixed");
  fixed_.signal_toggled().connect([this] {
    if (!is_filling_)
      document_.set(variable_, Model::Field::Fixed, fixed_.get_active() ? "1" : "0");
  });
  watched_.set_name("watch");
  watched_.signal_toggled().connect([this] {
    if (!is_filling_)
      document_.watch({document_.outline->variable_name(variable_)}, watched_.get_active());
  });
  links_.set_spacing(0);
  for (Gtk::Widget* part : std::initializer_list<Gtk::Widget*>{
           &make_grid(rows), &make_row({&fixed_, &watched_, &spacer(), profile_, sweep_}),
           &make_label("In these equations", "heading"), &scrolled(links_)}) {
    form_.append(*part);
  }
  append(title_);
  append(hint_);
  append(form_);
  set_hexpand(false);
  set_size_request(380);
  document.opened.connect([this] { edit(-1); });
  document.changed.connect([this] { show_numbers(); });
  document.watched_changed.connect([this] { show_numbers(); });
  edit(-1);
}

void VariableEditor::edit(Index variable) {
  variable_ = variable;
  for (int k = 0; k < 3; ++k) {
    entries_[k].edit("", [=, this](const std::string& text) {
      if (variable >= 0) document_.set(variable, static_cast<Model::Field>(k), text);
    });
  }
  form_.set_visible(variable >= 0);
  title_.set_text(variable < 0 ? "No variable is selected"
                               : document_.outline->variable_name(variable));
  hint_.set_text(variable < 0 ? "Click on a value or a bound to change it."
                              : "Other units may follow a number, as in 80 degC.");
  clear(links_);
  if (variable >= 0)
    add_equation_links(links_, document_, document_.outline->equations_with(variable), 30);
  show_numbers();
}

void VariableEditor::describe(const Outline::Constant& constant) {
  title_.set_text(constant.name);
  hint_.set_text(document_.given_constants.contains(constant.name)
                     ? "You have given this constant its value, which overrules the file. Clear "
                       "the value to go back to the file's."
                     : "This is a constant, so the equations are built from it. Changing its value "
                       "reloads the model, and keeps the values that still fit.");
}

void VariableEditor::show_numbers() {
  if (variable_ < 0 || !document_.snapshot) return;
  const Snapshot& now = *document_.snapshot;
  const std::array numbers{now.state.value[variable_], now.state.lower[variable_],
                           now.state.upper[variable_]};
  for (int k = 0; k < 3; ++k) {
    entries_[k].show_value(now.number_text(variable_, numbers[k]));
    units_[k].set_text(now.unit_of(variable_).text);
  }
  is_filling_ = true;
  fixed_.set_active(now.state.fixed[variable_] != 0);
  const std::string& name = document_.outline->variable_name(variable_);
  watched_.set_active(std::ranges::count(document_.watched, name) > 0);
  is_filling_ = false;
  profile_->set_visible(!chart::profile_pattern(name).empty());
  sweep_->set_sensitive(fixed_.get_active());
}

}  // namespace qrcuda::gui
