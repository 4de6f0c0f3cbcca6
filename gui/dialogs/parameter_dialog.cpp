#include "gui/dialogs/parameter_dialog.hpp"

#include "core/support/text.hpp"

namespace qrcuda::gui {

ParameterDialog::ParameterDialog(Document& document, Gtk::Window& parent) : document_(document) {
  set_transient_for(parent);
  set_hide_on_close();
  set_default_size(820, 640);
  list_.set_margin_end(16);
  list_.set_spacing(12);
  fault_.set_hexpand();
  fault_.set_name("parameter fault");
  Gtk::Button& reset = make_button("reset parameters", "Defaults", [this] {
    document_.settings.clear();
    update();
  });
  Gtk::Box& content = make_column(
      {&scrolled(list_),
       &make_row({&fault_, &reset, &make_button("close", "Close", [this] { hide(); })})});
  content.set_margin(12);
  set_child(content);
  document.solver_changed.connect([this] { update(); });
}

void ParameterDialog::update() {
  clear(list_);
  fault_.set_text("");
  set_title(as_utf8("Parameters of " + document_.solver()->name()));
  const bool has_gpu = document_.hardware && document_.hardware->no_gpu_reason.empty();
  for (const plugin::Parameter& parameter : document_.solver()->parameters()) {
    const auto changed = document_.settings.find(parameter.key);
    const std::string value =
        changed == document_.settings.end() ? parameter.default_value : changed->second;
    Gtk::Box& words = make_column(
        {&make_label(parameter.key, "heading"), &make_paragraph(parameter.help, "dim-label")});
    words.set_spacing(0);
    words.set_hexpand();
    Gtk::Widget& field = parameter.type == plugin::Parameter::Type::Choice
                             ? make_choices(parameter, value, has_gpu)
                             : make_entry(parameter, value);
    field.set_name(parameter.key);
    field.set_valign(Gtk::Align::CENTER);
    Gtk::Box& row = make_row({&words, &field});
    row.set_sensitive(has_gpu || !parameter.key.starts_with("gpu_"));
    list_.append(row);
  }
}

Gtk::Widget& ParameterDialog::make_choices(const plugin::Parameter& parameter,
                                           const std::string& value, bool has_gpu) {
  Gtk::Box& choices = make_row({});
  choices.set_spacing(0);
  choices.add_css_class("linked");
  for (const std::string& word : parameter.choices) {
    auto& button = *Gtk::make_managed<Gtk::ToggleButton>(as_utf8(word));
    if (auto* first = dynamic_cast<Gtk::ToggleButton*>(choices.get_first_child()))
      button.set_group(*first);
    button.set_name(parameter.key + '=' + word);
    button.set_active(word == value);
    button.set_sensitive(has_gpu || word != "cuda");
    button.signal_clicked().connect([this, parameter, word] { apply(parameter, word); });
    choices.append(button);
  }
  return choices;
}

Gtk::Widget& ParameterDialog::make_entry(const plugin::Parameter& parameter,
                                         const std::string& value) {
  auto& entry = *Gtk::make_managed<Gtk::Entry>();
  entry.set_text(as_utf8(value));
  entry.set_tooltip_text(as_utf8(parameter.allowed));
  entry.signal_changed().connect([this, parameter, &entry] {
    set_style(entry, "error", !apply(parameter, std::string(trimmed(entry.get_text().raw()))));
  });
  return entry;
}

bool ParameterDialog::apply(const plugin::Parameter& parameter, const std::string& value) {
  document_.settings.erase(parameter.key);
  try {
    document_.solver()->check_setting(parameter.key, value);
  } catch (const std::exception& error) {
    fault_.set_text(as_utf8(error.what()) + "; until then it has its default");
    return false;
  }
  if (value != parameter.default_value) document_.settings[parameter.key] = value;
  fault_.set_text("");
  return true;
}

}  // namespace qrcuda::gui
