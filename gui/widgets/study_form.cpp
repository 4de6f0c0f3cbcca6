#include "gui/widgets/study_form.hpp"

#include <fmt/core.h>

#include "core/support/text.hpp"
#include "gui/document/quantities.hpp"

namespace qrcuda::gui {
namespace {

// Empty if the model has no one variable of this name.
std::string units_of_alias(Model& model, const std::string& name) {
  try {
    const std::vector<NamedValue> found = model.values(name);
    return found.size() == 1 ? as_utf8(found[0].unit.text) : "";
  } catch (const InputError&) {
    return "";
  }
}

}  // namespace

std::string text_in(const Gtk::Entry& entry) {
  return std::string(trimmed(entry.get_text().raw()));
}

StudyForm::StudyForm(Document& document, std::string study, std::function<void()> start)
    : document_(document), study_(std::move(study)), start_(std::move(start)) {
  document.studies_changed.connect([this] { fill(); });
}

template <class Widget, class... Arguments>
Widget& StudyForm::make(const std::string& key, Arguments&&... arguments) {
  auto& widget = *Gtk::make_managed<Widget>(std::forward<Arguments>(arguments)...);
  widget.set_name(study_ + ' ' + key);
  return widget;
}

Gtk::Entry& StudyForm::entry(const std::string& key, int width, const std::string& hint) {
  auto& field = make<Gtk::Entry>(key);
  field.set_placeholder_text(hint);
  field.set_hexpand(width == 0);
  field.set_width_chars(width == 0 ? 12 : width);
  field.set_max_width_chars(field.get_width_chars());
  field.signal_activate().connect(start_);
  field.signal_changed().connect([this] { store(); });
  add(
      key, [&field] { return field.get_text().raw(); },
      [&field](const std::string& text) { field.set_text(text); });
  return field;
}

Gtk::SpinButton& StudyForm::count(const std::string& key, int usual, int least, int most) {
  auto& field = make<Gtk::SpinButton>(key, Gtk::Adjustment::create(usual, least, most));
  field.signal_value_changed().connect([this] { store(); });
  document_.finish_edits.connect([&field] { field.update(); });
  add(
      key, [&field] { return std::to_string(field.get_value_as_int()); },
      [&field, usual](const std::string& text) {
        const double number = parse_number(text).value_or(usual);
        field.set_value(std::isfinite(number) ? number : usual);
      });
  return field;
}

Gtk::CheckButton& StudyForm::flag(const std::string& key, const std::string& label) {
  auto& field = make<Gtk::CheckButton>(key, label);
  field.signal_toggled().connect([this] { store(); });
  add(
      key, [&field] { return field.get_active() ? "true" : "false"; },
      [&field](const std::string& text) { field.set_active(text == "true"); });
  return field;
}

Gtk::DropDown& StudyForm::choice(const std::string& key, const std::vector<std::string>& choices) {
  auto& field = make<Gtk::DropDown>(key);
  set_choices(field, choices);
  field.property_selected().signal_changed().connect([this] { store(); });
  add(
      key, [&field, choices] { return choices.at(field.get_selected()); },
      [&field, choices](const std::string& text) {
        field.set_selected((std::ranges::find(choices, text) - choices.begin()) % choices.size());
      });
  return field;
}

// The units stand in the empty entry as its hint.
Gtk::Entry& StudyForm::quantity(const std::string& key, Gtk::Entry& name) {
  Gtk::Entry& field = entry(key, 11);
  const auto look_up = [this, &name, &field] { find_units(name, field); };
  name.signal_changed().connect(look_up);
  document_.changed.connect(look_up);
  const auto complete = [&field] {
    const std::string text = with_units(field.get_text().raw(), field.get_placeholder_text());
    if (text != field.get_text().raw()) field.set_text(text);
  };
  const auto focus = Gtk::EventControllerFocus::create();
  focus->signal_leave().connect(sigc::track_obj(complete, field));
  field.add_controller(focus);
  document_.finish_edits.connect(complete);
  return field;
}

void StudyForm::find_units(Gtk::Entry& name, Gtk::Entry& value) {
  const std::string wanted = text_in(name);
  const Index v = document_.outline ? document_.outline->find_variable(wanted) : -1;
  value.set_placeholder_text(v < 0 ? "" : document_.snapshot->unit_of(v).text);
  if (v >= 0 || wanted.empty() || wanted.find('*') != std::string::npos) return;
  // Only the model itself knows a variable's other names.
  document_.request(Document::reading, [wanted, &name, &value](Session& session, const auto&) {
    return [wanted, &name, &value, units = units_of_alias(session.model(), wanted)] {
      if (text_in(name) == wanted) value.set_placeholder_text(units);
    };
  });
}

void StudyForm::add(const std::string& key, const std::function<std::string()>& get,
                    const std::function<void(const std::string&)>& set) {
  fields_.push_back({key, get(), get, set});
}

// A form that is untouched stores nothing, and keys that it does not know stay.
void StudyForm::store() {
  if (is_filling_) return;
  const bool is_touched =
      std::ranges::any_of(fields_, [](const Field& field) { return field.get() != field.usual; });
  std::map<std::string, std::string>& kept = document_.studies[study_];
  for (const Field& field : fields_) {
    kept.erase(field.key);
    if (is_touched && !field.get().empty()) kept[field.key] = field.get();
  }
  if (kept.empty()) document_.studies.erase(study_);
  document_.choices_changed.emit();
}

void StudyForm::fill() {
  const auto own = document_.studies.find(study_);
  is_filling_ = true;
  for (const Field& field : fields_) {
    const bool is_given = own != document_.studies.end() && own->second.contains(field.key);
    const std::string text = is_given ? own->second.at(field.key) : field.usual;
    field.set(text);
    if (field.get() == text) continue;
    document_.said.emit(fmt::format("The case gives \"{}\" of the {} as {:?}; it is taken as {:?}.",
                                    field.key, study_, text, field.get()),
                        false);
  }
  is_filling_ = false;
}

}  // namespace qrcuda::gui
