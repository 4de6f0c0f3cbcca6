#include "gui/widgets/value_entry.hpp"

namespace qrcuda::gui {

ValueEntry::ValueEntry(Document& document, const std::string& name) {
  set_name(name);
  const auto finish = [this] {
    hand_in();
    finished.emit();
  };
  signal_activate().connect(finish);
  const auto focus = Gtk::EventControllerFocus::create();
  focus->signal_leave().connect(sigc::track_obj(finish, *this));
  add_controller(focus);
  signal_unmap().connect(sigc::mem_fun(*this, &ValueEntry::hand_in));
  document.finish_edits.connect(sigc::mem_fun(*this, &ValueEntry::hand_in));
  // In another model, the same number is another variable.
  document.opened.connect(sigc::track_obj([this] { commit_ = nullptr; }, *this));
  const auto keys = Gtk::EventControllerKey::create();
  keys->signal_key_pressed().connect(
      [this](guint key, guint, Gdk::ModifierType) {
        if (key != GDK_KEY_Escape) return false;
        const bool was_changed = get_text().raw() != shown_;
        set_text(shown_);
        finished.emit();
        return was_changed;
      },
      false);
  add_controller(keys);
}

void ValueEntry::edit(const std::string& text, Commit commit) {
  hand_in();
  commit_ = std::move(commit);
  set_text(shown_ = text);
}

void ValueEntry::show_value(const std::string& text) {
  if (get_text().raw() == shown_ && text != shown_) set_text(shown_ = text);
}

void ValueEntry::hand_in() {
  if (get_text().raw() == shown_ || !commit_) return;
  commit_(shown_ = get_text());
}

CellEditor::CellEditor(Document& document) : entry_(document, "cell editor") {
  entry_.add_css_class("cell");
  entry_.set_width_chars(1);
  entry_.set_alignment(1);
  entry_.set_hexpand();
  // Not at once, as GTK is still moving the focus.
  entry_.finished.connect([this] {
    ending_.disconnect();
    ending_ = Glib::signal_idle().connect(
        sigc::bind_return(sigc::mem_fun(*this, &CellEditor::end), false));
  });
}

void CellEditor::begin(Gtk::Widget& cell, ValueEntry::Commit commit) {
  if (is_in(cell)) return;
  end();
  auto& label = static_cast<Gtk::Label&>(*cell.get_first_child());
  entry_.edit(label.get_text(), std::move(commit));
  label.hide();
  static_cast<Gtk::Box&>(cell).append(entry_);
  entry_.grab_focus();
  ending_.disconnect();
}

void CellEditor::end() {
  auto* cell = static_cast<Gtk::Box*>(entry_.get_parent());
  if (cell == nullptr) return;
  const bool has_focus = gtk_widget_get_focus_child(entry_.Gtk::Widget::gobj()) != nullptr;
  entry_.edit("", nullptr);
  // The row takes the focus back, so that the arrow keys go on from there.
  if (has_focus) cell->get_parent()->get_parent()->grab_focus();
  cell->get_first_child()->show();
  cell->remove(entry_);
}

}  // namespace qrcuda::gui
