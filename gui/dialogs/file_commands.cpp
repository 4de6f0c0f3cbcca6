#include "gui/dialogs/file_commands.hpp"

namespace qrcuda::gui {

void FileCommands::ask_to_open() {
  choose_file(window_, {"Open a model or a case", {".a4c", ".a4l", ".nl", ".json"}, document_.file},
              [this](const std::filesystem::path& file) { open(file); });
}

void FileCommands::open(const std::filesystem::path& file) {
  guard([this, file] { document_.open(file, ""); });
}

void FileCommands::ask_to_load() {
  choose_file(window_, {"Load a case into this model", {".json"}, document_.file},
              [this](const std::filesystem::path& file) { document_.load_case(file); });
}

void FileCommands::save(const Action& then) {
  document_.case_file.empty() ? save_as(then) : document_.save_case(document_.case_file, then);
}

void FileCommands::save_as(const Action& then) {
  std::filesystem::path usual = document_.case_file.empty() ? document_.file : document_.case_file;
  usual.replace_extension(".json");
  choose_file(window_, {"Save the case", {".json"}, usual, usual.filename()},
              [this, then](const std::filesystem::path& file) { document_.save_case(file, then); });
}

void FileCommands::ask_to_export() {
  choose_file(window_, {"Export all values", {".csv"}, document_.file, "values.csv"},
              [this](const std::filesystem::path& file) { document_.export_values(file); });
}

void FileCommands::guard(const Action& then) {
  using Answer = Gtk::ResponseType;
  document_.finish_edits.emit();
  if (!document_.is_modified()) return then();
  question_ = std::make_unique<Gtk::MessageDialog>(window_, "Save the case first?", false,
                                                   Gtk::MessageType::QUESTION,
                                                   Gtk::ButtonsType::NONE, true);
  question_->set_secondary_text("Its values have changed, and will be lost unless you save them.");
  question_->add_button("_Discard", Answer::REJECT)->set_name("discard");
  question_->add_button("_Cancel", Answer::CANCEL)->set_name("cancel");
  question_->add_button("_Save", Answer::ACCEPT)->set_name("save");
  question_->set_default_response(Answer::ACCEPT);
  question_->set_hide_on_close();
  question_->signal_response().connect([this, then](int response) {
    question_->hide();
    if (response == Answer::ACCEPT) save(then);
    if (response == Answer::REJECT) then();
  });
  question_->present();
}

}  // namespace qrcuda::gui
