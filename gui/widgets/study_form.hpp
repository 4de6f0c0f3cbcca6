#pragma once

#include "gui/document/document.hpp"
#include "gui/widgets/widgets.hpp"

namespace qrcuda::gui {

// Makes the fields of one study, and keeps them in step with the document, which saves them with
// the case. A field's widget is named "STUDY KEY".
class StudyForm {
 public:
  // Enter in any entry calls `start`.
  StudyForm(Document& document, std::string study, std::function<void()> start);

  // A width of 0 takes what is left.
  Gtk::Entry& entry(const std::string& key, int width, const std::string& hint = "");
  Gtk::SpinButton& count(const std::string& key, int usual, int least, int most);
  Gtk::CheckButton& flag(const std::string& key, const std::string& label);
  Gtk::DropDown& choice(const std::string& key, const std::vector<std::string>& choices);
  // An entry for values of the variable that `name` names. A bare number gets the units that it is
  // taken in written after it, so that it means the same when the units shown have changed.
  Gtk::Entry& quantity(const std::string& key, Gtk::Entry& name);

 private:
  struct Field {
    std::string key, usual;
    std::function<std::string()> get;
    std::function<void(const std::string&)> set;
  };

  template <class Widget, class... Arguments>
  Widget& make(const std::string& key, Arguments&&... arguments);
  void add(const std::string& key, const std::function<std::string()>& get,
           const std::function<void(const std::string&)>& set);
  void store();
  void fill();
  void find_units(Gtk::Entry& name, Gtk::Entry& value);

  Document& document_;
  std::string study_;
  std::function<void()> start_;
  std::vector<Field> fields_;
  bool is_filling_ = false;
};

// Without the blanks around it.
std::string text_in(const Gtk::Entry& entry);

}  // namespace qrcuda::gui
