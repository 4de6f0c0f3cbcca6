#include "gui/pages/start_page.hpp"

#include "core/support/text.hpp"
#include "gui/document/resources.hpp"

namespace qrcuda::gui {

StartPage::StartPage(Document& document, FileCommands& files) : files_(files) {
  const auto titled = [](const char* title, Gtk::Box& list) {
    list.set_name(title);
    list.set_spacing(0);
    return &make_column({&make_label(title, "title-4"), &list});
  };
  Gtk::Box& lists = make_row({titled("Examples", examples_), titled("Recent files", recent_)});
  lists.set_homogeneous();
  lists.set_spacing(32);
  Gtk::Box& content = make_column(
      {&make_row({&make_action_button("new", "New model…"), &make_action_button("open", "Open…"),
                  &make_action_button("help-tutorial", "Tutorial"),
                  &make_label("qrcuda opens ASCEND models (.a4c, .a4l), AMPL files (.nl) and saved "
                              "cases (.json).",
                              "dim-label")}),
       &lists});
  content.set_spacing(24);
  content.set_margin(24);
  set_policy(Gtk::PolicyType::NEVER, Gtk::PolicyType::AUTOMATIC);
  set_child(content);
  // Later, as the list may hold the very button that was clicked.
  files.recent.changed.connect([this] {
    Glib::signal_idle().connect_once(sigc::mem_fun(*this, &StartPage::list_recent_files));
  });
  list_recent_files();
  find_examples(document);
}

void StartPage::add_file(Gtk::Box& list, const std::string& name, const std::filesystem::path& file,
                         const std::string& remark) {
  Gtk::Button& button = make_button(name, "", [this, file] { files_.open(file); });
  Gtk::Label& second_line = make_label(remark, "dim-label");
  if (&list == &examples_) wrap_as_paragraph(second_line);
  Gtk::Box& lines = make_column({&make_label(file.filename(), "heading"), &second_line});
  lines.set_spacing(0);
  button.set_child(lines);
  button.set_has_frame(false);
  list.append(button);
}

void StartPage::list_recent_files() {
  clear(recent_);
  for (const std::filesystem::path& file : files_.recent.files())
    add_file(recent_, "recent " + as_utf8(file.filename().string()), file, file.parent_path());
  if (files_.recent.files().empty())
    recent_.append(make_label("The models and cases that you open appear here.", "dim-label"));
}

void StartPage::find_examples(Document& document) {
  document.submit(Document::reading, [this]() -> Document::Reply {
    try {
      return [this, examples = list_examples()] {
        for (const auto& [file, subject] : examples)
          add_file(examples_, "example " + as_utf8(file.stem().string()), file, subject);
      };
    } catch (const InputError& error) {
      return [this, fault = std::string(error.what())] {
        examples_.append(make_paragraph(fault, "dim-label"));
      };
    }
  });
}

}  // namespace qrcuda::gui
