#include "tests/gui/driver.hpp"

#include "tests/catch.hpp"

namespace qrcuda::test {
namespace {

void visit_shown(Gtk::Widget& widget, const std::function<void(Gtk::Widget&)>& action) {
  if (!widget.get_mapped()) return;
  action(widget);
  for (Gtk::Widget* child = widget.get_first_child(); child != nullptr;
       child = child->get_next_sibling()) {
    visit_shown(*child, action);
  }
}

}  // namespace

Toolkit::Toolkit() {
  static const auto application = Gtk::Application::create();
  g_set_prgname("test_gui");
}

Driver::Driver() {
  window.present();
  wait();
}

void Driver::open(const std::filesystem::path& file, const std::string& model) {
  document.open(file, model);
  wait();
}

void Driver::wait_until(const std::function<bool()>& is_done) {
  for (const Stopwatch clock; !is_done();) {
    const Stopwatch turn;
    const bool has_worked = Glib::MainContext::get_default()->iteration(false);
    longest_pause = std::max(longest_pause, turn.seconds());
    if (!has_worked) g_usleep(1000);
    if (clock.seconds() > 60) FAIL("the window did not get there");
  }
}

// Until the work is done, and two frames have shown it.
void Driver::wait() {
  wait_until([&] { return !document.is_busy(); });
  if (!window.get_mapped()) return;
  int frames = 0;
  window.add_tick_callback([&](const auto&) { return ++frames < 3; });
  wait_until([&] { return frames == 3 && !document.is_busy(); });
}

std::vector<Gtk::Widget*> Driver::find_all(const std::string& name) {
  std::vector<Gtk::Widget*> found;
  for (Gtk::Window* top : Gtk::Window::list_toplevels()) {
    visit_shown(*top, [&](Gtk::Widget& widget) {
      if (widget.get_name().raw() == name) found.push_back(&widget);
    });
  }
  return found;
}

Gtk::Widget& Driver::find_any(const std::string& name) {
  const std::vector<Gtk::Widget*> found = find_all(name);
  INFO(name);
  REQUIRE_FALSE(found.empty());
  return *found.front();
}

std::string Driver::text_of(const std::string& name) {
  std::string text;
  visit_shown(find_any(name), [&](Gtk::Widget& widget) {
    if (const auto* label = dynamic_cast<Gtk::Label*>(&widget))
      text += label->get_text().raw() + '|';
  });
  return text;
}

void Driver::press(Gtk::Widget& button) {
  REQUIRE(button.is_sensitive());
  const Stopwatch clock;
  g_signal_emit_by_name(
      button.gobj(), dynamic_cast<Gtk::CheckButton*>(&button) != nullptr ? "activate" : "clicked");
  longest_pause = std::max(longest_pause, clock.seconds());
}

void Driver::click(const std::string& name) {
  press(find_any(name));
  wait();
}

void Driver::type(const std::string& name, const std::string& text) {
  Gtk::Widget& field = find_any(name);
  REQUIRE(field.is_sensitive());
  const Stopwatch clock;
  gtk_editable_set_text(GTK_EDITABLE(field.gobj()), text.c_str());
  if (GTK_IS_SEARCH_ENTRY(field.gobj())) g_signal_emit_by_name(field.gobj(), "search-changed");
  longest_pause = std::max(longest_pause, clock.seconds());
  wait();
}

void Driver::enter(const std::string& name, const std::string& text) {
  type(name, text);
  g_signal_emit_by_name(find_any(name).gobj(), "activate");
  wait();
}

void Driver::choose(const std::string& list, const std::string& choice) {
  auto& widget = find<Gtk::DropDown>(list);
  const auto choices = std::dynamic_pointer_cast<Gtk::StringList>(widget.get_model());
  guint position = 0;
  while (position < choices->get_n_items() && choices->get_string(position).raw() != choice)
    ++position;
  REQUIRE(position < choices->get_n_items());
  widget.set_selected(position);
  wait();
}

void Driver::turn_to(const std::string& page) {
  auto& pages = find<Gtk::Notebook>("pages");
  const Stopwatch clock;
  for (int k = 0; k < pages.get_n_pages(); ++k) {
    if (pages.get_tab_label_text(*pages.get_nth_page(k)).raw().starts_with(page))
      pages.set_current_page(k);
  }
  longest_pause = std::max(longest_pause, clock.seconds());
  wait();
}

std::string Driver::page() {
  auto& pages = find<Gtk::Notebook>("pages");
  return pages.get_tab_label_text(*pages.get_nth_page(pages.get_current_page()));
}

void Driver::follow_link(Gtk::Widget& label, const std::string& address) {
  gboolean is_handled = FALSE;
  g_signal_emit_by_name(label.gobj(), "activate-link", address.c_str(), &is_handled);
  wait();
}

void Driver::select_variable(const std::string& name) {
  turn_to("Variables");
  type("variable search", name);
}

std::string Driver::value_of(const std::string& name) {
  select_variable(name);
  return find<Gtk::Entry>("Value").get_text();
}

void Driver::choose_in_menu(const std::string& action) {
  const Stopwatch clock;
  REQUIRE(window.activate_action("win." + action));
  if (action != "save") longest_pause = std::max(longest_pause, clock.seconds());
  wait();
}

void Driver::choose_file(const std::filesystem::path& file) {
  Gtk::Window* dialog = nullptr;
  wait_until([&] {
    for (Gtk::Window* top : Gtk::Window::list_toplevels()) {
      if (GTK_IS_FILE_CHOOSER(top->gobj()) && top->get_mapped()) dialog = top;
    }
    return dialog != nullptr;
  });
  GtkFileChooser* chooser = GTK_FILE_CHOOSER(dialog->gobj());
  const auto wanted = Gio::File::create_for_path(file);
  gtk_file_chooser_set_current_folder(chooser, wanted->get_parent()->gobj(), nullptr);
  gtk_file_chooser_set_current_name(chooser, file.filename().c_str());
  wait_until([&] {
    const Glib::RefPtr<Gio::File> named = Glib::wrap(gtk_file_chooser_get_file(chooser));
    return named && named->equal(wanted);
  });
  gtk_dialog_response(GTK_DIALOG(dialog->gobj()), GTK_RESPONSE_ACCEPT);
  wait_until([&] { return std::filesystem::exists(file) && !document.is_busy(); });
}

}  // namespace qrcuda::test
