#include "gui/dialogs/units_dialog.hpp"

#include "core/support/text.hpp"
#include "hosts/session/stored/preferred_units.hpp"

namespace qrcuda::gui {

UnitsDialog::UnitsDialog(Document& document, Gtk::Window& parent) : document_(document) {
  set_title("Units");
  set_transient_for(parent);
  set_modal();
  set_hide_on_close();
  set_default_size(460, 440);
  fault_.set_name("units fault");
  fault_.set_hexpand();
  Gtk::Box& content = make_column(
      {&make_paragraph("These hold for every model, in the window and in the terminal. Where you "
                       "choose none, each variable keeps the units that its model gives it."),
       &scrolled(list_), &make_row({&fault_, &make_button("close", "Close", [this] { hide(); })})});
  content.set_margin(12);
  set_child(content);
  signal_show().connect([this] { fill(); });
}

void UnitsDialog::fill() {
  clear(list_);
  fault_.set_text("");
  std::map<std::string, std::string> chosen;
  try {
    for (const std::string& units : read_preferred_units())
      chosen[dimension_of_units(units)] = units;
  } catch (const InputError& error) {
    fault_.set_text(as_utf8(error.what()));
  }
  std::set<std::string> seen{""};
  for (const Unit& unit : document_.snapshot->units) {
    if (seen.insert(unit.dimension).second) add_row(unit.dimension, chosen[unit.dimension]);
  }
  if (seen.size() == 1) list_.append(make_label("This model has no units.", "dim-label"));
}

void UnitsDialog::add_row(const std::string& dimension, const std::string& chosen) {
  const std::string name = name_of_dimension(dimension);
  auto& entry = *Gtk::make_managed<ValueEntry>(document_, name);
  entry.set_placeholder_text("as in the model");
  entry.edit(chosen, [=, this](const std::string& text) {
    const std::string units(trimmed(text));
    try {
      std::vector<std::string> trial;
      choose_units(trial, dimension, units);
    } catch (const InputError& error) {
      // A message that stays, as the dialog may be closing.
      fault_.set_text(as_utf8(error.what()));
      return document_.said.emit(fault_.get_text(), true);
    }
    fault_.set_text("");
    document_.prefer_units(dimension, units);
  });
  list_.append(make_row({&make_label(name), &spacer(), &entry}));
}

}  // namespace qrcuda::gui
